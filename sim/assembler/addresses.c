/* What can be proved about each address: which others lie a constant away, its alignment, and whether lanes share it.
 */
#include "sim/assembler/analysis.h"

enum { ALL_ZEROS = 32, MAX_PASSES = 8 };

typedef struct {
    Sum value;
    u32 place; /* where `value` holds, for a register that is written in several places */
    u32 def;
    u8 zeros; /* of everything that is written to it, as far as is known yet */
    bool varies;
} Register;

typedef struct {
    Analysis *analysis;
    Register *registers;
    u32 block, place; /* a place is a run of instructions under one condition */
    bool changed, trusts_loops;
} Finder;

static u64 mix(u64 a, u64 b) {
    u64 state = a * 0x9e3779b97f4a7c15U + b;
    return next_random(&state);
}

static u8 zeros_of(u64 bits) {
    return (u32)bits ? (u8)lowest_bit((u32)bits) : ALL_ZEROS;
}

static u8 alignment(Sum sum) {
    return MIN(sum.zeros, zeros_of((u64)sum.constant));
}

static Sum value_of(const Finder *finder, Operand operand) {
    if (operand.kind == OPERAND_IMMEDIATE)
        return (Sum){.constant = operand.reg_class == REG_64 ? (s64)operand.value : (s32)operand.value, ALL_ZEROS};
    if (operand.kind != OPERAND_REG)
        return (Sum){mix(operand.value, 0), .varies = operand.kind == OPERAND_SPECIAL && operand.value <= SPECIAL_WARP};
    const Register *reg = &finder->registers[operand.value];
    if (reg->place == finder->place || (reg->place && finder->analysis->registers[operand.value].definitions == 1))
        return reg->value;
    return (Sum){mix(mix(operand.value, reg->def), finder->block), 0, finder->trusts_loops ? reg->zeros : 0,
                 reg->varies || !finder->trusts_loops};
}

static Sum plus(Sum a, Sum b) {
    return (Sum){a.unknown + b.unknown, (s64)((u64)a.constant + (u64)b.constant), MIN(a.zeros, b.zeros),
                 a.varies || b.varies};
}

static Sum times(Sum a, u64 factor) {
    return (Sum){a.unknown * factor, (s64)((u64)a.constant * factor), MIN(a.zeros + zeros_of(factor), ALL_ZEROS),
                 a.varies};
}

static Sum opaque(u64 operation, Sum a, Sum b, u32 zeros) {
    u64 name = mix(mix(operation, mix(a.unknown, (u64)a.constant)), mix(b.unknown, (u64)b.constant));
    return (Sum){name, 0, (u8)MIN(zeros, ALL_ZEROS), a.varies || b.varies};
}

static Sum product(Sum a, Sum b) {
    if (!a.unknown || !b.unknown)
        return a.unknown ? times(a, (u64)b.constant) : times(b, (u64)a.constant);
    return opaque(ALU_mul_lo_b32, a, b, alignment(a) + alignment(b));
}

static Sum computed(AluOp alu, Sum a, Sum b, Sum c) {
    switch (alu) {
    case ALU_mov_b32:
    case ALU_mov_b64:
    case ALU_cvt_s64_s32:
    case ALU_cvt_u64_u32:
    case ALU_low_b32: return a;
    case ALU_add_b32:
    case ALU_add_b64: return plus(a, b);
    case ALU_sub_b32:
    case ALU_sub_b64: return plus(a, times(b, UINT64_MAX));
    case ALU_mul_lo_b32:
    case ALU_mul_lo_b64:
    case ALU_mul_wide_s32:
    case ALU_mul_wide_u32: return product(a, b);
    case ALU_mad_lo_b32: return plus(product(a, b), c);
    case ALU_shl_b32:
    case ALU_shl_b64: return b.unknown ? opaque(alu, a, b, alignment(a)) : times(a, (u64)1 << (b.constant & 63));
    case ALU_and_b32:
    case ALU_and_b64: return opaque(alu, a, b, MAX(alignment(a), alignment(b)));
    case ALU_or_b32:
    case ALU_or_b64:
        if (!b.unknown && (u64)b.constant >> alignment(a) == 0)
            return plus(a, b);
        /* fall through */
    case ALU_xor_b32:
    case ALU_selp_b32:
    case ALU_selp_b64: return opaque(alu, a, opaque(0, b, c, ALL_ZEROS), MIN(alignment(a), alignment(b)));
    default: return opaque(alu, a, opaque(0, b, c, 0), 0);
    }
}

static Sum result_of(const Finder *finder, const Insn *insn) {
    Sum sources[3] = {0};
    for (u32 i = 0; i < MIN(insn->src_count, COUNT_OF(sources)); i++)
        sources[i] = value_of(finder, insn->src[i]);
    if (insn->opcode == OP_ALU && insn->guard.kind == OPERAND_NONE)
        return computed(insn->alu, sources[0], sources[1], sources[2]);
    bool fixed = insn->opcode == OP_LOAD && !sources[0].varies && insn->access.order == ORDER_WEAK &&
                 insn->access.space != SPACE_LOCAL && insn->access.space != SPACE_GENERIC;
    return (Sum){mix((u64)(insn - finder->analysis->function->insns), 1), .varies = !fixed};
}

static void define(Finder *finder, Operand result, Sum value, u32 index) {
    if (result.kind != OPERAND_REG)
        return;
    Register *reg = &finder->registers[result.value];
    bool known_early = reg->place || finder->analysis->registers[result.value].definitions > 1;
    finder->changed |= known_early && (alignment(value) < reg->zeros || value.varies > reg->varies);
    *reg = (Register){value, finder->place, index, MIN(reg->zeros, alignment(value)), reg->varies || value.varies};
}

static void visit_all(Finder *finder) {
    Analysis *analysis = finder->analysis;
    finder->changed = false;
    for (u32 i = 0; i < analysis->function->insn_count; i++) {
        const Insn *insn = &analysis->function->insns[i];
        finder->block = analysis->starts_block[i] || !i ? i : finder->block;
        finder->place += !i || analysis->starts_block[i] || analysis->condition[i] != analysis->condition[i - 1];
        if (insn_is_access(insn))
            analysis->addresses[i] =
                plus(value_of(finder, insn->src[0]), (Sum){.constant = insn->access.offset, ALL_ZEROS});
        if (insn->opcode == OP_BRANCH)
            analysis->addresses[i] = value_of(finder, insn->guard);
        Sum value = insn->dst_count ? result_of(finder, insn) : (Sum){0};
        for (u32 k = 0; k < insn->dst_count; k++, value.unknown = mix(value.unknown, k))
            define(finder, insn->dst[k], value, i);
    }
}

/* It first assumes the best of what comes round a loop, and repeats until that holds or gives the assumption up. */
void find_addresses(Analysis *analysis) {
    const Function *function = analysis->function;
    analysis->addresses = ARENA_ARRAY(&analysis->scratch, Sum, function->insn_count);
    Finder finder = {analysis, ARENA_ARRAY(&analysis->scratch, Register, function->reg_count), .trusts_loops = true};
    for (u32 i = 0; i < function->reg_count; i++)
        finder.registers[i].zeros = ALL_ZEROS;
    for (u32 i = 0; i < function->param_count; i++)
        finder.registers[function->params[i].value] = (Register){.varies = true};
    for (u32 pass = 1; pass <= MAX_PASSES && (pass == 1 || finder.changed); pass++) {
        finder.trusts_loops = pass < MAX_PASSES;
        visit_all(&finder);
    }
}
