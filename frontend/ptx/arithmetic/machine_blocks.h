/* The basic blocks that ptxas sees in a function. */
#pragma once

#include "sim/program.h"

static inline bool is_guarded(const Insn *insn) {
    return insn->guard.kind != OPERAND_NONE;
}

/* For each Insn, and for the function's end, whether a block starts there. The caller frees it. */
bool *find_machine_blocks(const Function *function);
