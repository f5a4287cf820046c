/* Graphs as wholes: their shape, their executable form, and the objects that they keep alive.
 * Every edge is a full dependency, which CUDA allows of a programmatic one. */
#include "frontend/cuda/graph_exec.h"
#include "frontend/cuda/scheduler.h"
#include "frontend/cuda/user_object.h"
#include "frontend/cudart/entry.h"
#include "frontend/cudart/versions.h"

enum { CONDITION_RESETS = 1, USER_OBJECT_NO_SYNC = 1, USER_OBJECT_MOVE = 1, INSTANTIATE_ERROR = 1 };

#define ENTER_GRAPH(handle) \
    ENTER();                \
    Graph *graph;           \
    CHECK(graph_find(handle, &graph))

#define ENTER_EXEC(handle) \
    ENTER();               \
    GraphExec *exec;       \
    CHECK(graph_exec_find(handle, &exec))

/* After something that may have queued a user object's destructor. */
static CudaError run_destructors(CudaError error) {
    scheduler_run();
    return result(error);
}

API cudaGraphCreate(Handle *handle, u32 flags) {
    ENTER();
    REQUIRE(handle && !flags);
    *handle = graph_create()->handle;
    return cudaSuccess;
}

API cudaGraphClone(Handle *clone, Handle handle) {
    ENTER_GRAPH(handle);
    REQUIRE(clone);
    *clone = graph_clone(graph)->handle;
    return cudaSuccess;
}

API cudaGraphDestroy(Handle handle) {
    ENTER_GRAPH(handle);
    REQUIRE(!graph->owned);
    graph_destroy(graph);
    return run_destructors(cudaSuccess);
}

API cudaGraphNodeFindInClone(Handle *out, Handle original, Handle handle) {
    ENTER_GRAPH(handle);
    REQUIRE(out);
    Node *node;
    CHECK(graph_find_clone(graph, original, &node));
    *out = node->handle;
    return cudaSuccess;
}

API cudaGraphDestroyNode(Handle handle) {
    ENTER();
    Node *node;
    CHECK(node_find(handle, &node));
    node_destroy(node);
    return run_destructors(cudaSuccess);
}

/* With no `out`, tells the count. Otherwise fills *count places, the spare ones with 0, and tells how many it used. */
static CudaError list_nodes(const Nodes *nodes, Handle *out, CudaGraphEdgeData *edges, size_t *count) {
    if (!count)
        return cudaErrorInvalidValue;
    for (size_t i = 0; out && i < *count; i++) {
        out[i] = i < nodes->count ? nodes->items[i]->handle : 0;
        if (edges)
            edges[i] = (CudaGraphEdgeData){0};
    }
    *count = out ? MIN(*count, nodes->count) : nodes->count;
    return cudaSuccess;
}

API cudaGraphGetNodes(Handle handle, Handle *out, size_t *count) {
    ENTER_GRAPH(handle);
    return result(list_nodes(&graph->nodes, out, NULL, count));
}

API cudaGraphGetRootNodes(Handle handle, Handle *out, size_t *count) {
    ENTER_GRAPH(handle);
    Nodes roots = {0};
    FOR_EACH(node, &graph->nodes)
        if (!(*node)->dependencies.count)
            VEC_PUSH(&roots, *node);
    CudaError error = list_nodes(&roots, out, NULL, count);
    VEC_FREE(&roots);
    return result(error);
}

API cudaGraphGetEdges_v2(Handle handle, Handle *from, Handle *to, CudaGraphEdgeData *edges, size_t *count) {
    ENTER_GRAPH(handle);
    REQUIRE(count && !from == !to);
    Nodes tails = {0}, heads = {0};
    FOR_EACH(node, &graph->nodes)
        FOR_EACH(dependency, &(*node)->dependencies) {
            VEC_PUSH(&tails, *dependency);
            VEC_PUSH(&heads, *node);
        }
    list_nodes(&tails, from, edges, &(size_t){*count});
    list_nodes(&heads, to, NULL, count);
    VEC_FREE(&tails);
    VEC_FREE(&heads);
    return cudaSuccess;
}

API cudaGraphNodeGetDependencies_v2(Handle handle, Handle *out, CudaGraphEdgeData *edges, size_t *count) {
    ENTER();
    Node *node;
    CHECK(node_find(handle, &node));
    return result(list_nodes(&node->dependencies, out, edges, count));
}

API cudaGraphNodeGetDependentNodes_v2(Handle handle, Handle *out, CudaGraphEdgeData *edges, size_t *count) {
    ENTER();
    Node *node;
    CHECK(node_find(handle, &node));
    return result(list_nodes(&node->dependents, out, edges, count));
}

static CudaError change_edges(const Graph *graph, const Handle *from, const Handle *to, size_t count,
                              CudaError (*change)(Node *from, Node *to)) {
    if (count && (!from || !to))
        return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; i++) {
        Node *tail, *head;
        CUDA_TRY(graph_find_node(graph, from[i], &tail));
        CUDA_TRY(graph_find_node(graph, to[i], &head));
        CUDA_TRY(change(tail, head));
    }
    return cudaSuccess;
}

API cudaGraphAddDependencies_v2(Handle handle, const Handle *from, const Handle *to,
                                const CudaGraphEdgeData *edges UNUSED, size_t count) {
    ENTER_GRAPH(handle);
    return result(change_edges(graph, from, to, count, node_add_edge));
}

API cudaGraphRemoveDependencies_v2(Handle handle, const Handle *from, const Handle *to,
                                   const CudaGraphEdgeData *edges UNUSED, size_t count) {
    ENTER_GRAPH(handle);
    return result(change_edges(graph, from, to, count, node_remove_edge));
}

API cudaGraphConditionalHandleCreate(u64 *condition, Handle handle, u32 initial, u32 flags) {
    ENTER_GRAPH(handle);
    REQUIRE(condition && flags <= CONDITION_RESETS);
    return result(graph_add_condition(graph, initial, flags, condition));
}

API cudaGraphInstantiate(Handle *out, Handle handle, u64 flags) {
    ENTER_GRAPH(handle);
    REQUIRE(out);
    GraphExec *exec;
    CHECK(graph_exec_create(graph, flags, &exec));
    *out = exec->handle;
    return cudaSuccess;
}

API cudaGraphInstantiateWithFlags(Handle *out, Handle handle, u64 flags) {
    return cudaGraphInstantiate(out, handle, flags);
}

API cudaGraphInstantiateWithParams(Handle *out, Handle handle, CudaGraphInstantiateParams *params) {
    REQUIRE(params);
    CudaError error = cudaGraphInstantiate(out, handle, params->flags);
    params->errNode_out = 0;
    params->result_out = error ? INSTANTIATE_ERROR : 0;
    return error;
}
PER_THREAD(cudaGraphInstantiateWithParams, _ptsz, Handle *, Handle, CudaGraphInstantiateParams *);

API cudaGraphExecGetFlags(Handle handle, u64 *flags) {
    ENTER_EXEC(handle);
    REQUIRE(flags);
    *flags = exec->flags;
    return cudaSuccess;
}

API cudaGraphExecDestroy(Handle handle) {
    ENTER_EXEC(handle);
    graph_exec_destroy(exec);
    return run_destructors(cudaSuccess);
}

API cudaGraphExecUpdate(Handle handle, Handle graph_handle, CudaGraphExecUpdateResultInfo *info) {
    ENTER_EXEC(handle);
    REQUIRE(info);
    Graph *graph;
    CHECK(graph_find(graph_handle, &graph));
    info->errorFromNode = 0;
    info->result = (int)graph_exec_update(exec, graph, &info->errorNode);
    return run_destructors(info->result == UPDATE_DONE ? cudaSuccess : cudaErrorGraphExecUpdateFailure);
}

/* There is nothing to move to the GPU. */
API cudaGraphUpload(Handle handle, Handle stream_handle) {
    ENTER_EXEC(handle);
    Stream *stream;
    return result(stream_find(stream_handle, &stream));
}
PER_THREAD(cudaGraphUpload, _ptsz, Handle, Handle);

API cudaGraphLaunch(Handle handle, Handle stream_handle) {
    ENTER_EXEC(handle);
    Stream *stream;
    CHECK(stream_find(stream_handle, &stream));
    return result(graph_exec_launch(exec, stream));
}
PER_THREAD(cudaGraphLaunch, _ptsz, Handle, Handle);

static CudaError find_switchable(const GraphExec *exec, Handle original, Node **out) {
    CUDA_TRY(graph_find_clone(exec->graph, original, out));
    return (*out)->action.type <= NODE_MEMSET ? cudaSuccess : cudaErrorInvalidValue;
}

API cudaGraphNodeSetEnabled(Handle handle, Handle original, u32 enabled) {
    ENTER_EXEC(handle);
    Node *node;
    CHECK(find_switchable(exec, original, &node));
    node->disabled = !enabled;
    return cudaSuccess;
}

API cudaGraphNodeGetEnabled(Handle handle, Handle original, u32 *enabled) {
    ENTER_EXEC(handle);
    REQUIRE(enabled);
    Node *node;
    CHECK(find_switchable(exec, original, &node));
    *enabled = !node->disabled;
    return cudaSuccess;
}

API cudaUserObjectCreate(Handle *object, void *data, void (*destroy)(void *), u32 references, u32 flags) {
    ENTER();
    REQUIRE(object && destroy && references && flags == USER_OBJECT_NO_SYNC);
    *object = user_object_create(data, destroy, references);
    return cudaSuccess;
}

API cudaUserObjectRetain(Handle object, u32 count) {
    ENTER();
    return result(user_object_retain(object, count));
}

API cudaUserObjectRelease(Handle object, u32 count) {
    ENTER();
    return run_destructors(user_object_release(object, count));
}

API cudaGraphRetainUserObject(Handle handle, Handle object, u32 count, u32 flags) {
    ENTER_GRAPH(handle);
    CHECK(user_object_retain(object, flags & USER_OBJECT_MOVE ? 0 : count));
    for (u32 i = 0; i < count; i++)
        VEC_PUSH(&graph->user_objects, object);
    return cudaSuccess;
}

API cudaGraphReleaseUserObject(Handle handle, Handle object, u32 count) {
    ENTER_GRAPH(handle);
    Handles *held = &graph->user_objects;
    u32 released = 0;
    for (u32 i = held->count; i-- > 0 && released < count;)
        if (held->items[i] == object) {
            held->items[i] = held->items[--held->count];
            released++;
        }
    CHECK(user_object_release(object, released));
    return run_destructors(released == count ? cudaSuccess : cudaErrorInvalidValue);
}
