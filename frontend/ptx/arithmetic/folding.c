/* ptxas works out an approximate instruction on a constant itself, rounding the exact value, which is not what the
 * special-function unit gives. This follows f32 constants through registers to do the same. */
#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/arithmetic/machine_blocks.h"
#include "sim/isa/math/special.h"

typedef struct {
    u32 writes;
    u32 known_from; /* one past the Insn that made it a constant; 0 while it is none */
    f32 value;
} Constant;

static bool is_approximation(const Insn *insn) {
    return insn->opcode == OP_ALU && insn->unit == UNIT_SPECIAL;
}

static bool folded(AluOp op, const f32 *src, f32 *out) {
    f64 a = src[0];
    switch (op) {
    case ALU_mov_b32: *out = src[0]; return true;
    case ALU_neg_f32:
    case ALU_neg_ftz: *out = -src[0]; break;
    case ALU_add_f32:
    case ALU_add_ftz: *out = src[0] + src[1]; break;
    case ALU_mul_f32:
    case ALU_mul_ftz: *out = src[0] * src[1]; break;
    case ALU_range_scale: *out = scale_for(src[0], src[1], src[2]); break;
    case ALU_rcp_sfu:
    case ALU_rcp_scaled: *out = (f32)(1 / a); break;
    case ALU_rsqrt_sfu:
    case ALU_rsqrt_scaled: *out = (f32)(1 / sqrt(a)); break;
    case ALU_sqrt_sfu:
    case ALU_sqrt_scaled: *out = (f32)sqrt(a); break;
    case ALU_ex2_sfu:
    case ALU_ex2_scaled: *out = (f32)exp2(a); break;
    case ALU_lg2_sfu:
    case ALU_lg2_scaled: *out = (f32)log2(a); break;
    case ALU_sin_sfu: *out = (f32)sin(a); break;
    case ALU_cos_sfu: *out = (f32)cos(a); break;
    default: return false;
    }
    /* Subnormals, where .ftz would matter, are left to the instruction itself. */
    return isnormal(*out) && fpclassify(src[0]) != FP_SUBNORMAL && fpclassify(src[1]) != FP_SUBNORMAL;
}

/* A register is constant everywhere if it is written once, and otherwise only within its block. */
static bool constant_sources(const Insn *insn, const Constant *constants, u32 block_start, f32 *out) {
    for (u32 i = 0; i < insn->src_count; i++) {
        Operand source = insn->src[i];
        const Constant *constant = source.kind == OPERAND_REG ? &constants[source.value] : NULL;
        if (constant ? constant->known_from <= (constant->writes == 1 ? 0 : block_start)
                     : source.kind != OPERAND_IMMEDIATE)
            return false;
        out[i] = constant ? constant->value : as_f32((u32)source.value);
    }
    return true;
}

static void fold(Insn *insn, u32 index, Constant *constants, u32 block_start, Arena *arena) {
    f32 src[3] = {0}, value = 0;
    bool known =
        insn->opcode == OP_ALU && constant_sources(insn, constants, block_start, src) && folded(insn->alu, src, &value);
    if (known && insn->alu != ALU_mov_b32) {
        Operand bits = immediate(REG_32, f32_bits(value));
        insn->alu = ALU_mov_b32;
        insn->src = arena_copy(arena, &bits, 1, sizeof bits);
        insn->src_count = 1;
    }
    for (u32 i = 0; i < insn->dst_count; i++) {
        if (insn->dst[i].kind != OPERAND_REG)
            continue;
        Constant *written = &constants[insn->dst[i].value];
        written->known_from = known && !is_guarded(insn) ? index + 1 : 0;
        written->value = value;
    }
}

static void count_writes(const Function *function, Constant *constants) {
    for (u32 i = 0; i < function->param_count; i++)
        constants[function->params[i].value].writes++;
    for (const Insn *insn = function->insns; insn < function->insns + function->insn_count; insn++)
        for (u32 i = 0; i < insn->dst_count; i++)
            if (insn->dst[i].kind == OPERAND_REG)
                constants[insn->dst[i].value].writes++;
}

void fold_approximations(Function *function, Arena *arena) {
    u32 first = 0;
    while (first < function->insn_count && !is_approximation(&function->insns[first]))
        first++;
    if (first == function->insn_count)
        return;
    Constant *constants = NEW_ARRAY(Constant, function->reg_count + 1);
    bool *starts_block = find_machine_blocks(function);
    count_writes(function, constants);
    for (u32 i = 0, block_start = 0; i < function->insn_count; i++) {
        block_start = starts_block[i] ? i : block_start;
        fold(&function->insns[i], i, constants, block_start, arena);
    }
    free(starts_block);
    free(constants);
}
