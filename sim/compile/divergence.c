/* Where lanes may wait for each other, and what follows for registers.
 *
 * A warp always runs the lanes that are furthest behind in block order, so waiting lanes are always ahead. A result
 * that waiting lanes still need must be written under the mask, and then differs between lanes. */
#include "sim/compile/body.h"

#include <string.h>

/* Real code settles in a few sweeps. Past this many, assuming the worst is quicker. */
enum { MAX_SWEEPS = 32 };

typedef struct {
    Body *body;
    bool may_vary;                   /* Value.varies is still being decided */
    u8 *waiting;                     /* for each block: lanes may be waiting there by now */
    u32 *needed_until;               /* for each value: the furthest such block that reads it */
    u32 *first_opened, *next_opened; /* lists of blocks by their waits_since; 0 ends one */
    bool changed;
} Sweep;

static bool any_varies(const Body *body, const u32 *values, u32 count) {
    for (u32 i = 0; i < count; i++)
        if (body_value(body, values[i])->varies)
            return true;
    return false;
}

static bool results_vary(const Body *body, const Node *node) {
    if (node->masked || any_varies(body, node->src, node->src_count) || any_varies(body, node->dst, node->dst_count))
        return true;
    if (node->kind != NODE_LOAD)
        return node->kind != NODE_ALU && node->kind != NODE_LANE;
    /* One local address means another place for each lane, and a generic address may be local. */
    Space space = node->insn->access.space;
    return space == SPACE_LOCAL || space == SPACE_GENERIC || body->kernel->observer;
}

static void open_wait(Sweep *sweep, u32 block) {
    if (sweep->waiting[block])
        return;
    sweep->waiting[block] = true;
    FOR_EACH(value, &sweep->body->blocks.items[block].live_in)
        sweep->needed_until[*value] = MAX(sweep->needed_until[*value], block);
}

static void visit_node(Sweep *sweep, Node *node, u32 block) {
    node->masked = false;
    for (u32 i = 0; i < node->dst_count; i++)
        node->masked |= sweep->needed_until[node->dst[i]] > block;
    if (!sweep->may_vary || !results_vary(sweep->body, node))
        return;
    for (u32 i = 0; i < node->dst_count; i++) {
        Value *value = body_value(sweep->body, node->dst[i]);
        sweep->changed |= !value->varies;
        value->varies = true;
    }
}

/* Lanes that go from `from` to `to` and wait there see the others run every loop that they have left. */
static void add_wait(Sweep *sweep, u32 from, u32 to) {
    BodyBlock *blocks = sweep->body->blocks.items;
    u32 since = from + 1;
    for (u32 loop = blocks[from].loop; loop != NO_INDEX && blocks[loop].latch < to; loop = blocks[loop].outer_loop)
        since = loop;
    sweep->changed |= since < blocks[to].waits_since;
    blocks[to].waits_since = MIN(blocks[to].waits_since, since);
    open_wait(sweep, to);
}

static void visit_edges(Sweep *sweep, u32 from) {
    const BodyBlock *block = &sweep->body->blocks.items[from];
    const Node *last = &VEC_LAST(&block->nodes);
    bool splits = any_varies(sweep->body, last->src, last->src_count);
    u32 nearest = NO_INDEX;
    FOR_EACH(to, &block->successors)
        nearest = MIN(nearest, *to);
    FOR_EACH(to, &block->successors)
        if (*to > from && ((splits && *to != nearest) || memchr(sweep->waiting + from + 1, true, *to - from - 1)))
            add_wait(sweep, from, *to);
}

static bool sweep_once(Body *body, bool may_vary) {
    u32 count = body->blocks.count;
    Sweep sweep = {.body = body,
                   .may_vary = may_vary,
                   .waiting = NEW_ARRAY(u8, count),
                   .needed_until = NEW_ARRAY(u32, body->values.count),
                   .first_opened = NEW_ARRAY(u32, count),
                   .next_opened = NEW_ARRAY(u32, count)};
    for (u32 b = 1; b < count; b++) {
        u32 since = body->blocks.items[b].waits_since;
        if (since != NO_INDEX) {
            sweep.next_opened[b] = sweep.first_opened[since];
            sweep.first_opened[since] = b;
        }
    }
    for (u32 b = 0; b < count; b++) {
        for (u32 opened = sweep.first_opened[b]; opened; opened = sweep.next_opened[opened])
            open_wait(&sweep, opened);
        FOR_EACH(node, &body->blocks.items[b].nodes)
            visit_node(&sweep, node, b);
        visit_edges(&sweep, b);
    }
    free(sweep.waiting);
    free(sweep.needed_until);
    free(sweep.first_opened);
    free(sweep.next_opened);
    return sweep.changed;
}

static bool settle(Body *body, bool may_vary) {
    for (u32 sweeps = 0; sweeps < MAX_SWEEPS && !body->irreducible; sweeps++)
        if (!sweep_once(body, may_vary))
            return true;
    return false;
}

void find_varying(Body *body, bool all_registers_vary) {
    if (!all_registers_vary && settle(body, true))
        return;
    for (u32 value = 0; value < body->values.count; value++)
        body_value(body, value)->varies |= is_register(body, value);
    find_masked(body);
}

void find_masked(Body *body) {
    if (!body->kernel->plain && settle(body, false))
        return;
    FOR_EACH_NODE(node, body)
        node->masked = true;
}
