/* How many machine instructions each instruction takes: none where it folds into its user, many for a division. */
#include "sim/assembler/analysis.h"
#include "sim/isa/collective.h"
#include "sim/isa/lane/lane.h"
#include "sim/isa/tensor/fragment.h"

/* Read from the assembler's output for sm_90, along the usual path. */
// clang-format off
static const Expansion
    /*                 count  pipe       on it  depths  branches */
    NOTHING        = {  0, PIPE_FAST,     0,   0,  0,  false},
    SIMPLE         = {  1, PIPE_FAST,     1,   1,  0,  false},
    SPECIAL_READ   = {  1, PIPE_FAST,     1,   6,  0,  false},
    REJOINING      = {  3, PIPE_FAST,     3,   1,  0,  false},
    INTEGER        = {  1, PIPE_INT,      1,   1,  0,  false},
    INTEGER_PAIR   = {  2, PIPE_INT,      1,   1,  1,  false},
    WIDE_PRODUCT   = {  4, PIPE_FAST,     4,   3,  0,  false},
    DOUBLE         = {  1, PIPE_F64,      1,   1,  0,  false},
    SPECIAL        = {  1, PIPE_SPECIAL,  1,   1,  0,  false},
    SCALED_SPECIAL = {  4, PIPE_SPECIAL,  1,   1,  4,  false},
    MATCH          = {  1, PIPE_SPECIAL,  8,   8,  0,  false},
    INT_DIVISION   = { 22, PIPE_SPECIAL,  3,   3, 19,  false},
    WIDE_DIVISION  = { 70, PIPE_SPECIAL,  3,   3, 50,  true},
    F32_DIVISION   = { 10, PIPE_SPECIAL,  2,   1, 10,  true},
    F32_ROOT       = { 10, PIPE_SPECIAL,  1,   1, 10,  true},
    F64_DIVISION   = { 17, PIPE_F64,     12,   8, 15,  true},
    F64_ROOT       = { 19, PIPE_F64,     14,   8,  7,  true};

/* Rows that differ from others of their unit. */
static const Expansion *const ROWS[ALU_COUNT] = {
    [ALU_mov_pred] = &NOTHING, [ALU_not_pred] = &NOTHING, [ALU_and_pred] = &NOTHING, [ALU_or_pred] = &NOTHING,
    [ALU_mov_b32] = &NOTHING, [ALU_mov_b64] = &NOTHING, [ALU_low_b32] = &NOTHING, [ALU_high_b32] = &NOTHING,
    [ALU_pack_b64] = &NOTHING, [ALU_cvt_u64_u32] = &NOTHING, [ALU_neg_s32] = &NOTHING, [ALU_neg_f32] = &NOTHING,
    [ALU_abs_f32] = &NOTHING, [ALU_neg_f64] = &NOTHING, [ALU_abs_f64] = &NOTHING, [ALU_carry_b32] = &NOTHING,
    [ALU_add_b32] = &SIMPLE, [ALU_sub_b32] = &SIMPLE, [ALU_shl_b32] = &SIMPLE, [ALU_mul_lo_b32] = &SIMPLE,
    [ALU_mad_lo_b32] = &SIMPLE, [ALU_mul_wide_s32] = &SIMPLE, [ALU_mul_wide_u32] = &SIMPLE,
    [ALU_cvt_s64_s32] = &INTEGER, [ALU_cvt_f32_s32] = &INTEGER, [ALU_cvt_f32_u32] = &INTEGER,
    [ALU_min_f32] = &INTEGER, [ALU_max_f32] = &INTEGER,
    [ALU_mul_lo_b64] = &WIDE_PRODUCT, [ALU_mul_hi_s64] = &WIDE_PRODUCT, [ALU_mul_hi_u64] = &WIDE_PRODUCT,
    [ALU_popc_b32] = &SPECIAL, [ALU_clz_b32] = &SPECIAL, [ALU_brev_b32] = &SPECIAL,
    [ALU_cvt_f32_s64] = &SPECIAL, [ALU_cvt_f32_u64] = &SPECIAL, [ALU_cvt_f64_s32] = &SPECIAL,
    [ALU_cvt_f64_u32] = &SPECIAL, [ALU_cvt_f64_s64] = &SPECIAL, [ALU_cvt_f64_u64] = &SPECIAL,
    [ALU_cvt_s32_f32] = &SPECIAL, [ALU_rni_s32_f32] = &SPECIAL, [ALU_cvt_u32_f32] = &SPECIAL,
    [ALU_cvt_s32_f64] = &SPECIAL, [ALU_rni_s32_f64] = &SPECIAL, [ALU_cvt_f64_f32] = &SPECIAL,
    [ALU_cvt_f32_f64] = &SPECIAL, [ALU_nearest_f32] = &SPECIAL, [ALU_trunc_f32] = &SPECIAL,
    [ALU_floor_f32] = &SPECIAL, [ALU_ceil_f32] = &SPECIAL,
    [ALU_rcp_scaled] = &SCALED_SPECIAL, [ALU_rsqrt_scaled] = &SCALED_SPECIAL, [ALU_sqrt_scaled] = &SCALED_SPECIAL,
    [ALU_ex2_scaled] = &SCALED_SPECIAL, [ALU_lg2_scaled] = &SCALED_SPECIAL,
    [ALU_div_s32] = &INT_DIVISION, [ALU_div_u32] = &INT_DIVISION, [ALU_rem_s32] = &INT_DIVISION,
    [ALU_rem_u32] = &INT_DIVISION,
    [ALU_div_f32] = &F32_DIVISION, [ALU_rcp_f32] = &F32_ROOT, [ALU_sqrt_f32] = &F32_ROOT,
    [ALU_div_f64] = &F64_DIVISION, [ALU_rcp_f64] = &F64_DIVISION, [ALU_sqrt_f64] = &F64_ROOT,
};
// clang-format on

enum { TENSOR_RESULTS = 4 }; /* registers that one tensor instruction writes */

static bool is_wide(const Insn *insn) {
    return (insn->dst_count && insn->dst[0].reg_class == REG_64) ||
           (insn->src_count && insn->src[0].reg_class == REG_64);
}

static Expansion by_unit(const Insn *insn) {
    u8 products = (u8)((insn->dst_count + TENSOR_RESULTS - 1) / TENSOR_RESULTS);
    switch (insn->unit) {
    case UNIT_INT: return is_wide(insn) ? INTEGER_PAIR : INTEGER;
    case UNIT_F64: return DOUBLE;
    case UNIT_SPECIAL: return SPECIAL;
    case UNIT_TENSOR: return (Expansion){products, PIPE_TENSOR, products, .pipe_depth = 1};
    default: return SIMPLE;
    }
}

static Expansion of_lane_function(const Insn *insn) {
    LaneFn fn = insn->lane.fn;
    if (fn == integer_div || fn == integer_rem)
        return WIDE_DIVISION;
    if (fn == float_div || fn == float_rcp || fn == float_sqrt || fn == double_rsqrt)
        return is_wide(insn) ? F64_DIVISION : F32_DIVISION;
    return by_unit(insn);
}

/* Whether the instruction has taken in the one that computes a source. */
static bool absorbs_source(const Analysis *analysis, const Insn *insn, AluOp first, AluOp last) {
    for (u32 i = 0; i < insn->src_count; i++) {
        const RegisterUse *use = insn->src[i].kind == OPERAND_REG ? &analysis->registers[insn->src[i].value] : NULL;
        const Insn *def = use && use->definitions == 1 ? &analysis->function->insns[use->def] : NULL;
        if (def && def < insn && def->opcode == OP_ALU && def->alu >= first && def->alu <= last &&
            !analysis->machine[use->def].code.count)
            return true;
    }
    return false;
}

/* Addresses take an offset, sums a product or a third term, and logic a third operand. */
static bool folds_into_user(const Analysis *analysis, const Insn *insn) {
    const RegisterUse *result = &analysis->registers[insn->dst[0].value];
    bool by_constant = insn->src_count == 2 && insn->src[1].kind == OPERAND_IMMEDIATE;
    if (result->definitions != 1)
        return false;
    switch (insn->alu) {
    case ALU_add_b64: return by_constant && result->use_kinds == USE_ADDRESS;
    case ALU_add_b32:
        return (by_constant && result->use_kinds == USE_ADDRESS) ||
               (result->use_kinds == USE_SUM && result->uses == 1 &&
                !absorbs_source(analysis, insn, ALU_add_b32, ALU_shl_b32));
    case ALU_shl_b32:
    case ALU_shl_b64: return by_constant && result->use_kinds == USE_SUM;
    case ALU_mul_lo_b32:
    case ALU_mul_wide_s32:
    case ALU_mul_wide_u32: return result->use_kinds == USE_SUM;
    case ALU_not_b32: return result->use_kinds == USE_LOGIC;
    case ALU_and_b32:
    case ALU_or_b32:
    case ALU_xor_b32:
        return result->use_kinds == USE_LOGIC && result->uses == 1 &&
               !absorbs_source(analysis, insn, ALU_and_b32, ALU_xor_b32);
    default: return false;
    }
}

static Expansion of_row(const Analysis *analysis, const Insn *insn) {
    if (insn->alu == ALU_mov_b32 && insn->src[0].kind == OPERAND_SPECIAL)
        return SPECIAL_READ;
    if (folds_into_user(analysis, insn))
        return NOTHING;
    if (insn->alu == ALU_add_b64 && absorbs_source(analysis, insn, ALU_mul_wide_s32, ALU_mul_wide_u32))
        return SIMPLE;
    return ROWS[insn->alu] ? *ROWS[insn->alu] : by_unit(insn);
}

/* Two more instructions bring lanes together behind an `if`, unless they are about to end. */
static bool marks_rejoining(const Function *function, const Insn *branch) {
    const Insn *target = &function->insns[branch->target];
    return branch->guard.kind != OPERAND_NONE && target > branch && !insn_transfers_control(target);
}

static Expansion expand(const Analysis *analysis, const Insn *insn) {
    switch (insn->opcode) {
    case OP_NOP: return NOTHING;
    case OP_ALU: return of_row(analysis, insn);
    case OP_LANE: return of_lane_function(insn);
    case OP_WARP:
        if (insn->warp.fn == match_any || insn->warp.fn == match_all)
            return MATCH;
        return insn->warp.fn == rows_to_fragments || insn->warp.fn == fragments_to_rows ? NOTHING : by_unit(insn);
    case OP_LOAD: /* at a fixed address in constant memory, it is an operand */
        return insn->access.space == SPACE_CONSTANT && insn->src[0].kind == OPERAND_IMMEDIATE ? NOTHING : SIMPLE;
    case OP_BRANCH: return marks_rejoining(analysis->function, insn) ? REJOINING : SIMPLE;
    default: return SIMPLE;
    }
}

void select_instructions(Analysis *analysis) {
    for (u32 i = 0; i < analysis->function->insn_count; i++)
        analysis->machine[i].code = analysis->dead[i] ? NOTHING : expand(analysis, &analysis->function->insns[i]);
}
