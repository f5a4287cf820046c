/* Stream capture: work goes into a graph, and is not executed. */
#pragma once

#include "frontend/cuda/event.h"
#include "frontend/cuda/graph.h"

#include <pthread.h>

/* Numbered as CUDA does. */
typedef enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED } CaptureMode;

struct Capture {
    u64 id;
    Handle graph;
    bool owns_graph;
    Stream *origin;
    VEC(Stream *) streams; /* the origin, and those that have joined it */
    CaptureMode mode;
    pthread_t thread;
    bool invalidated;
};

/* Whose captures forbid this thread's unsafe calls. */
extern _Thread_local CaptureMode thread_capture_mode;

/* With `graph` NULL, into a new one. */
CudaError capture_begin(Stream *stream, CaptureMode mode, Graph *graph);

/* *graph is 0 on failure. */
CudaError capture_end(Stream *stream, Handle *graph);

/* These take a stream that is capturing, and take over what they are given. */
CudaError capture_action(Stream *stream, Action *action);
CudaError capture_work(Stream *stream, Work *work);
CudaError capture_event_node(Stream *stream, NodeType type, const Event *event);
CudaError capture_record(Stream *stream, Event *event);
CudaError capture_add_dependencies(Stream *stream, const Handle *nodes, size_t count, bool replace);

/* For a wait where the stream or the event is part of a capture. */
CudaError capture_wait(Stream *stream, const Event *event);

void capture_forget_stream(Stream *stream);

/* Each of these fails, and invalidates the captures concerned, if the call cannot be made during them. */
CudaError capture_forbid_stream(Stream *stream);
CudaError capture_forbid_event(const Event *event);
CudaError capture_forbid_on(const Context *context);
CudaError capture_forbid_legacy_stream(const Context *context);
CudaError capture_forbid_unsafe_call(void);
