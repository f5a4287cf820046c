#include "frontend/ptx/arithmetic/machine_blocks.h"

#include "sim/isa/lane/lane.h"

/* Some arithmetic becomes a branch or a call in machine code, and so does a guard on a memory access. */
static bool ends_block(const Insn *insn, u32 index) {
    switch (insn->opcode) {
    case OP_NOP:
    case OP_WARP: return false;
    case OP_ALU:
        return insn->alu == ALU_div_f32 || insn->alu == ALU_rcp_f32 || insn->alu == ALU_sqrt_f32 ||
               insn->alu == ALU_div_f64 || insn->alu == ALU_rcp_f64 || insn->alu == ALU_sqrt_f64;
    case OP_LANE:
        return insn->lane.fn == float_div || insn->lane.fn == float_rcp || insn->lane.fn == float_sqrt ||
               insn->lane.fn == double_rsqrt || insn->lane.fn == integer_div || insn->lane.fn == integer_rem;
    case OP_BRANCH: return insn->target != index + 1;
    case OP_SWITCH:
    case OP_CALL:
    case OP_RETURN:
    case OP_EXIT:
    case OP_TRAP: return true;
    default: return is_guarded(insn);
    }
}

bool *find_machine_blocks(const Function *function) {
    bool *starts_block = NEW_ARRAY(bool, function->insn_count + 1);
    for (u32 i = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        if (!ends_block(insn, i))
            continue;
        starts_block[i + 1] = true;
        if (insn->opcode == OP_BRANCH)
            starts_block[insn->target] = true;
        for (u32 entry = 0; insn->opcode == OP_SWITCH && entry < insn->table.count; entry++)
            starts_block[insn->table.targets[entry]] = true;
    }
    return starts_block;
}
