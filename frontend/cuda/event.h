/* Events: a point in a stream's order, and the time at which it was reached. */
#pragma once

#include "frontend/cuda/stream.h"

enum { EVENT_DISABLE_TIMING = 2 };

typedef struct {
    Handle handle;
    Context *context;
    u32 flags;
    Clock clock;
    u64 recordings;
    f64 reached_at;   /* in seconds */
    u64 capture;      /* the id of the capture that it was last recorded in, or 0 */
    Handles frontier; /* its stream's, at that point */
} Event;

Event *event_create(Context *context, u32 flags);
void event_destroy(Event *event);
void events_reset(const Context *context);

CudaError event_find(Handle handle, Event **out);

/* In a capture, an `external` record or wait becomes a node, and any other only orders nodes. */
CudaError event_record(Event *event, Stream *stream, bool external);
CudaError event_make_stream_wait(Event *event, Stream *stream, bool external);

/* Submits a record after `clock`, and adds it to `clock`. */
void event_record_after(Event *event, Clock *clock);

/* Called when that record is executed. */
void event_stamp(Handle handle, u64 recording, f64 seconds);

CudaError event_synchronize(Event *event);
CudaError event_query(Event *event);
CudaError event_seconds_between(Event *start, Event *end, f64 *seconds);
