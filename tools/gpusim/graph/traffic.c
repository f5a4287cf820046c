#include "tools/gpusim/graph/traffic.h"

#include "sim/flow.h"

#include <string.h>

static void list_passages(const KernelReport *kernel, Traffic *traffic) {
    u32 *listed_from = NEW_ARRAY(u32, kernel->outline.count); /* 1 + a block; a switch may name one target twice */
    for (u32 from = 0; from < kernel->outline.count; from++) {
        const OutlineBlock *block = &kernel->outline.items[from];
        if (!kernel->visits[from].warps)
            continue;
        FOR_EACH(to, &block->successors) {
            if (kernel->visits[*to].warps && listed_from[*to] != from + 1)
                VEC_PUSH(&traffic->passages, (Passage){.from = from, .to = *to});
            listed_from[*to] = from + 1;
        }
        if (block->leaves)
            VEC_PUSH(&traffic->passages, (Passage){.from = from, .to = NO_INDEX});
    }
    free(listed_from);
}

/* The passages into a block, or out of it, that have no count yet, and the count that is left for them. Where the sum
 * of a side is not known, it has one open passage too many, and so settles nothing. */
typedef struct {
    u32 open;
    u64 left;
} Side;

typedef struct {
    Side in, out;
} Sides;

/* For each block, with its visits as the sums, and then for the end. The caller frees them. */
static Sides *open_sides(const KernelReport *kernel, const Traffic *traffic, LoadKind kind) {
    u32 end = kernel->outline.count;
    Sides *sides = NEW_ARRAY(Sides, end + 1);
    for (u32 i = 0; i < end; i++) {
        sides[i].in.left = sides[i].out.left = kind == LOAD_LANES ? kernel->visits[i].lanes : kernel->visits[i].warps;
        sides[i].in.open = kernel->outline.items[i].entry_of != NULL; /* the callers' */
    }
    sides[end].in.open = 1;
    FOR_EACH(passage, &traffic->passages) {
        sides[passage->from].out.open++;
        sides[MIN(passage->to, end)].in.open++;
    }
    return sides;
}

static void settle(Side *side, u64 count) {
    side->open--;
    side->left -= MIN(count, side->left); /* a launch that was stopped leaves some lanes midway */
}

/* A side with one open passage settles that passage. */
static void settle_all(Traffic *traffic, Sides *sides, u32 end, LoadKind kind) {
    for (bool advanced = true; advanced;) {
        advanced = false;
        FOR_EACH(passage, &traffic->passages) {
            Side *out = &sides[passage->from].out, *in = &sides[MIN(passage->to, end)].in;
            Load *load = &passage->loads[kind];
            if (load->known || (out->open > 1 && in->open > 1))
                continue;
            load->count = in->open == 1 ? in->left : out->left;
            advanced = load->known = true;
            settle(out, load->count);
            settle(in, load->count);
        }
    }
}

/* As many lanes enter and leave a block as visit it. */
static void count_lanes(const KernelReport *kernel, Traffic *traffic) {
    Sides *sides = open_sides(kernel, traffic, LOAD_LANES);
    settle_all(traffic, sides, kernel->outline.count, LOAD_LANES);
    free(sides);
}

/* A warp that splits in two leaves its block twice. Into how many parts a switch splits one is not counted. */
static void allow_for_splits(const KernelReport *kernel, Sides *sides) {
    for (u32 i = 0; i < kernel->outline.count; i++) {
        const BranchCount *branch = kernel_branch(kernel, &kernel->outline.items[i]);
        Side *out = &sides[i].out;
        if (out->open < 2)
            continue;
        if (branch && branch->reached == out->left && (out->open == 2 || !branch->splits))
            out->left += branch->splits;
        else
            out->open++;
    }
}

typedef struct {
    u32 first, last;
} Span;

/* For each block, the blocks that lie in every loop around it. The caller frees them. */
static Span *innermost_loops(const Outline *outline) {
    Span *loops = NEW_ARRAY(Span, outline->count);
    for (u32 i = 0; i < outline->count; i++)
        loops[i].last = NO_INDEX;
    for (u32 last = 0; last < outline->count; last++)
        FOR_EACH(first, &outline->items[last].successors)
            for (u32 i = *first; i <= last; i++)
                loops[i] = (Span){MAX(loops[i].first, *first), MIN(loops[i].last, last)};
    return loops;
}

/* Parts of a warp make one visit of several arrivals where two ways forward or two ways back meet, and where those that
 * have left a loop wait for the rest. In irreducible flow they may do so anywhere. */
static void allow_for_rejoins(const Outline *outline, const Traffic *traffic, Sides *sides) {
    Span *loops = innermost_loops(outline);
    bool *from_above = NEW_ARRAY(bool, outline->count), *from_below = NEW_ARRAY(bool, outline->count);
    FOR_EACH(passage, &traffic->passages) {
        u32 from = passage->from, to = passage->to;
        if (to == NO_INDEX)
            continue;
        bool *entered = from < to ? &from_above[to] : &from_below[to];
        bool leaves_loop = to < loops[from].first || to > loops[from].last;
        sides[to].in.open += *entered || leaves_loop || outline->items[to].irreducible;
        *entered = true;
    }
    free(from_above);
    free(from_below);
    free(loops);
}

static void count_warps(const KernelReport *kernel, Traffic *traffic) {
    Sides *sides = open_sides(kernel, traffic, LOAD_WARPS);
    allow_for_splits(kernel, sides);
    allow_for_rejoins(&kernel->outline, traffic, sides);
    settle_all(traffic, sides, kernel->outline.count, LOAD_WARPS);
    free(sides);
}

static void drop_untaken(Traffic *traffic) {
    u32 kept = 0;
    FOR_EACH(passage, &traffic->passages)
        if (passage->loads[LOAD_LANES].count || !passage->loads[LOAD_LANES].known)
            traffic->passages.items[kept++] = *passage;
    traffic->passages.count = kept;
}

/* Gives the blocks from which lanes reached the end a rank from 1, the end first and each after a successor. */
static u32 *rank_from_end(const Traffic *traffic, u32 end) {
    Indices *sources = NEW_ARRAY(Indices, end + 1), queue = {0};
    FOR_EACH(passage, &traffic->passages)
        VEC_PUSH(&sources[MIN(passage->to, end)], passage->from);
    u32 *ranks = NEW_ARRAY(u32, end + 1);
    VEC_PUSH(&queue, end);
    ranks[end] = 1;
    for (u32 next = 0; next < queue.count; next++) {
        const Indices *own = &sources[queue.items[next]];
        FOR_EACH(from, own) {
            if (!ranks[*from]) {
                VEC_PUSH(&queue, *from);
                ranks[*from] = queue.count;
            }
        }
    }
    for (u32 i = 0; i <= end; i++)
        VEC_FREE(&sources[i]);
    VEC_FREE(&queue);
    free(sources);
    return ranks;
}

/* Immediate post-dominators, by the iteration of Cooper, Harvey and Kennedy. */
static u32 *find_rejoins(const Traffic *traffic, u32 end) {
    u32 *ranks = rank_from_end(traffic, end), *after = NEW_ARRAY(u32, end + 1);
    memset(after, 0xff, end * sizeof *after);
    after[end] = end;
    for (bool changed = true; changed;) {
        changed = false;
        for (u32 i = traffic->passages.count; i-- > 0;) {
            u32 from = traffic->passages.items[i].from, to = MIN(traffic->passages.items[i].to, end);
            if (after[to] == NO_INDEX || (after[from] == NO_INDEX && ranks[to] >= ranks[from]))
                continue;
            u32 common = after[from] == NO_INDEX ? to : after[from];
            while (common != to) {
                u32 *further = ranks[common] > ranks[to] ? &common : &to;
                *further = after[*further];
            }
            changed |= after[from] != common;
            after[from] = common;
        }
    }
    for (u32 i = 0; i < end; i++)
        after[i] = after[i] == end ? NO_INDEX : after[i];
    free(ranks);
    return after;
}

Traffic traffic_build(const KernelReport *kernel) {
    Traffic traffic = {0};
    list_passages(kernel, &traffic);
    count_lanes(kernel, &traffic);
    drop_untaken(&traffic);
    count_warps(kernel, &traffic);
    traffic.rejoins_at = find_rejoins(&traffic, kernel->outline.count);
    return traffic;
}

void traffic_free(Traffic *traffic) {
    VEC_FREE(&traffic->passages);
    free(traffic->rejoins_at);
}
