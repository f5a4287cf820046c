/* On a GPU, a block's warps start within cycles of each other, so none gets through a loop before the others have
 * read its inputs. Programs that let several warps compute one result in place lean on that. They are racy, and
 * `check` says so, but `run` should show what the hardware does. */
#include "sim/compile/body.h"

static bool stores_to_global(const Body *body, u32 header) {
    for (u32 b = header; b <= body->blocks.items[header].latch; b++)
        FOR_EACH(node, &body->blocks.items[b].nodes)
            if (node->kind == NODE_STORE && node->insn->access.space == SPACE_GLOBAL)
                return true;
    return false;
}

void line_up_before_storing_loops(Body *body) {
    for (u32 header = 0; header < body->blocks.count; header++) {
        const BodyBlock *loop = &body->blocks.items[header];
        if (loop->latch == NO_INDEX || loop->outer_loop != NO_INDEX || !stores_to_global(body, header))
            continue;
        FOR_EACH(from, &loop->predecessors) {
            BodyBlock *before = &body->blocks.items[*from];
            if (before->loop == NO_INDEX)
                block_insert(before, before->nodes.count - 1,
                             body_node(body, NODE_LINE_UP, VEC_LAST(&before->nodes).insn, 0, 0));
        }
    }
}
