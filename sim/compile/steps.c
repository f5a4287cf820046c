/* An observer pays only for the operations that it asks to see. */
#include "sim/compile/body.h"
#include "sim/observer.h"

void add_steps(Body *body, const Observer *observer) {
    FOR_EACH(block, &body->blocks) {
        Nodes nodes = {0};
        FOR_EACH(node, &block->nodes) {
            StepInterest interest = STEP_NEVER;
            if (node->kind != NODE_ENTER && node->kind != NODE_FORGET && node->kind != NODE_REGROUP &&
                !in_prologue(body, node))
                interest = observer->wants_step(observer->self, node->kind, node->insn, node->tally != NO_INDEX);
            if (interest != STEP_NEVER)
                VEC_PUSH(&nodes,
                         body_node(body, interest == STEP_ALWAYS ? NODE_STEP : NODE_WATCHED_STEP, node->insn, 0, 0));
            VEC_PUSH(&nodes, *node);
        }
        block_replace_nodes(block, nodes);
    }
}
