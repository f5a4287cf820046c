/* Executable graphs. A launch submits each node as work of its own, ordered only as the edges say. */
#pragma once

#include "frontend/cuda/graph.h"
#include "frontend/cuda/stream.h"

enum { EXEC_AUTO_FREE = 1, EXEC_DEVICE_LAUNCH = 4 };

typedef struct {
    Handle handle;
    Graph *graph; /* its own clone */
    u64 flags;
    Clock last_launch;
} GraphExec;

/* Numbered as CUDA does. */
typedef enum { UPDATE_DONE, UPDATE_TOPOLOGY_CHANGED = 2, UPDATE_TYPE_CHANGED } UpdateResult;

CudaError graph_exec_create(const Graph *graph, u64 flags, GraphExec **out);
void graph_exec_destroy(GraphExec *exec);
CudaError graph_exec_find(Handle handle, GraphExec **out);

/* Takes on the actions of a graph of the same shape. Otherwise *differing is the node at fault, or 0. */
UpdateResult graph_exec_update(GraphExec *exec, const Graph *graph, Handle *differing);

CudaError graph_exec_launch(GraphExec *exec, Stream *stream);
