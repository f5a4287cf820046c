/* Who writes and reads each register, and which instructions nothing needs. */
#include "sim/assembler/analysis.h"

static u8 use_kind(const Insn *insn, u32 source) {
    if (insn_is_access(insn))
        return source == 0 ? USE_ADDRESS : USE_OTHER;
    switch (insn->opcode == OP_ALU ? insn->alu : ALU_COUNT) {
    case ALU_add_b32:
    case ALU_sub_b32:
    case ALU_add_b64: return USE_SUM;
    case ALU_and_b32:
    case ALU_or_b32:
    case ALU_xor_b32:
    case ALU_not_b32: return USE_LOGIC;
    default: return USE_OTHER;
    }
}

static void count_use(Analysis *analysis, Operand operand, u8 kind, s32 change) {
    if (operand.kind != OPERAND_REG)
        return;
    analysis->registers[operand.value].uses += (u32)change;
    analysis->registers[operand.value].use_kinds |= kind;
}

static void count_uses(Analysis *analysis, const Insn *insn, s32 change) {
    count_use(analysis, insn->guard, USE_OTHER, change);
    for (u32 i = 0; i < insn->src_count; i++)
        count_use(analysis, insn->src[i], use_kind(insn, i), change);
}

static bool is_needed(const Analysis *analysis, const Insn *insn) {
    for (u32 i = 0; i < insn->dst_count; i++)
        if (is_used(analysis, insn->dst[i]))
            return true;
    if (insn->opcode == OP_LOAD)
        return insn->access.order != ORDER_WEAK;
    return insn->opcode != OP_ALU && insn->opcode != OP_LANE;
}

static void count_definition(Analysis *analysis, Operand result, u32 index) {
    if (result.kind != OPERAND_REG)
        return;
    analysis->registers[result.value].definitions++;
    analysis->registers[result.value].def = index;
}

void find_uses(Analysis *analysis) {
    const Function *function = analysis->function;
    analysis->registers = ARENA_ARRAY(&analysis->scratch, RegisterUse, function->reg_count);
    analysis->dead = ARENA_ARRAY(&analysis->scratch, bool, function->insn_count);
    for (u32 i = 0; i < function->param_count; i++)
        count_definition(analysis, function->params[i], 0);
    for (u32 i = 0; i < function->result_count; i++)
        count_use(analysis, function->results[i], USE_OTHER, 1);
    for (u32 i = 0; i < function->insn_count; i++) {
        count_uses(analysis, &function->insns[i], 1);
        for (u32 k = 0; k < function->insns[i].dst_count; k++)
            count_definition(analysis, function->insns[i].dst[k], i);
    }
    for (u32 i = function->insn_count; i-- > 0;) {
        analysis->dead[i] = !is_needed(analysis, &function->insns[i]);
        if (analysis->dead[i])
            count_uses(analysis, &function->insns[i], -1);
    }
}
