#include "frontend/cuda/graph.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/user_object.h"

#include <string.h>

static NodeType type_of(const Work *work) {
    switch (work->kind) {
    case WORK_KERNEL: return NODE_KERNEL;
    case WORK_TRANSFER: return work->transfer.pattern_bytes ? NODE_MEMSET : NODE_COPY;
    case WORK_HOST_CALL: return NODE_HOST;
    case WORK_ALLOCATE: return NODE_ALLOCATE;
    case WORK_FREE: return NODE_FREE;
    case WORK_CHOICE: return NODE_CONDITIONAL;
    default: return NODE_EMPTY;
    }
}

Action action_of_work(Work *work) {
    Action action = {.type = type_of(work), .work = *work};
    if (!action.work.context)
        action.work.context = context_current();
    work->kind = WORK_NOTHING;
    return action;
}

void action_adopt_graph(Action *action, Graph *graph) {
    graph->owned = true;
    VEC_PUSH(&action->graphs, graph->handle);
}

Action action_copy(const Action *action) {
    Action copy = {.type = action->type, .work = work_copy(&action->work), .event = action->event};
    FOR_EACH(graph, &action->graphs)
        action_adopt_graph(&copy, graph_clone(handle_object(HANDLE_GRAPH, *graph)));
    return copy;
}

void action_free(Action *action) {
    work_free(&action->work);
    FOR_EACH(graph, &action->graphs)
        graph_destroy(handle_object(HANDLE_GRAPH, *graph));
    VEC_FREE(&action->graphs);
}

Graph *graph_create(void) {
    Graph *graph = NEW(Graph);
    graph->handle = handle_create(HANDLE_GRAPH, graph);
    return graph;
}

static Node *append_node(Graph *graph, Action action) {
    Node *node = NEW(Node);
    *node = (Node){
        .handle = handle_create(HANDLE_NODE, node), .graph = graph, .index = graph->nodes.count, .action = action};
    VEC_PUSH(&graph->nodes, node);
    return node;
}

static void connect(Node *from, Node *to) {
    VEC_PUSH(&from->dependents, to);
    VEC_PUSH(&to->dependencies, from);
}

Graph *graph_clone(const Graph *graph) {
    Graph *clone = graph_create();
    for (u32 i = 0; i < graph->nodes.count; i++)
        append_node(clone, action_copy(&graph->nodes.items[i]->action))->original = graph->nodes.items[i]->handle;
    for (u32 i = 0; i < clone->nodes.count; i++)
        FOR_EACH(dependency, &graph->nodes.items[i]->dependencies)
            connect(clone->nodes.items[(*dependency)->index], clone->nodes.items[i]);
    FOR_EACH(condition, &graph->conditions)
        VEC_PUSH(&clone->conditions, *condition);
    FOR_EACH(object, &graph->user_objects) {
        user_object_retain(*object, 1);
        VEC_PUSH(&clone->user_objects, *object);
    }
    return clone;
}

static void free_node(Node *node) {
    handle_destroy(node->handle);
    action_free(&node->action);
    VEC_FREE(&node->dependencies);
    VEC_FREE(&node->dependents);
    free(node->hints);
    free(node->arguments);
    free(node);
}

void graph_destroy(Graph *graph) {
    handle_destroy(graph->handle);
    FOR_EACH(node, &graph->nodes)
        free_node(*node);
    FOR_EACH(object, &graph->user_objects)
        user_object_release(*object, 1);
    VEC_FREE(&graph->nodes);
    VEC_FREE(&graph->conditions);
    VEC_FREE(&graph->user_objects);
    free(graph);
}

CudaError graph_find(Handle handle, Graph **out) {
    *out = handle_object(HANDLE_GRAPH, handle);
    return *out ? cudaSuccess : cudaErrorInvalidValue;
}

CudaError node_find(Handle handle, Node **out) {
    *out = handle_object(HANDLE_NODE, handle);
    return *out ? cudaSuccess : cudaErrorInvalidValue;
}

CudaError graph_find_node(const Graph *graph, Handle handle, Node **out) {
    CUDA_TRY(node_find(handle, out));
    return (*out)->graph == graph ? cudaSuccess : cudaErrorInvalidValue;
}

CudaError graph_find_clone(const Graph *graph, Handle original, Node **out) {
    Node *node;
    CUDA_TRY(node_find(original, &node));
    for (u32 i = 0; i < graph->nodes.count; i++) { /* most often it has the same index */
        *out = graph->nodes.items[(node->index + i) % graph->nodes.count];
        if ((*out)->original == original)
            return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

static u32 position_in(const Nodes *nodes, const Node *node) {
    u32 position = 0;
    while (position < nodes->count && nodes->items[position] != node)
        position++;
    return position;
}

static void remove_from(Nodes *nodes, const Node *node) {
    u32 position = position_in(nodes, node);
    memmove(&nodes->items[position], &nodes->items[position + 1], (--nodes->count - position) * sizeof(Node *));
}

static bool has_edge(const Node *from, const Node *to) {
    if (from->dependents.count < to->dependencies.count)
        return position_in(&from->dependents, to) < from->dependents.count;
    return position_in(&to->dependencies, from) < to->dependencies.count;
}

CudaError node_add_edge(Node *from, Node *to) {
    if (from == to || has_edge(from, to))
        return cudaErrorInvalidValue;
    connect(from, to);
    return cudaSuccess;
}

CudaError node_remove_edge(Node *from, Node *to) {
    if (!has_edge(from, to))
        return cudaErrorInvalidValue;
    remove_from(&from->dependents, to);
    remove_from(&to->dependencies, from);
    return cudaSuccess;
}

static CudaError add_dependencies(Node *node, const Handle *dependencies, size_t count) {
    if (count && !dependencies)
        return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; i++) {
        Node *dependency;
        CUDA_TRY(graph_find_node(node->graph, dependencies[i], &dependency));
        CUDA_TRY(node_add_edge(dependency, node));
    }
    return cudaSuccess;
}

CudaError graph_add_node(Graph *graph, Action *action, const Handle *dependencies, size_t count, Node **out) {
    *out = append_node(graph, *action);
    CudaError error = add_dependencies(*out, dependencies, count);
    if (error != cudaSuccess)
        node_destroy(*out);
    return error;
}

void node_destroy(Node *node) {
    FOR_EACH(dependency, &node->dependencies)
        remove_from(&(*dependency)->dependents, node);
    FOR_EACH(dependent, &node->dependents)
        remove_from(&(*dependent)->dependencies, node);
    Nodes *nodes = &node->graph->nodes;
    remove_from(nodes, node);
    for (u32 i = node->index; i < nodes->count; i++)
        nodes->items[i]->index = i;
    free_node(node);
}

void node_replace_action(Node *node, Action *action) {
    if (action->type == NODE_KERNEL)
        action->work.kernel.cooperative = node->action.work.kernel.cooperative; /* an attribute, and no parameter */
    action_free(&node->action);
    node->action = *action;
}

CudaError graph_add_condition(Graph *graph, u32 initial, bool resets, u64 *address) {
    Allocation *word; /* clones share it, so it stays until the GPU is reset */
    CUDA_TRY(allocation_create(context_current(), FROM_MALLOC, sizeof(u32), &word));
    allocation_set_name(word, "graph condition");
    *address = word->address;
    VEC_PUSH(&graph->conditions, (Condition){word->address, initial, resets});
    return cudaSuccess;
}

Nodes graph_sorted(const Graph *graph) {
    Nodes sorted = {0};
    u32 *met = NEW_ARRAY(u32, graph->nodes.count + 1); /* dependencies that are in `sorted` */
    FOR_EACH(node, &graph->nodes)
        if (!(*node)->dependencies.count)
            VEC_PUSH(&sorted, *node);
    for (u32 i = 0; i < sorted.count; i++) {
        const Node *node = sorted.items[i];
        FOR_EACH(dependent, &node->dependents)
            if (++met[(*dependent)->index] == (*dependent)->dependencies.count)
                VEC_PUSH(&sorted, *dependent);
    }
    free(met);
    return sorted;
}
