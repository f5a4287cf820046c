#include "frontend/cuda/graph_exec.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/capture.h"
#include "frontend/cuda/complaint.h"
#include "frontend/cuda/scheduler.h"

static Graph *child_of(const Node *node, u32 index) {
    return handle_object(HANDLE_GRAPH, node->action.graphs.items[index]);
}

/* The body of a conditional node runs on the GPU alone. */
static bool is_executable(const Graph *graph, bool in_body) {
    Nodes sorted = graph_sorted(graph);
    bool executable = sorted.count == graph->nodes.count;
    FOR_EACH(node, &sorted) {
        NodeType type = (*node)->action.type;
        if (in_body && (type == NODE_HOST || type == NODE_WAIT_EVENT || type == NODE_RECORD_EVENT ||
                        type == NODE_ALLOCATE || type == NODE_FREE))
            executable = false;
        for (u32 i = 0; i < (*node)->action.graphs.count; i++)
            executable = executable && is_executable(child_of(*node, i), in_body || type == NODE_CONDITIONAL);
    }
    VEC_FREE(&sorted);
    return executable;
}

CudaError graph_exec_create(const Graph *graph, u64 flags, GraphExec **out) {
    if (flags & EXEC_DEVICE_LAUNCH)
        return complain_of_unsupported("graphs that kernels launch");
    if (!is_executable(graph, false))
        return cudaErrorInvalidValue;
    GraphExec *exec = *out = NEW(GraphExec);
    *exec = (GraphExec){.handle = handle_create(HANDLE_GRAPH_EXEC, exec), .graph = graph_clone(graph), .flags = flags};
    exec->graph->owned = true;
    return cudaSuccess;
}

void graph_exec_destroy(GraphExec *exec) {
    handle_destroy(exec->handle);
    graph_destroy(exec->graph);
    VEC_FREE(&exec->last_launch);
    free(exec);
}

CudaError graph_exec_find(Handle handle, GraphExec **out) {
    *out = handle_object(HANDLE_GRAPH_EXEC, handle);
    return *out ? cudaSuccess : cudaErrorInvalidValue;
}

static UpdateResult compare_nodes(const Node *old, const Node *new) {
    if (old->action.type != new->action.type)
        return UPDATE_TYPE_CHANGED;
    if (old->dependencies.count != new->dependencies.count)
        return UPDATE_TOPOLOGY_CHANGED;
    for (u32 i = 0; i < old->dependencies.count; i++)
        if (old->dependencies.items[i]->index != new->dependencies.items[i]->index)
            return UPDATE_TOPOLOGY_CHANGED;
    return UPDATE_DONE;
}

UpdateResult graph_exec_update(GraphExec *exec, const Graph *graph, Handle *differing) {
    Graph *old = exec->graph;
    *differing = 0;
    if (old->nodes.count != graph->nodes.count || !is_executable(graph, false))
        return UPDATE_TOPOLOGY_CHANGED;
    for (u32 i = 0; i < old->nodes.count; i++) {
        UpdateResult result = compare_nodes(old->nodes.items[i], graph->nodes.items[i]);
        if (result != UPDATE_DONE) {
            *differing = graph->nodes.items[i]->handle;
            return result;
        }
    }
    exec->graph = graph_clone(graph);
    exec->graph->owned = true;
    for (u32 i = 0; i < old->nodes.count; i++) {
        exec->graph->nodes.items[i]->original = old->nodes.items[i]->original;
        exec->graph->nodes.items[i]->disabled = old->nodes.items[i]->disabled;
    }
    graph_destroy(old);
    return UPDATE_DONE;
}

static void flatten(const Graph *graph, Works *works);

static Work work_of(const Node *node) {
    Work work = work_copy(&node->action.work);
    for (u32 i = 0; i < node->action.graphs.count; i++) {
        Works body = {0};
        flatten(child_of(node, i), &body);
        VEC_PUSH(&work.choice.bodies, body);
    }
    return work;
}

static void flatten(const Graph *graph, Works *works) {
    Nodes sorted = graph_sorted(graph);
    FOR_EACH(node, &sorted) {
        if ((*node)->action.type == NODE_GRAPH)
            flatten(child_of(*node, 0), works);
        else
            VEC_PUSH(works, work_of(*node));
    }
    VEC_FREE(&sorted);
}

static void submit_graph(const Graph *graph, u64 stream, Clock *clock);

static void submit_node(const Node *node, u64 stream, Clock *clock) {
    Event *event = handle_object(HANDLE_EVENT, node->action.event);
    if (node->action.type == NODE_GRAPH) {
        submit_graph(child_of(node, 0), stream, clock);
    } else if (node->action.type == NODE_WAIT_EVENT && event) {
        clock_join(clock, &event->clock);
    } else if (node->action.type == NODE_RECORD_EVENT && event) {
        event_record_after(event, clock);
    } else if (node->action.work.kind != WORK_NOTHING && !node->disabled) {
        Work work = work_of(node);
        scheduler_submit(&work, stream, clock);
    }
}

static void submit_graph(const Graph *graph, u64 stream, Clock *clock) {
    Nodes sorted = graph_sorted(graph);
    Clock *after = NEW_ARRAY(Clock, sorted.count + 1); /* by index */
    FOR_EACH(node, &sorted) {
        Clock *own = &after[(*node)->index];
        clock_assign(own, clock);
        FOR_EACH(dependency, &(*node)->dependencies)
            clock_join(own, &after[(*dependency)->index]);
        submit_node(*node, stream, own);
    }
    for (u32 i = 0; i < sorted.count; i++) {
        clock_join(clock, &after[i]);
        VEC_FREE(&after[i]);
    }
    free(after);
    VEC_FREE(&sorted);
}

static void reset_conditions(const Graph *graph, Stream *stream) {
    FOR_EACH(condition, &graph->conditions) {
        Transfer fill = {.to = {.address = condition->address, .place = PLACE_MAPPED},
                         .extent = {sizeof(u32), 1, 1},
                         .pattern_bytes = sizeof(u32),
                         .pattern = condition->initial};
        if (condition->resets)
            scheduler_submit(&(Work){.kind = WORK_TRANSFER, .context = stream->context, .transfer = fill}, stream->id,
                             &stream->clock);
    }
    FOR_EACH(node, &graph->nodes)
        for (u32 i = 0; i < (*node)->action.graphs.count; i++)
            reset_conditions(child_of(*node, i), stream);
}

/* Makes the graph's allocations live at once, so that calls after the launch may name them. One that is still live from
 * a finished launch has to be freed first. */
static CudaError prepare_allocations(const GraphExec *exec) {
    bool relaunchable = (exec->flags & EXEC_AUTO_FREE) || !scheduler_is_idle();
    FOR_EACH(node, &exec->graph->nodes) {
        const Work *work = &(*node)->action.work;
        if (work->kind == WORK_ALLOCATE && !relaunchable && memory_find(driver.memory, work->memory.address))
            return cudaErrorInvalidValue;
    }
    FOR_EACH(node, &exec->graph->nodes) {
        const Work *work = &(*node)->action.work;
        if (work->kind == WORK_ALLOCATE)
            CUDA_TRY(allocation_revive(work->context, work->memory.address, work->memory.size));
    }
    return cudaSuccess;
}

CudaError graph_exec_launch(GraphExec *exec, Stream *stream) {
    if (stream->capture) {
        Action child = {.type = NODE_GRAPH};
        action_adopt_graph(&child, graph_clone(exec->graph));
        return capture_action(stream, &child);
    }
    CUDA_TRY(stream_open(stream));
    CUDA_TRY(prepare_allocations(exec));
    clock_join(&stream->clock, &exec->last_launch);
    reset_conditions(exec->graph, stream);
    submit_graph(exec->graph, stream->id, &stream->clock);
    clock_assign(&exec->last_launch, &stream->clock);
    stream_close(stream);
    scheduler_run();
    return cudaSuccess;
}
