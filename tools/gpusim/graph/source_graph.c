#include "tools/gpusim/graph/source_graph.h"

#include "tools/gpusim/report/kernel_order.h"

/* The nodes that a basic block became. A block that became none passes its lanes on to `next`. */
typedef struct {
    u32 first, last; /* NO_INDEX if none */
    u32 entry, end;  /* of its function */
    u32 next;
} Folded;

/* The compiler moves arithmetic far from its statement. A line is shown where it tests or acts; failing that, in the
 * function's first block if it occurs there; and failing that, wherever it occurs. */
typedef enum { USE_COMPUTES, USE_OPENS, USE_ACTS } LineUse;

typedef struct {
    const KernelReport *kernel;
    GraphLanguage language;
    SourceGraph graph;
    Folded *blocks;
    LineUse *uses;
    Map numbers; /* of nodes and edges, by what identifies them */
    Arena arena;
} Folder;

/* The number that goes with a key; `fresh` if the key is new. */
static u32 number_for(Folder *folder, const u32 *key, size_t words, u32 fresh) {
    void **slot = map_slot_bytes(&folder->numbers, key, words * sizeof *key);
    if (!*slot)
        *slot = arena_copy(&folder->arena, &fresh, 1, sizeof fresh);
    return *(u32 *)*slot;
}

static u32 add_node(Folder *folder, GraphNode node) {
    VEC_PUSH(&folder->graph.nodes, node);
    return folder->graph.nodes.count - 1;
}

/* Adds visits to the function's node for these lines, which it takes over. `acts` tells apart the parts of one line,
 * such as the load and the store in "x[i] = i < n ? y[i] : 0". */
static u32 visit_node(Folder *folder, GraphNodeKind kind, u32 acts, u32 entry, Indices lines, Visits visits) {
    VEC_PUSH(&lines, acts);
    VEC_PUSH(&lines, entry);
    VEC_PUSH(&lines, kind);
    u32 number = number_for(folder, lines.items, lines.count, folder->graph.nodes.count);
    lines.count -= 3;
    if (number == folder->graph.nodes.count)
        add_node(folder, (GraphNode){kind, .lines = lines});
    else
        VEC_FREE(&lines);
    folder->graph.nodes.items[number].visits.warps += visits.warps;
    folder->graph.nodes.items[number].visits.lanes += visits.lanes;
    return number;
}

static void add_edge(Folder *folder, GraphEdge edge) {
    if (edge.to == NO_INDEX || (edge.from == edge.to && !edge.loops))
        return;
    u32 key[] = {edge.from, edge.to, NO_INDEX},
        number = number_for(folder, key, COUNT_OF(key), folder->graph.edges.count);
    if (number == folder->graph.edges.count) {
        VEC_PUSH(&folder->graph.edges, edge);
        return;
    }
    GraphEdge *sum = &folder->graph.edges.items[number];
    for (u32 kind = 0; kind < LOAD_KINDS; kind++) {
        sum->loads[kind].count += edge.loads[kind].count;
        sum->loads[kind].known &= edge.loads[kind].known;
    }
}

static LineUse use_in(const OutlineBlock *block, const OutlineLine *line) {
    return line->acts ? USE_ACTS : block->entry_of ? USE_OPENS : USE_COMPUTES;
}

static void find_uses(Folder *folder) {
    FOR_EACH(block, &folder->kernel->outline) {
        if (block->test_line != NO_INDEX)
            folder->uses[block->test_line] = USE_ACTS;
        FOR_EACH(line, &block->lines)
            folder->uses[line->line] = MAX(folder->uses[line->line], use_in(block, line));
    }
}

static int compare_line_indices(const void *left, const void *right, void *lines) {
    return compare_source_lines(((const LineReport *)lines)[*(const u32 *)left].at,
                                ((const LineReport *)lines)[*(const u32 *)right].at);
}

static Indices statements_of(const Folder *folder, const OutlineBlock *block, u32 *acts) {
    Indices lines = {0};
    FOR_EACH(line, &block->lines) {
        if (line->line != block->test_line && use_in(block, line) >= folder->uses[line->line]) {
            VEC_PUSH(&lines, line->line);
            *acts |= line->acts;
        }
    }
    if (lines.count)
        qsort_r(lines.items, lines.count, sizeof *lines.items, compare_line_indices, folder->kernel->lines.items);
    return lines;
}

static void add_splits(Folder *folder, u32 node, const OutlineBlock *block) {
    const BranchCount *branch = kernel_branch(folder->kernel, block);
    const u64 *measured = kernel_measured_splits(folder->kernel, block);
    GraphNode *test = &folder->graph.nodes.items[node];
    test->splits += branch ? branch->splits : 0;
    test->measured_splits += measured ? *measured : 0;
    test->measured |= measured != NULL;
}

static void keep_block(Folder *folder, u32 index) {
    const OutlineBlock *block = &folder->kernel->outline.items[index];
    bool tests = block->test_line != NO_INDEX;
    GraphNode node = {tests ? GRAPH_TEST : GRAPH_STATEMENTS, .block = block, .visits = folder->kernel->visits[index]};
    folder->blocks[index].first = folder->blocks[index].last = add_node(folder, node);
    if (tests)
        add_splits(folder, folder->blocks[index].last, block);
}

static void fold_block(Folder *folder, u32 index) {
    const OutlineBlock *block = &folder->kernel->outline.items[index];
    Visits visits = folder->kernel->visits[index];
    Folded *folded = &folder->blocks[index];
    u32 acts = 0;
    Indices statements = statements_of(folder, block, &acts), tested = {0};
    if (statements.count)
        folded->first = folded->last = visit_node(folder, GRAPH_STATEMENTS, acts, folded->entry, statements, visits);
    if (block->test_line == NO_INDEX)
        return;
    VEC_PUSH(&tested, block->test_line);
    folded->last = visit_node(folder, GRAPH_TEST, 0, folded->entry, tested, visits);
    add_splits(folder, folded->last, block);
    if (folded->first == NO_INDEX)
        folded->first = folded->last;
    else
        add_edge(folder,
                 (GraphEdge){folded->first, folded->last,
                             .loads = {[LOAD_LANES] = {visits.lanes, true}, [LOAD_WARPS] = {visits.warps, true}}});
}

static void fold_function(Folder *folder, u32 first, u32 end) {
    u32 entry = add_node(folder, (GraphNode){GRAPH_ENTRY, .function = folder->kernel->outline.items[first].entry_of});
    for (u32 i = first; i < end; i++) {
        folder->blocks[i] = (Folded){NO_INDEX, NO_INDEX, .entry = entry, .next = i};
        if (folder->kernel->visits[i].warps)
            (folder->language == GRAPH_IN_PTX ? keep_block : fold_block)(folder, i);
    }
    u32 last = add_node(folder, (GraphNode){.kind = GRAPH_END});
    for (u32 i = first; i < end; i++)
        folder->blocks[i].end = last;
}

static void fold_blocks(Folder *folder, const Traffic *traffic) {
    const Outline *outline = &folder->kernel->outline;
    for (u32 first = 0, end = 1; first < outline->count; first = end++) {
        while (end < outline->count && !outline->items[end].entry_of)
            end++;
        if (folder->kernel->visits[first].warps)
            fold_function(folder, first, end);
    }
    FOR_EACH(passage, &traffic->passages)
        folder->blocks[passage->from].next = passage->to;
}

/* Points the edge at the first node that lanes meet when they go from one block to another. */
static GraphEdge aim(const Folder *folder, GraphEdge edge, u32 from, u32 to) {
    edge.to = NO_INDEX;
    for (u32 steps = 0; edge.to == NO_INDEX && steps <= folder->kernel->outline.count; steps++) {
        edge.loops |= to <= from;
        edge.to = to == NO_INDEX ? folder->blocks[from].end : folder->blocks[to].first;
        from = to;
        to = to == NO_INDEX ? to : folder->blocks[to].next;
        if (from == NO_INDEX)
            break;
    }
    return edge;
}

static void mark_rejoin(Folder *folder, u32 from, u32 at) {
    const OutlineBlock *block = &folder->kernel->outline.items[from];
    const BranchCount *branch = kernel_branch(folder->kernel, block);
    u32 number = branch && branch->splits ? aim(folder, (GraphEdge){0}, from, at).to : NO_INDEX;
    if (number == NO_INDEX || number == folder->blocks[from].last)
        return;
    GraphNode *node = &folder->graph.nodes.items[number];
    u32 line =
        folder->language == GRAPH_IN_PTX ? block->test_ptx_line : folder->kernel->lines.items[block->test_line].at.line;
    FOR_EACH(known, &node->rejoins)
        if (*known == line)
            return;
    VEC_PUSH(&node->rejoins, line);
}

static void connect(Folder *folder, const Traffic *traffic) {
    const KernelReport *kernel = folder->kernel;
    for (u32 i = 0; i < kernel->outline.count; i++) {
        if (kernel->outline.items[i].entry_of && kernel->visits[i].warps)
            add_edge(folder, (GraphEdge){folder->blocks[i].entry, .to = aim(folder, (GraphEdge){0}, i, i).to});
        mark_rejoin(folder, i, traffic->rejoins_at[i]);
    }
    FOR_EACH(passage, &traffic->passages) {
        GraphEdge edge = {folder->blocks[passage->from].last,
                          .loads = {passage->loads[LOAD_LANES], passage->loads[LOAD_WARPS]}};
        if (edge.from != NO_INDEX)
            add_edge(folder, aim(folder, edge, passage->from, passage->to));
    }
}

SourceGraph source_graph_build(const KernelReport *kernel, GraphLanguage language) {
    Folder folder = {.kernel = kernel, .language = language};
    folder.blocks = ARENA_ARRAY(&folder.arena, Folded, kernel->outline.count);
    folder.uses = ARENA_ARRAY(&folder.arena, LineUse, kernel->lines.count);
    Traffic traffic = traffic_build(kernel);
    find_uses(&folder);
    fold_blocks(&folder, &traffic);
    connect(&folder, &traffic);
    traffic_free(&traffic);
    map_free(&folder.numbers);
    arena_free(&folder.arena);
    return folder.graph;
}

void source_graph_free(SourceGraph *graph) {
    FOR_EACH(node, &graph->nodes) {
        VEC_FREE(&node->lines);
        VEC_FREE(&node->rejoins);
    }
    VEC_FREE(&graph->nodes);
    VEC_FREE(&graph->edges);
}
