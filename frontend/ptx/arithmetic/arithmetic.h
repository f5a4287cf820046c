/* Lowering of the instructions that compute each lane's result from that lane's operands alone. */
#pragma once

#include "frontend/ptx/lower.h"

/* Lowers an arithmetic, logic, comparison or conversion instruction, or a scalar mov of at most 64 bits (whose
 * source `source` resolves, whatever its kind). False, with nothing done, if the mnemonic is none of these. */
bool lower_arithmetic(Lowering *lw, const PtxInstruction *in);

/* Sets the `atomic`, `update` and `modifiers` of an access. `operation` is "add", "cas" and so
 * on, and `type` is that of one element: a vector's element type, or b64 for each half of a b128. False if PTX has
 * no such atomic. */
bool choose_atomic_update(Text operation, PtxType type, Access *access);

/* Replaces approximate instructions on constants by the exact values, as ptxas does. It comes before fusion. */
void fold_approximations(Function *function, Arena *arena);

/* Fuses multiplications with additions as ptxas does, in place: every Insn keeps its index. `contractible` has a
 * flag for each Insn, set by mark_contractible. New operands come from `arena`, and new registers from reg_count. */
void fuse_multiply_adds(Function *function, const bool *contractible, Arena *arena);
