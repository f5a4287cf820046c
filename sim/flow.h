/* A function's control-flow graph, with its blocks in the order that a warp visits them. */
#pragma once

#include "sim/program.h"

typedef VEC(u32) Indices;

typedef struct {
    u32 first, end;     /* its instructions */
    Indices successors; /* a guarded branch has its target first; a switch has one for each table entry */
    Indices predecessors;
    u32 loop;     /* the header of the innermost loop around it, itself not counted, or NO_INDEX */
    u32 loop_end; /* for a loop's header, one past the loop's last block; else 0 */
} FlowBlock;

/* Only reachable blocks appear. The blocks of a loop are adjacent, header first, and every edge points forward
 * unless it returns to the header of a loop that it is in, or the graph is irreducible. */
typedef struct {
    FlowBlock *blocks;
    u32 count;
    bool irreducible; /* some loop has a second way in */
} Flow;

Flow flow_build(const Function *function);
void flow_free(Flow *flow);

/* Whether lanes that execute it go anywhere but to the next instruction. */
static inline bool insn_transfers_control(const Insn *insn) {
    return insn->opcode == OP_BRANCH || insn->opcode == OP_SWITCH || insn->opcode == OP_RETURN ||
           insn->opcode == OP_EXIT || insn->opcode == OP_TRAP;
}
