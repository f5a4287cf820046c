/* Streams, events, host functions and capture. */
#include "frontend/cuda/capture.h"
#include "frontend/cudart/entry.h"
#include "frontend/cudart/launches.h"
#include "frontend/cudart/versions.h"

enum { EVENT_INTERPROCESS = 4, EVENT_FLAGS = 7, EVENT_EXTERNAL = 1 };
enum { CAPTURE_STATUS_NONE, CAPTURE_STATUS_ACTIVE, CAPTURE_STATUS_INVALIDATED };
enum { DEPENDENCIES_REPLACE = 1 };

API cudaStreamCreateWithPriority(Handle *handle, u32 flags, int priority) {
    ENTER();
    REQUIRE(handle && flags <= STREAM_NON_BLOCKING);
    *handle = stream_create(context_current(), flags, priority)->handle;
    return cudaSuccess;
}

API cudaStreamCreateWithFlags(Handle *handle, u32 flags) {
    return cudaStreamCreateWithPriority(handle, flags, 0);
}

API cudaStreamCreate(Handle *handle) {
    return cudaStreamCreateWithPriority(handle, 0, 0);
}

API cudaStreamDestroy(Handle handle) {
    ENTER_STREAM(handle);
    if (handle != stream->handle)
        return result(cudaErrorInvalidResourceHandle);
    stream_destroy(stream);
    return cudaSuccess;
}

#define STREAM_GETTER(name, type, expression) \
    API name(Handle handle, type *out) {      \
        ENTER_STREAM(handle);                 \
        REQUIRE(out);                         \
        *out = (type)(expression);            \
        return cudaSuccess;                   \
    }                                         \
    PER_THREAD(name, _ptsz, Handle, type *)

STREAM_GETTER(cudaStreamGetPriority, int, stream->priority);
STREAM_GETTER(cudaStreamGetFlags, u32, stream->flags);
STREAM_GETTER(cudaStreamGetId, u64, stream->handle);
STREAM_GETTER(cudaStreamGetDevice, int, stream->context->ordinal);

API cudaStreamSetAttribute(Handle handle, u32 attribute, const CudaLaunchAttributeValue *value) {
    ENTER_STREAM(handle);
    return result(hints_set(&stream->hints, attribute, value));
}
PER_THREAD(cudaStreamSetAttribute, _ptsz, Handle, u32, const CudaLaunchAttributeValue *);

API cudaStreamGetAttribute(Handle handle, u32 attribute, CudaLaunchAttributeValue *value) {
    ENTER_STREAM(handle);
    CHECK(hints_get(stream->hints, attribute, value));
    if (attribute == ATTRIBUTE_PRIORITY)
        value->number = stream->priority;
    return cudaSuccess;
}
PER_THREAD(cudaStreamGetAttribute, _ptsz, Handle, u32, CudaLaunchAttributeValue *);

API cudaStreamCopyAttributes(Handle to, Handle from) {
    ENTER_STREAM(to);
    Stream *source;
    CHECK(stream_find(from, &source));
    hints_copy(&stream->hints, source->hints);
    return cudaSuccess;
}
PER_THREAD(cudaStreamCopyAttributes, _ptsz, Handle, Handle);

API cudaStreamSynchronize(Handle handle) {
    ENTER_STREAM(handle);
    return result(stream_synchronize(stream));
}
PER_THREAD(cudaStreamSynchronize, _ptsz, Handle);

API cudaStreamQuery(Handle handle) {
    ENTER_STREAM(handle);
    return result(stream_query(stream));
}
PER_THREAD(cudaStreamQuery, _ptsz, Handle);

typedef void HostFunction(void *data);
typedef void StreamCallback(Handle stream, CudaError status, void *data);

API cudaLaunchHostFunc(Handle handle, HostFunction *function, void *data) {
    ENTER_STREAM(handle);
    REQUIRE(function);
    return result(stream_submit(stream, &(Work){.kind = WORK_HOST_CALL, .host = {.function = function, .data = data}}));
}
PER_THREAD(cudaLaunchHostFunc, _ptsz, Handle, HostFunction *, void *);

API cudaStreamAddCallback(Handle handle, StreamCallback *callback, void *data, u32 flags) {
    ENTER_STREAM(handle);
    REQUIRE(callback && !flags);
    CHECK(capture_forbid_stream(stream));
    Work work = {.kind = WORK_HOST_CALL, .host = {.callback = callback, .data = data, .stream = handle}};
    return result(stream_submit(stream, &work));
}
PER_THREAD(cudaStreamAddCallback, _ptsz, Handle, StreamCallback *, void *, u32);

API cudaEventCreateWithFlags(Handle *handle, u32 flags) {
    ENTER();
    REQUIRE(handle && flags <= EVENT_FLAGS && (!(flags & EVENT_INTERPROCESS) || (flags & EVENT_DISABLE_TIMING)));
    *handle = event_create(context_current(), flags)->handle;
    return cudaSuccess;
}

API cudaEventCreate(Handle *handle) {
    return cudaEventCreateWithFlags(handle, 0);
}

API cudaEventDestroy(Handle handle) {
    ENTER();
    Event *event;
    CHECK(event_find(handle, &event));
    event_destroy(event);
    return cudaSuccess;
}

API cudaEventRecordWithFlags(Handle event_handle, Handle handle, u32 flags) {
    ENTER_STREAM(handle);
    Event *event;
    CHECK(event_find(event_handle, &event));
    REQUIRE(flags <= EVENT_EXTERNAL);
    return result(event_record(event, stream, flags));
}
PER_THREAD(cudaEventRecordWithFlags, _ptsz, Handle, Handle, u32);

API cudaEventRecord(Handle event, Handle stream) {
    return cudaEventRecordWithFlags(event, stream, 0);
}
PER_THREAD(cudaEventRecord, _ptsz, Handle, Handle);

API cudaStreamWaitEvent(Handle handle, Handle event_handle, u32 flags) {
    ENTER_STREAM(handle);
    Event *event;
    CHECK(event_find(event_handle, &event));
    REQUIRE(flags <= EVENT_EXTERNAL);
    return result(event_make_stream_wait(event, stream, flags));
}
PER_THREAD(cudaStreamWaitEvent, _ptsz, Handle, Handle, u32);

API cudaEventSynchronize(Handle handle) {
    ENTER();
    Event *event;
    CHECK(event_find(handle, &event));
    return result(event_synchronize(event));
}

API cudaEventQuery(Handle handle) {
    ENTER();
    Event *event;
    CHECK(event_find(handle, &event));
    return result(event_query(event));
}

API cudaEventElapsedTime(float *milliseconds, Handle start_handle, Handle end_handle) {
    ENTER();
    REQUIRE(milliseconds);
    Event *start, *end;
    f64 seconds;
    CHECK(event_find(start_handle, &start));
    CHECK(event_find(end_handle, &end));
    CHECK(event_seconds_between(start, end, &seconds));
    *milliseconds = (float)(seconds * 1000);
    return cudaSuccess;
}

API cudaStreamBeginCapture(Handle handle, CaptureMode mode) {
    ENTER_STREAM(handle);
    return result(capture_begin(stream, mode, NULL));
}
PER_THREAD(cudaStreamBeginCapture, _ptsz, Handle, CaptureMode);

API cudaStreamBeginCaptureToGraph(Handle handle, Handle graph_handle, const Handle *dependencies,
                                  const CudaGraphEdgeData *edges UNUSED, size_t count, CaptureMode mode) {
    ENTER_STREAM(handle);
    REQUIRE(dependencies || !count);
    Graph *graph;
    CHECK(graph_find(graph_handle, &graph));
    CHECK(capture_begin(stream, mode, graph));
    CudaError error = capture_add_dependencies(stream, dependencies, count, true);
    if (error != cudaSuccess)
        capture_end(stream, &graph_handle);
    return result(error);
}
PER_THREAD(cudaStreamBeginCaptureToGraph, _ptsz, Handle, Handle, const Handle *, const CudaGraphEdgeData *, size_t,
           CaptureMode);

API cudaStreamEndCapture(Handle handle, Handle *out) {
    ENTER_STREAM(handle);
    Handle graph;
    CudaError error = capture_end(stream, &graph);
    STORE_IF_WANTED(out, graph);
    return result(error);
}
PER_THREAD(cudaStreamEndCapture, _ptsz, Handle, Handle *);

API cudaThreadExchangeStreamCaptureMode(CaptureMode *mode) {
    REQUIRE(mode && *mode <= CAPTURE_RELAXED);
    CaptureMode before = thread_capture_mode;
    thread_capture_mode = *mode;
    *mode = before;
    return cudaSuccess;
}

API cudaStreamGetCaptureInfo_v3(Handle handle, int *status, u64 *id, Handle *graph, const Handle **dependencies,
                                const CudaGraphEdgeData **edges, size_t *count) {
    static VEC(CudaGraphEdgeData) plain_edges;
    ENTER_STREAM(handle);
    REQUIRE(status);
    const Capture *capture = stream->capture;
    *status = !capture               ? CAPTURE_STATUS_NONE
              : capture->invalidated ? CAPTURE_STATUS_INVALIDATED
                                     : CAPTURE_STATUS_ACTIVE;
    if (!capture)
        return cudaSuccess;
    while (plain_edges.count < stream->frontier.count)
        VEC_PUSH(&plain_edges, (CudaGraphEdgeData){0});
    STORE_IF_WANTED(id, capture->id);
    STORE_IF_WANTED(graph, capture->graph);
    STORE_IF_WANTED(dependencies, stream->frontier.items);
    STORE_IF_WANTED(edges, plain_edges.items);
    STORE_IF_WANTED(count, stream->frontier.count);
    return cudaSuccess;
}
PER_THREAD(cudaStreamGetCaptureInfo_v3, _ptsz, Handle, int *, u64 *, Handle *, const Handle **,
           const CudaGraphEdgeData **, size_t *);

API cudaStreamIsCapturing(Handle handle, int *status) {
    return cudaStreamGetCaptureInfo_v3(handle, status, NULL, NULL, NULL, NULL, NULL);
}
PER_THREAD(cudaStreamIsCapturing, _ptsz, Handle, int *);

API cudaStreamUpdateCaptureDependencies_v2(Handle handle, const Handle *dependencies,
                                           const CudaGraphEdgeData *edges UNUSED, size_t count, u32 flags) {
    ENTER_STREAM(handle);
    REQUIRE((dependencies || !count) && flags <= DEPENDENCIES_REPLACE);
    if (!stream->capture)
        return result(cudaErrorIllegalState);
    return result(capture_add_dependencies(stream, dependencies, count, flags));
}
PER_THREAD(cudaStreamUpdateCaptureDependencies_v2, _ptsz, Handle, const Handle *, const CudaGraphEdgeData *, size_t,
           u32);
