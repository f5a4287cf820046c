/* Moves word loads that differ only in their offset next to each other, so that one handler serves them all.
 * Unrolled loops and stencils are full of them. */
#include "sim/compile/body.h"

#include <string.h>

/* Each load of a batch needs a register of its own for longer. */
enum { MAX_BATCH = 8, MAX_DISTANCE = 48 };

static bool is_batchable(const Body *body, const Node *node) {
    return node->kind == NODE_LOAD && is_word_access(node) && body_value(body, node->dst[0])->varies;
}

static bool share_a_base(const Node *a, const Node *b) {
    return memcmp(a->src, b->src, ACCESS_DATA * sizeof *a->src) == 0 && a->scale == b->scale && a->bias == b->bias &&
           a->insn->access.space == b->insn->access.space &&
           ((u64)a->insn->access.offset - (u64)b->insn->access.offset) % sizeof(u32) == 0;
}

static bool writes_any(const Node *node, const u32 *values, u32 count) {
    for (u32 d = 0; d < node->dst_count; d++)
        for (u32 i = 0; i < count; i++)
            if (node->dst[d] == values[i])
                return true;
    return false;
}

static bool can_pass(const Node *load, const Node *first, const Node *end) {
    for (const Node *node = first; node < end; node++)
        if (writes_any(load, node->src, node->src_count) || writes_any(load, node->dst, node->dst_count))
            return false;
    return true;
}

/* Returns the batch's last load. */
static Node *gather_batch(const Body *body, Node *leader, const Node *end) {
    Node *last = leader;
    for (Node *node = leader + 1; node < end && node - leader < MAX_DISTANCE && last + 1 - leader < MAX_BATCH; node++) {
        if ((node->kind != NODE_ALU && !is_batchable(body, node)) || writes_any(last, leader->src, ACCESS_DATA))
            break;
        if (node->kind == NODE_LOAD && share_a_base(leader, node) && can_pass(node, last + 1, node)) {
            Node load = *node;
            memmove(last + 2, last + 1, (size_t)(node - last - 1) * sizeof *node);
            last->batched = true;
            *++last = load;
        } else if (writes_any(node, leader->src, ACCESS_DATA)) {
            break;
        }
    }
    return last;
}

void batch_loads(Body *body) {
    FOR_EACH(block, &body->blocks) {
        const Node *end = block->nodes.items + block->nodes.count;
        for (Node *node = block->nodes.items; node < end; node++)
            if (is_batchable(body, node))
                node = gather_batch(body, node, end);
    }
}
