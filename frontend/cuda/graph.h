/* Graphs: work and its dependencies, to be launched later. */
#pragma once

#include "frontend/cuda/work.h"

/* Numbered as CUDA does. */
typedef enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_MEMSET,
    NODE_HOST,
    NODE_GRAPH,
    NODE_EMPTY,
    NODE_WAIT_EVENT,
    NODE_RECORD_EVENT,
    NODE_SIGNAL_SEMAPHORE,
    NODE_WAIT_SEMAPHORE,
    NODE_ALLOCATE,
    NODE_FREE,
    NODE_CONDITIONAL = 13,
} NodeType;

typedef struct Graph Graph;
typedef struct Node Node;
typedef VEC(Node *) Nodes;

/* What a node does. It owns its work and graphs. */
typedef struct {
    NodeType type;
    Work work;      /* for NODE_CONDITIONAL, a choice with no bodies */
    Handle event;   /* for the nodes of events */
    Handles graphs; /* the child, or the bodies */
} Action;

struct Node {
    Handle handle;
    Handle original; /* the node that it was cloned from, or 0 */
    Graph *graph;
    u32 index; /* in graph->nodes */
    Action action;
    Nodes dependencies, dependents;
    bool disabled;
    void *hints;      /* owned: attributes that are kept for the program to read back, or NULL */
    void **arguments; /* owned: pointers into a kernel's parameters, once the program has asked for them */
};

/* A word of device memory that conditional nodes read. */
typedef struct {
    u64 address;
    u32 initial;
    bool resets; /* to `initial` at each launch */
} Condition;

struct Graph {
    Handle handle;
    bool owned; /* by a node or an executable graph, so the program may not destroy it */
    Nodes nodes;
    VEC(Condition) conditions;
    Handles user_objects; /* once for each reference */
};

/* Takes over the work. */
Action action_of_work(Work *work);
void action_adopt_graph(Action *action, Graph *graph);
Action action_copy(const Action *action);
void action_free(Action *action);

Graph *graph_create(void);
Graph *graph_clone(const Graph *graph);
void graph_destroy(Graph *graph);

CudaError graph_find(Handle handle, Graph **out);
CudaError node_find(Handle handle, Node **out);

/* Finds a node that must belong to `graph`. */
CudaError graph_find_node(const Graph *graph, Handle handle, Node **out);

/* The graph's clone of `original`. */
CudaError graph_find_clone(const Graph *graph, Handle original, Node **out);

/* Takes over the action, also on failure. */
CudaError graph_add_node(Graph *graph, Action *action, const Handle *dependencies, size_t count, Node **out);
void node_destroy(Node *node);

/* Takes over the action, which must be of the node's type. */
void node_replace_action(Node *node, Action *action);

CudaError node_add_edge(Node *from, Node *to);
CudaError node_remove_edge(Node *from, Node *to);

CudaError graph_add_condition(Graph *graph, u32 initial, bool resets, u64 *address);

/* Each node after its dependencies. Nodes on or behind a cycle are left out. The caller frees the list. */
Nodes graph_sorted(const Graph *graph);
