#include "frontend/cuda/event.h"

#include "frontend/cuda/capture.h"
#include "frontend/cuda/scheduler.h"

Event *event_create(Context *context, u32 flags) {
    Event *event = NEW(Event);
    *event = (Event){.handle = handle_create(HANDLE_EVENT, event), .context = context, .flags = flags};
    return event;
}

void event_destroy(Event *event) {
    handle_destroy(event->handle);
    VEC_FREE(&event->clock);
    VEC_FREE(&event->frontier);
    free(event);
}

void events_reset(const Context *context) {
    u32 position = 0;
    for (Event *event; (event = handle_next(HANDLE_EVENT, &position));)
        if (event->context == context)
            event_destroy(event);
}

CudaError event_find(Handle handle, Event **out) {
    *out = handle_object(HANDLE_EVENT, handle);
    return *out ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

void event_record_after(Event *event, Clock *clock) {
    Work work = {.kind = WORK_STAMP_EVENT, .context = event->context, .stamp = {event->handle, ++event->recordings}};
    scheduler_submit(&work, 0, clock);
    clock_assign(&event->clock, clock);
    event->capture = 0;
}

void event_stamp(Handle handle, u64 recording, f64 seconds) {
    Event *event = handle_object(HANDLE_EVENT, handle);
    if (event && event->recordings == recording)
        event->reached_at = seconds;
}

CudaError event_record(Event *event, Stream *stream, bool external) {
    if (event->context != stream->context)
        return cudaErrorInvalidResourceHandle;
    if (stream->capture)
        return external ? capture_event_node(stream, NODE_RECORD_EVENT, event) : capture_record(stream, event);
    CUDA_TRY(stream_open(stream));
    event_record_after(event, &stream->clock);
    stream_close(stream);
    scheduler_run();
    return cudaSuccess;
}

CudaError event_make_stream_wait(Event *event, Stream *stream, bool external) {
    if (stream->capture && external)
        return capture_event_node(stream, NODE_WAIT_EVENT, event);
    if (stream->capture || event->capture)
        return capture_wait(stream, event);
    CUDA_TRY(stream_open(stream));
    clock_join(&stream->clock, &event->clock);
    stream_close(stream);
    return cudaSuccess;
}

CudaError event_synchronize(Event *event) {
    CUDA_TRY(capture_forbid_event(event));
    return context_wait(event->context, &event->clock);
}

CudaError event_query(Event *event) {
    CUDA_TRY(capture_forbid_event(event));
    return context_poll(event->context, &event->clock);
}

static bool has_time(const Event *event) {
    return event->recordings && !(event->flags & EVENT_DISABLE_TIMING);
}

CudaError event_seconds_between(Event *start, Event *end, f64 *seconds) {
    CUDA_TRY(capture_forbid_event(start));
    CUDA_TRY(capture_forbid_event(end));
    if (!has_time(start) || !has_time(end) || start->context != end->context)
        return cudaErrorInvalidResourceHandle;
    if (!scheduler_has_completed(&start->clock) || !scheduler_has_completed(&end->clock))
        return cudaErrorNotReady;
    *seconds = end->reached_at - start->reached_at;
    return cudaSuccess;
}
