/* Streams: the order that a program puts its work in. */
#pragma once

#include "frontend/cuda/work.h"

enum { STREAM_DEFAULT, STREAM_LEGACY, STREAM_PER_THREAD }; /* handles that need no creating */
enum { STREAM_NON_BLOCKING = 1 };
enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

typedef struct Capture Capture;

typedef struct {
    Handle handle;
    Context *context;
    u64 id; /* 0 for a legacy stream */
    u32 flags;
    int priority;     /* kept for the program to read back */
    void *hints;      /* likewise; owned, and NULL until one is set */
    Clock clock;      /* what its next work comes after */
    Capture *capture; /* NULL unless its work goes into a graph */
    Handles frontier; /* while it does: the nodes that its next work depends on */
} Stream;

Stream *stream_create(Context *context, u32 flags, int priority);

/* Its work goes on. */
void stream_destroy(Stream *stream);
void streams_reset(const Context *context);

/* While this is set, STREAM_DEFAULT means the thread's own stream and not the legacy one. */
extern _Thread_local bool default_stream_is_per_thread;

CudaError stream_find(Handle handle, Stream **out);

bool stream_is_legacy(const Stream *stream);

/* These bracket anything that is added to stream->clock, and apply the legacy stream's implicit synchronisation. */
CudaError stream_open(Stream *stream);
void stream_close(Stream *stream);

/* Takes over the work, also on failure, and queues or captures it. Work with no context gets the stream's. */
CudaError stream_enqueue(Stream *stream, Work *work);

/* The same, and executes what is ready. */
CudaError stream_submit(Stream *stream, Work *work);

/* Checks a copy or memset and submits it. It waits where CUDA does: for a pageable destination, and, unless the call is
 * `asynchronous`, for any copy that involves the host. */
CudaError stream_transfer(Stream *stream, Transfer transfer, bool asynchronous);

CudaError stream_synchronize(Stream *stream);
CudaError stream_query(Stream *stream);
