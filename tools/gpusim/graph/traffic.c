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

/* The passages into a block, or out of it, that have no count yet, and the lanes that are left for them. */
typedef struct {
    u32 open;
    u64 lanes;
} Side;

static void settle(Side *side, u64 lanes) {
    side->open--;
    side->lanes -= MIN(lanes, side->lanes); /* a launch that was stopped leaves some lanes midway */
}

/* As many lanes enter and leave a block as visit it, so a side with one open passage settles that passage. */
static void count_lanes(const KernelReport *kernel, Traffic *traffic) {
    u32 count = kernel->outline.count;
    Side *ins = NEW_ARRAY(Side, count + 1), *outs = NEW_ARRAY(Side, count);
    for (u32 i = 0; i < count; i++) {
        outs[i].lanes = ins[i].lanes = kernel->visits[i].lanes;
        ins[i].open = kernel->outline.items[i].entry_of != NULL; /* the callers' lanes */
    }
    ins[count].open = 1; /* nothing is known of the end */
    FOR_EACH(passage, &traffic->passages) {
        outs[passage->from].open++;
        ins[MIN(passage->to, count)].open++;
    }
    for (bool advanced = true; advanced;) {
        advanced = false;
        FOR_EACH(passage, &traffic->passages) {
            Side *out = &outs[passage->from], *in = &ins[MIN(passage->to, count)];
            if (passage->known || (out->open > 1 && in->open > 1))
                continue;
            passage->lanes = in->open == 1 ? in->lanes : out->lanes;
            advanced = passage->known = true;
            settle(out, passage->lanes);
            settle(in, passage->lanes);
        }
    }
    free(ins);
    free(outs);
}

static void drop_untaken(Traffic *traffic) {
    u32 kept = 0;
    FOR_EACH(passage, &traffic->passages)
        if (passage->lanes || !passage->known)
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
    traffic.rejoins_at = find_rejoins(&traffic, kernel->outline.count);
    return traffic;
}

void traffic_free(Traffic *traffic) {
    VEC_FREE(&traffic->passages);
    free(traffic->rejoins_at);
}
