/* Finds the loops in which lanes may be waiting for others, and has them report when an iteration changed nothing.
 *
 * Such a loop gets a digest of all that steers it: the values that it reads from memory on the way to a branch, and
 * the registers that it carries round to one. When the digest repeats, so will the iteration. */
#include "sim/compile/body.h"

typedef struct {
    Body *body;
    u32 header, latch;
    bool *sliced; /* for each value */
    Indices slice;
} Loop;

#define FOR_EACH_LOOP_NODE(node, b, loop)                 \
    for (u32 b = (loop)->header; b <= (loop)->latch; b++) \
        FOR_EACH(node, &(loop)->body->blocks.items[b].nodes)

static bool contains(const Loop *loop, u32 block) {
    return loop->header <= block && block <= loop->latch;
}

static bool leaves(const Loop *loop, const BodyBlock *block) {
    FOR_EACH(to, &block->successors)
        if (!contains(loop, *to))
            return true;
    return false;
}

static bool add_sources(Loop *loop, const Node *node) {
    u32 before = loop->slice.count;
    for (u32 i = 0; i < node->src_count; i++) {
        if (!loop->sliced[node->src[i]])
            VEC_PUSH(&loop->slice, node->src[i]);
        loop->sliced[node->src[i]] = true;
    }
    return loop->slice.count > before;
}

static bool feeds_slice(const Loop *loop, const Node *node) {
    for (u32 i = 0; i < node->dst_count; i++)
        if (loop->sliced[node->dst[i]])
            return true;
    return false;
}

static void clear_slice(Loop *loop) {
    while (loop->slice.count)
        loop->sliced[loop->slice.items[--loop->slice.count]] = false;
}

/* Collects the values that the loop's branches, or only its exits, depend on. */
static void take_slice(Loop *loop, bool exits_only) {
    clear_slice(loop);
    for (bool grew = true; grew;) {
        grew = false;
        for (u32 b = loop->latch + 1; b-- > loop->header;) {
            const BodyBlock *block = &loop->body->blocks.items[b];
            if (!exits_only || leaves(loop, block))
                grew |= add_sources(loop, &VEC_LAST(&block->nodes));
            for (u32 i = block->nodes.count; i-- > 0;)
                if (feeds_slice(loop, &block->nodes.items[i]))
                    grew |= add_sources(loop, &block->nodes.items[i]);
        }
    }
}

static bool is_arithmetic(const Node *node) {
    return node->kind == NODE_ALU || node->kind == NODE_LANE;
}

typedef enum { EXIT_NEVER_CHANGES, EXIT_COUNTS, EXIT_DEPENDS_ON_OTHERS } ExitKind;

static ExitKind classify_exits(Loop *loop) {
    take_slice(loop, true);
    ExitKind kind = EXIT_NEVER_CHANGES;
    for (u32 b = loop->header, skipped_until = b; b <= loop->latch; b++) {
        const BodyBlock *block = &loop->body->blocks.items[b];
        bool conditional = b < skipped_until;
        if (conditional && leaves(loop, block))
            return EXIT_DEPENDS_ON_OTHERS;
        FOR_EACH(node, &block->nodes) {
            if (!feeds_slice(loop, node))
                continue;
            if (conditional || !is_arithmetic(node))
                return EXIT_DEPENDS_ON_OTHERS;
            kind = EXIT_COUNTS;
        }
        FOR_EACH(to, &block->successors)
            if (contains(loop, *to))
                skipped_until = MAX(skipped_until, *to);
    }
    return kind;
}

static bool watches_memory(const Loop *loop, bool calls_may_poll) {
    FOR_EACH_LOOP_NODE(node, b, loop)
        if (node->kind == NODE_FENCE || (node->kind == NODE_CALL && calls_may_poll) ||
            (node->kind == NODE_ATOMIC && node->dst_count) ||
            (node->kind == NODE_LOAD && node->insn->access.order != ORDER_WEAK))
            return true;
    return false;
}

/* Takes a value out of the slice, so that it is listed once. */
static void watch(Loop *loop, Indices *watched, u32 value) {
    if (loop->sliced[value])
        VEC_PUSH(watched, value);
    loop->sliced[value] = false;
}

static void add_poll(Loop *loop, u32 digest) {
    Body *body = loop->body;
    BodyBlock *header = &body->blocks.items[loop->header], *latch = &body->blocks.items[loop->latch];
    take_slice(loop, false);
    Indices watched = {0};
    FOR_EACH(value, &header->live_in)
        watch(loop, &watched, *value);
    FOR_EACH_LOOP_NODE(node, b, loop)
        for (u32 i = 0; i < node->dst_count && !is_arithmetic(node); i++)
            watch(loop, &watched, node->dst[i]);

    Node *closing = &VEC_LAST(&latch->nodes);
    Node poll = body_node(body, NODE_POLL, closing->insn, 1, 1 + watched.count);
    poll.dst[0] = poll.src[0] = digest;
    for (u32 i = 0; i < watched.count; i++)
        poll.src[1 + i] = watched.items[i];
    VEC_FREE(&watched);

    /* The poll takes over the count of all that comes before it. */
    poll.tally = closing->tally;
    closing->tally = body->kernel->tally_count++;
    InsnTallies *tallies = &body->routine->tallies[closing->insn - body->routine->function->insns];
    if (closing->insn->opcode == OP_BRANCH && tallies->reached == poll.tally)
        tallies->reached = tallies->executed = closing->tally;
    block_insert(latch, latch->nodes.count - 1, poll);

    FOR_EACH(from, &header->predecessors) {
        BodyBlock *before = &body->blocks.items[*from];
        if (!contains(loop, *from))
            block_insert(before, before->nodes.count - 1,
                         body_move(body, poll.insn, digest, body_immediate(body, REG_64, 0)));
    }
}

void mark_polling_loops(Body *body, bool calls_may_poll) {
    /* Each loop may add a digest, and they share one zero. */
    Loop loop = {.body = body, .sliced = NEW_ARRAY(bool, body->values.count + body->blocks.count + 1)};
    for (loop.header = 0; loop.header < body->blocks.count; loop.header++) {
        loop.latch = body->blocks.items[loop.header].latch;
        if (loop.latch == NO_INDEX)
            continue;
        ExitKind kind = classify_exits(&loop);
        if (kind == EXIT_NEVER_CHANGES || (kind == EXIT_DEPENDS_ON_OTHERS && watches_memory(&loop, calls_may_poll)))
            add_poll(&loop, body_register(body, REG_64, true));
    }
    VEC_FREE(&loop.slice);
    free(loop.sliced);
}
