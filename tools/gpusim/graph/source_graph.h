/* The executed part of a kernel's control flow, folded back into the shape of its source: all the tests that the
 * compiler made of one line are one node, and so are all copies of a run of statements. */
#pragma once

#include "sim/flow.h"
#include "tools/gpusim/graph/traffic.h"

/* In PTX, nothing is folded: each basic block is a node. */
typedef enum { GRAPH_IN_SOURCE, GRAPH_IN_PTX } GraphLanguage;

typedef enum { GRAPH_ENTRY, GRAPH_STATEMENTS, GRAPH_TEST, GRAPH_END } GraphNodeKind;

typedef struct {
    GraphNodeKind kind;
    const char *function;      /* of an entry */
    Indices lines;             /* into KernelReport.lines, in source order; one for a test */
    const OutlineBlock *block; /* if the node is one whole block, in place of `lines` */
    Visits visits;
    u64 splits;          /* times that a warp's lanes parted at this test */
    u64 measured_splits; /* the same on a real GPU */
    bool measured;
    Indices rejoins; /* the numbers of the lines at which the lanes that meet here had parted */
} GraphNode;

typedef struct {
    u32 from, to;
    Load loads[LOAD_KINDS];
    bool loops; /* it starts another iteration */
} GraphEdge;

typedef struct {
    VEC(GraphNode) nodes; /* for each function: its entry, the others in the order that warps meet them, its end */
    VEC(GraphEdge) edges;
} SourceGraph;

SourceGraph source_graph_build(const KernelReport *kernel, GraphLanguage language);
void source_graph_free(SourceGraph *graph);
