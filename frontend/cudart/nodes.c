/* Adding nodes to graphs, and reading and changing their parameters. Each type of node has entry points of its own,
 * which come down to the general ones at the top. */
#include "frontend/cuda/graph_exec.h"
#include "frontend/cudart/copies.h"
#include "frontend/cudart/launches.h"
#include "frontend/cudart/node_actions.h"
#include "frontend/cudart/versions.h"

static CudaError add_node(Handle *out, Handle handle, const Handle *dependencies, size_t count,
                          CudaGraphNodeParams *params) {
    Graph *graph;
    Action action;
    Node *node;
    if (!out || !params)
        return cudaErrorInvalidValue;
    CUDA_TRY(graph_find(handle, &graph));
    CUDA_TRY(action_from_params(params, &action));
    CUDA_TRY(graph_add_node(graph, &action, dependencies, count, &node));
    *out = node->handle;
    return cudaSuccess;
}

static CudaError change_node(Node *node, CudaGraphNodeParams *params) {
    Action action;
    if (!params || params->type != node->action.type || params->type >= NODE_ALLOCATE)
        return cudaErrorInvalidValue;
    CUDA_TRY(action_from_params(params, &action));
    node_replace_action(node, &action);
    return cudaSuccess;
}

static CudaError set_params(Handle handle, CudaGraphNodeParams *params) {
    Node *node;
    CUDA_TRY(node_find(handle, &node));
    return change_node(node, params);
}

static CudaError set_exec_params(Handle handle, Handle original, CudaGraphNodeParams *params) {
    GraphExec *exec;
    Node *node;
    CUDA_TRY(graph_exec_find(handle, &exec));
    CUDA_TRY(graph_find_clone(exec->graph, original, &node));
    return change_node(node, params);
}

static CudaError find_of_type(Handle handle, NodeType type, Node **out) {
    CUDA_TRY(node_find(handle, out));
    return (*out)->action.type == type ? cudaSuccess : cudaErrorInvalidValue;
}

API cudaGraphAddNode_v2(Handle *out, Handle graph, const Handle *dependencies, const CudaGraphEdgeData *edges UNUSED,
                        size_t count, CudaGraphNodeParams *params) {
    ENTER();
    return result(add_node(out, graph, dependencies, count, params));
}

API cudaGraphNodeSetParams(Handle node, CudaGraphNodeParams *params) {
    ENTER();
    return result(set_params(node, params));
}

API cudaGraphExecNodeSetParams(Handle exec, Handle node, CudaGraphNodeParams *params) {
    ENTER();
    return result(set_exec_params(exec, node, params));
}

API cudaGraphNodeGetType(Handle handle, NodeType *type) {
    ENTER();
    REQUIRE(type);
    Node *node;
    CHECK(node_find(handle, &node));
    *type = node->action.type;
    return cudaSuccess;
}

/* In these, `fill` is statements that set `params` from the parameters that end the entry point's list. */
#define WITH_PARAMS(node_type, fill, call)            \
    ENTER();                                          \
    CudaGraphNodeParams params = {.type = node_type}; \
    fill;                                             \
    return result(call)

#define ADDER(name, node_type, fill, ...)                                                        \
    API name(Handle *out, Handle graph, const Handle *dependencies, size_t count, __VA_ARGS__) { \
        WITH_PARAMS(node_type, fill, add_node(out, graph, dependencies, count, &params));        \
    }

#define SETTER(name, node_type, fill, ...)                       \
    API name(Handle node, __VA_ARGS__) {                         \
        WITH_PARAMS(node_type, fill, set_params(node, &params)); \
    }

#define EXEC_SETTER(name, node_type, fill, ...)                             \
    API name(Handle exec, Handle node, __VA_ARGS__) {                       \
        WITH_PARAMS(node_type, fill, set_exec_params(exec, node, &params)); \
    }

#define GETTER(name, node_type, type, field)           \
    API name(Handle handle, type *out) {               \
        ENTER();                                       \
        REQUIRE(out);                                  \
        Node *node;                                    \
        CHECK(find_of_type(handle, node_type, &node)); \
        *out = params_of_node(node).field;             \
        return cudaSuccess;                            \
    }

#define FROM_POINTER(field) \
    REQUIRE(given);         \
    params.field = *given

#define STRUCTURE_NODE(Name, node_type, type, field)                                                   \
    ADDER(cudaGraphAdd##Name##Node, node_type, FROM_POINTER(field), const type *given)                 \
    SETTER(cudaGraph##Name##NodeSetParams, node_type, FROM_POINTER(field), const type *given)          \
    EXEC_SETTER(cudaGraphExec##Name##NodeSetParams, node_type, FROM_POINTER(field), const type *given) \
    GETTER(cudaGraph##Name##NodeGetParams, node_type, type, field)

#define EVENT_NODE(Name, node_type)                                                               \
    ADDER(cudaGraphAdd##Name##Node, node_type, params.event = event, Handle event)                \
    SETTER(cudaGraph##Name##NodeSetEvent, node_type, params.event = event, Handle event)          \
    EXEC_SETTER(cudaGraphExec##Name##NodeSetEvent, node_type, params.event = event, Handle event) \
    GETTER(cudaGraph##Name##NodeGetEvent, node_type, Handle, event)

#define FROM_COPY(description) \
    Transfer copy;             \
    CHECK(description);        \
    params.memcpy.copyParams = params_of_copy(&copy)

#define COPY_NODE(Form, description, ...)                                                      \
    ADDER(cudaGraphAddMemcpyNode##Form, NODE_COPY, FROM_COPY(description), __VA_ARGS__)        \
    SETTER(cudaGraphMemcpyNodeSetParams##Form, NODE_COPY, FROM_COPY(description), __VA_ARGS__) \
    EXEC_SETTER(cudaGraphExecMemcpyNodeSetParams##Form, NODE_COPY, FROM_COPY(description), __VA_ARGS__)

STRUCTURE_NODE(Kernel, NODE_KERNEL, CudaKernelNodeParams, kernel)
STRUCTURE_NODE(Memcpy, NODE_COPY, CudaMemcpy3DParms, memcpy.copyParams)
STRUCTURE_NODE(Memset, NODE_MEMSET, CudaMemsetParams, memset)
STRUCTURE_NODE(Host, NODE_HOST, CudaHostNodeParams, host)
EVENT_NODE(EventRecord, NODE_RECORD_EVENT)
EVENT_NODE(EventWait, NODE_WAIT_EVENT)
COPY_NODE(1D, describe_copy_1d(to, from, size, kind, &copy), void *to, const void *from, size_t size, int kind)
COPY_NODE(ToSymbol, describe_copy_to_symbol(symbol, from, size, offset, kind, &copy), const void *symbol,
          const void *from, size_t size, size_t offset, int kind)
COPY_NODE(FromSymbol, describe_copy_from_symbol(to, symbol, size, offset, kind, &copy), void *to, const void *symbol,
          size_t size, size_t offset, int kind)
ADDER(cudaGraphAddChildGraphNode, NODE_GRAPH, params.graph.graph = child, Handle child)
EXEC_SETTER(cudaGraphExecChildGraphNodeSetParams, NODE_GRAPH, params.graph.graph = child, Handle child)
GETTER(cudaGraphChildGraphNodeGetGraph, NODE_GRAPH, Handle, graph.graph)
ADDER(cudaGraphAddMemFreeNode, NODE_FREE, params.free = pointer, void *pointer)
GETTER(cudaGraphMemFreeNodeGetParams, NODE_FREE, void *, free)
GETTER(cudaGraphMemAllocNodeGetParams, NODE_ALLOCATE, CudaMemAllocNodeParams, alloc)

API cudaGraphAddEmptyNode(Handle *out, Handle graph, const Handle *dependencies, size_t count) {
    return cudaGraphAddNode_v2(out, graph, dependencies, NULL, count, &(CudaGraphNodeParams){.type = NODE_EMPTY});
}

API cudaGraphAddMemAllocNode(Handle *out, Handle graph, const Handle *dependencies, size_t count,
                             CudaMemAllocNodeParams *allocation) {
    ENTER();
    REQUIRE(allocation);
    CudaGraphNodeParams params = {.type = NODE_ALLOCATE, .alloc = *allocation};
    CHECK(add_node(out, graph, dependencies, count, &params));
    allocation->dptr = params.alloc.dptr;
    return cudaSuccess;
}

API cudaGraphKernelNodeSetAttribute(Handle handle, u32 attribute, const CudaLaunchAttributeValue *value) {
    ENTER();
    Node *node;
    CHECK(find_of_type(handle, NODE_KERNEL, &node));
    CHECK(hints_set(&node->hints, attribute, value));
    if (attribute == ATTRIBUTE_COOPERATIVE)
        node->action.work.kernel.cooperative = value->number;
    return cudaSuccess;
}

API cudaGraphKernelNodeGetAttribute(Handle handle, u32 attribute, CudaLaunchAttributeValue *value) {
    ENTER();
    Node *node;
    CHECK(find_of_type(handle, NODE_KERNEL, &node));
    CHECK(hints_get(node->hints, attribute, value));
    if (attribute == ATTRIBUTE_COOPERATIVE)
        value->number = node->action.work.kernel.cooperative;
    return cudaSuccess;
}

API cudaGraphKernelNodeCopyAttributes(Handle to_handle, Handle from_handle) {
    ENTER();
    Node *to, *from;
    CHECK(find_of_type(to_handle, NODE_KERNEL, &to));
    CHECK(find_of_type(from_handle, NODE_KERNEL, &from));
    hints_copy(&to->hints, from->hints);
    to->action.work.kernel.cooperative = from->action.work.kernel.cooperative;
    return cudaSuccess;
}
