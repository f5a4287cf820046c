#include "frontend/cuda/capture.h"

_Thread_local CaptureMode thread_capture_mode;

static VEC(Capture *) captures; /* those under way */

static Capture *find_capture(u64 id) {
    FOR_EACH(capture, &captures)
        if ((*capture)->id == id)
            return *capture;
    return NULL;
}

static CudaError invalidate(Capture *capture, CudaError error) {
    capture->invalidated = true;
    return error;
}

static void enlist(Capture *capture, Stream *stream) {
    stream->capture = capture;
    stream->frontier.count = 0;
    VEC_PUSH(&capture->streams, stream);
}

CudaError capture_begin(Stream *stream, CaptureMode mode, Graph *graph) {
    static u64 last_id;
    if (mode > CAPTURE_RELAXED)
        return cudaErrorInvalidValue;
    if (stream_is_legacy(stream))
        return cudaErrorStreamCaptureUnsupported;
    if (stream->capture)
        return cudaErrorIllegalState;
    Capture *capture = NEW(Capture);
    *capture = (Capture){.id = ++last_id,
                         .graph = (graph ? graph : graph_create())->handle,
                         .owns_graph = !graph,
                         .origin = stream,
                         .mode = mode,
                         .thread = pthread_self()};
    enlist(capture, stream);
    VEC_PUSH(&captures, capture);
    return cudaSuccess;
}

/* Whether the origin's frontier comes after that of each other stream. */
static bool all_have_joined(const Capture *capture, const Graph *graph) {
    bool *reached = NEW_ARRAY(bool, graph->nodes.count + 1);
    Nodes pending = {0};
    Node *node;
    FOR_EACH(handle, &capture->origin->frontier)
        if (node_find(*handle, &node) == cudaSuccess)
            VEC_PUSH(&pending, node);
    while (pending.count) {
        node = pending.items[--pending.count];
        if (!reached[node->index])
            FOR_EACH(dependency, &node->dependencies)
                VEC_PUSH(&pending, *dependency);
        reached[node->index] = true;
    }
    bool joined = true;
    FOR_EACH(stream, &capture->streams)
        FOR_EACH(handle, &(*stream)->frontier)
            joined &= node_find(*handle, &node) != cudaSuccess || reached[node->index];
    VEC_FREE(&pending);
    free(reached);
    return joined;
}

static void dissolve(Capture *capture, bool keeps_graph) {
    Graph *graph = handle_object(HANDLE_GRAPH, capture->graph);
    if (graph && capture->owns_graph && !keeps_graph)
        graph_destroy(graph);
    FOR_EACH(stream, &capture->streams)
        (*stream)->capture = NULL;
    FOR_EACH(other, &captures)
        if (*other == capture)
            *other = captures.items[--captures.count];
    VEC_FREE(&capture->streams);
    free(capture);
}

static CudaError graph_of(const Capture *capture, Graph **graph) {
    *graph = handle_object(HANDLE_GRAPH, capture->graph);
    return *graph && !capture->invalidated ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
}

CudaError capture_end(Stream *stream, Handle *graph) {
    Capture *capture = stream->capture;
    *graph = 0;
    if (!capture)
        return cudaErrorIllegalState;
    if (stream != capture->origin)
        return invalidate(capture, cudaErrorStreamCaptureUnmatched);
    Graph *captured;
    CudaError error = graph_of(capture, &captured);
    if (capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self()))
        error = cudaErrorStreamCaptureWrongThread;
    if (error == cudaSuccess && !all_have_joined(capture, captured))
        error = cudaErrorStreamCaptureUnjoined;
    if (error == cudaSuccess)
        *graph = capture->graph;
    dissolve(capture, error == cudaSuccess);
    return error;
}

CudaError capture_action(Stream *stream, Action *action) {
    Graph *graph;
    if (graph_of(stream->capture, &graph) != cudaSuccess) {
        action_free(action);
        return cudaErrorStreamCaptureInvalidated;
    }
    Node *node;
    CUDA_TRY(graph_add_node(graph, action, stream->frontier.items, stream->frontier.count, &node));
    stream->frontier.count = 0;
    VEC_PUSH(&stream->frontier, node->handle);
    return cudaSuccess;
}

CudaError capture_work(Stream *stream, Work *work) {
    Action action = action_of_work(work);
    return capture_action(stream, &action);
}

CudaError capture_event_node(Stream *stream, NodeType type, const Event *event) {
    return capture_action(stream, &(Action){.type = type, .event = event->handle});
}

CudaError capture_record(Stream *stream, Event *event) {
    Graph *graph;
    CUDA_TRY(graph_of(stream->capture, &graph));
    event->capture = stream->capture->id;
    event->frontier.count = 0;
    handles_merge(&event->frontier, stream->frontier.items, stream->frontier.count);
    return cudaSuccess;
}

CudaError capture_add_dependencies(Stream *stream, const Handle *nodes, size_t count, bool replace) {
    Graph *graph;
    CUDA_TRY(graph_of(stream->capture, &graph));
    for (size_t i = 0; i < count; i++) {
        Node *node;
        CUDA_TRY(graph_find_node(graph, nodes[i], &node));
    }
    Handles frontier = {0}; /* `nodes` may point into the old one */
    if (!replace)
        handles_merge(&frontier, stream->frontier.items, stream->frontier.count);
    handles_merge(&frontier, nodes, count);
    VEC_FREE(&stream->frontier);
    stream->frontier = frontier;
    return cudaSuccess;
}

CudaError capture_wait(Stream *stream, const Event *event) {
    Capture *source = find_capture(event->capture);
    if (!event->capture)
        return event->recordings ? invalidate(stream->capture, cudaErrorStreamCaptureIsolation) : cudaSuccess;
    if (!source)
        return cudaErrorInvalidValue;
    if (stream_is_legacy(stream))
        return invalidate(source, cudaErrorStreamCaptureImplicit);
    if (stream->capture && stream->capture != source)
        return invalidate(stream->capture, invalidate(source, cudaErrorStreamCaptureMerge));
    if (!stream->capture)
        enlist(source, stream);
    return capture_add_dependencies(stream, event->frontier.items, event->frontier.count, false);
}

void capture_forget_stream(Stream *stream) {
    Capture *capture = stream->capture;
    if (capture && stream == capture->origin) {
        dissolve(capture, false);
    } else if (capture) {
        FOR_EACH(other, &capture->streams)
            if (*other == stream)
                *other = capture->streams.items[--capture->streams.count];
    }
}

CudaError capture_forbid_stream(Stream *stream) {
    return stream->capture ? invalidate(stream->capture, cudaErrorStreamCaptureUnsupported) : cudaSuccess;
}

CudaError capture_forbid_event(const Event *event) {
    Capture *capture = find_capture(event->capture);
    if (capture)
        return invalidate(capture, cudaErrorCapturedEvent);
    return event->capture ? cudaErrorInvalidValue : cudaSuccess;
}

static CudaError forbid_streams(const Context *context, u32 exempt_flags, CudaError reason) {
    CudaError error = cudaSuccess;
    FOR_EACH(capture, &captures)
        FOR_EACH(stream, &(*capture)->streams)
            if ((*stream)->context == context && !((*stream)->flags & exempt_flags))
                error = invalidate(*capture, reason);
    return error;
}

CudaError capture_forbid_on(const Context *context) {
    return forbid_streams(context, 0, cudaErrorStreamCaptureUnsupported);
}

CudaError capture_forbid_legacy_stream(const Context *context) {
    return forbid_streams(context, STREAM_NON_BLOCKING, cudaErrorStreamCaptureImplicit);
}

CudaError capture_forbid_unsafe_call(void) {
    CudaError error = cudaSuccess;
    FOR_EACH(entry, &captures) {
        Capture *capture = *entry;
        bool forbids = pthread_equal(capture->thread, pthread_self())
                           ? capture->mode != CAPTURE_RELAXED && thread_capture_mode != CAPTURE_RELAXED
                           : capture->mode == CAPTURE_GLOBAL && thread_capture_mode == CAPTURE_GLOBAL;
        if (forbids)
            error = invalidate(capture, cudaErrorStreamCaptureUnsupported);
    }
    return error;
}
