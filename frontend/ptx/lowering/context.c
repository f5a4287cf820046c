/* Refusals, modifiers, and the emission of Insns. */
#include "frontend/ptx/lowering/context.h"

void refuse(Lowering *lw, GsStatus status, const char *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    lexer_fail_with(&lw->lexer, status, at ? at : lw->in->spelling.start, format, args);
    va_end(args);
}

void refuse_instruction(Lowering *lw) {
    refuse(lw, GS_UNSUPPORTED, lw->in->spelling.start, "unsupported instruction '%.*s'", TEXT_ARGS(lw->in->spelling));
}

bool refused(const Lowering *lw) {
    return lw->lexer.status != GS_OK;
}

static u32 modifiers_left(const Lowering *lw) {
    return ((1U << lw->in->modifier_count) - 1) & ~lw->taken_modifiers;
}

int take_one_of(Lowering *lw, const char *names) {
    FOR_EACH_BIT(i, modifiers_left(lw)) {
        int place = text_among(lw->in->modifiers[i], names);
        if (place >= 0) {
            lw->taken_modifiers |= 1U << i;
            return place;
        }
    }
    return -1;
}

bool take_modifier(Lowering *lw, const char *name) {
    return take_one_of(lw, name) >= 0;
}

PtxType take_type(Lowering *lw) {
    FOR_EACH_BIT(i, modifiers_left(lw)) {
        PtxType type = type_named(lw->in->modifiers[i].start, lw->in->modifiers[i].length);
        if (type != TYPE_NONE) {
            lw->taken_modifiers |= 1U << i;
            return type;
        }
    }
    return TYPE_NONE;
}

void take_all_modifiers(Lowering *lw) {
    lw->taken_modifiers = UINT32_MAX;
}

static void refuse_lacking(Lowering *lw, const char *names) {
    refuse(lw, GS_UNSUPPORTED, lw->in->spelling.start, "unsupported instruction '%.*s': it needs %s%s",
           TEXT_ARGS(lw->in->spelling), strchr(names, ' ') ? "one of: " : ".", names);
}

int require_one_of(Lowering *lw, const char *names) {
    int place = take_one_of(lw, names);
    if (place < 0)
        refuse_lacking(lw, names);
    return MAX(place, 0);
}

PtxType require_type(Lowering *lw, const char *names) {
    PtxType type = take_type(lw);
    if (text_among(text_of(type_name(type)), names) >= 0)
        return type;
    refuse_lacking(lw, names);
    return type_named(names, strcspn(names, " "));
}

bool expect_operands(Lowering *lw, u32 count) {
    if (lw->in->operand_count != count)
        refuse(lw, GS_BAD_INPUT, lw->in->spelling.start, "'%.*s' takes %u operand%s, not %u",
               TEXT_ARGS(lw->in->spelling), count, count == 1 ? "" : "s", lw->in->operand_count);
    return !refused(lw);
}

u32 reserve_registers(Lowering *lw, u64 count, const char *at) {
    u32 first = lw->function.reg_count;
    if (first + count > MAX_REGISTERS)
        refuse(lw, GS_BAD_INPUT, at, "a function has %d registers at most", MAX_REGISTERS);
    else
        lw->function.reg_count += (u32)count;
    return first;
}

Operand temporary(Lowering *lw, RegClass reg_class) {
    return (Operand){OPERAND_REG, reg_class, reserve_registers(lw, 1, lw->lexer.previous_end)};
}

Operand carry_register(Lowering *lw) {
    return lw->carry;
}

static bool writes_only_temporaries(const Lowering *lw, const Insn *insn) {
    bool is_arithmetic = insn->opcode == OP_ALU || insn->opcode == OP_LANE;
    return is_arithmetic && insn->dst[0].kind == OPERAND_REG && insn->dst[0].value >= lw->first_temporary;
}

static Operand *keep_operands(Lowering *lw, const Operand *operands, u32 count) {
    lw->decoder->operand_count += count;
    return count ? arena_copy(&lw->decoder->program->arena, operands, count, sizeof *operands) : NULL;
}

static bool has_modifier(const PtxInstruction *in, const char *names) {
    for (u32 i = 0; in && i < in->modifier_count; i++)
        if (text_among(in->modifiers[i], names) >= 0)
            return true;
    return false;
}

/* PTX leaves the last bits of these to the GPU. */
static bool is_approximate(const PtxInstruction *in, Unit unit) {
    return unit == UNIT_TENSOR ? !has_modifier(in, "s32") : has_modifier(in, "approx full");
}

Insn *emit(Lowering *lw, Insn insn) {
    Decoder *decoder = lw->decoder;
    if (++decoder->insn_count > MAX_PROGRAM_INSNS || decoder->operand_count > MAX_PROGRAM_OPERANDS)
        refuse(lw, GS_BAD_INPUT, lw->lexer.previous_end, "a kernel has %d operations and %d operands at most",
               MAX_PROGRAM_INSNS, MAX_PROGRAM_OPERANDS);
    if (lw->guard.predicate.kind != OPERAND_NONE && !writes_only_temporaries(lw, &insn)) {
        insn.guard = lw->guard.predicate;
        insn.guard_negated = lw->guard.negated;
    }
    insn.dst = keep_operands(lw, insn.dst, insn.dst_count);
    insn.src = keep_operands(lw, insn.src, insn.src_count);
    insn.weight = lw->in && lw->insns.count == lw->first_insn;
    insn.traits |= lw->keeps_loop ? TRAIT_KEEPS_LOOP : 0;
    insn.traits |= is_approximate(lw->in, insn.unit) ? TRAIT_APPROXIMATE : 0;
    lw->keeps_loop = false;
    insn.location = lw->location;
    insn.ptx_line = lw->ptx_line;
    insn.text = lw->in ? lw->statement : NULL;
    insn.line = lw->in ? line_of(&decoder->lines, lw->symbol->unit, lw->location, lw->ptx_line) : NO_INDEX;
    VEC_PUSH(&lw->insns, insn);
    VEC_PUSH(&lw->contractible, false);
    return &VEC_LAST(&lw->insns);
}

void mark_contractible(Lowering *lw) {
    if (lw->contractible.count)
        VEC_LAST(&lw->contractible) = true;
}

static const struct {
    Unit unit;
    u8 source_count;
    PtxType result;
} ROWS[ALU_COUNT] = {
#define X1(id, spelling, unit, flags, result, ...) {unit, 1, TYPE_##result},
#define X2(id, spelling, unit, flags, result, ...) {unit, 2, TYPE_##result},
#define X3(id, spelling, unit, flags, result, ...) {unit, 3, TYPE_##result},
    ALU_ROWS(X1, X2, X3)
#undef X1
#undef X2
#undef X3
};

Operand emit_alu_sources(Lowering *lw, AluOp op, Operand dst, const Operand src[3]) {
    Operand result = dst.kind == OPERAND_NONE ? temporary(lw, type_class(ROWS[op].result)) : dst;
    emit(lw, (Insn){.opcode = OP_ALU,
                    .unit = ROWS[op].unit,
                    .alu = op,
                    .dst = &result,
                    .dst_count = 1,
                    .src = (Operand *)src,
                    .src_count = ROWS[op].source_count});
    return result;
}

Operand compute_sources(Lowering *lw, AluOp op, const Operand src[3]) {
    return emit_alu_sources(lw, op, NO_OPERAND, src);
}

Operand emit_move(Lowering *lw, Operand dst, Operand src) {
    static const AluOp MOVES[] = {[REG_PRED] = ALU_mov_pred, [REG_32] = ALU_mov_b32, [REG_64] = ALU_mov_b64};
    return emit_alu(lw, MOVES[src.reg_class], dst, src);
}

Operand compute_lane(Lowering *lw, LaneFn fn, u32 modifiers, RegClass result, Operand *src, u32 src_count) {
    Operand dst = temporary(lw, result);
    emit(lw, (Insn){.opcode = OP_LANE,
                    .lane = {fn, modifiers},
                    .dst = &dst,
                    .dst_count = 1,
                    .src = src,
                    .src_count = src_count});
    return dst;
}

void emit_warp(Lowering *lw, WarpFn fn, u64 modifiers, Unit unit, u8 traits, Operand *dst, u32 dst_count, Operand *src,
               u32 src_count) {
    emit(lw, (Insn){.opcode = OP_WARP,
                    .warp = {fn, modifiers},
                    .unit = unit,
                    .traits = traits,
                    .dst = dst,
                    .dst_count = dst_count,
                    .src = src,
                    .src_count = src_count});
}

Guard narrow_guard(Lowering *lw, Operand condition) {
    Guard old = lw->guard;
    if (old.predicate.kind != OPERAND_NONE)
        condition = compute(lw, ALU_and_pred, condition,
                            old.negated ? compute(lw, ALU_not_pred, old.predicate) : old.predicate);
    lw->guard = (Guard){condition, false};
    return old;
}

void restore_guard(Lowering *lw, Guard guard) {
    lw->guard = guard;
}

void emit_fault_if(Lowering *lw, Operand condition, Fault fault) {
    Guard guard = narrow_guard(lw, condition);
    emit_warp(lw, raise_fault, fault, UNIT_CONTROL, TRAIT_EFFECT, NULL, 0, NULL, 0);
    restore_guard(lw, guard);
}

/* nvcc merges a function's local arrays into one, and finds each by adding its offset to %SP or %SPL. */
static VariableStart local_array_named(const PtxInstruction *in) {
    bool names_one = in->operand_count == 3 && in->operands[2].kind == PTX_INTEGER && text_is(in->mnemonic, "add") &&
                     (text_is(in->operands[1].text, "%SP") || text_is(in->operands[1].text, "%SPL"));
    return names_one ? (VariableStart){SPACE_LOCAL, (u32)in->operands[2].bits} : (VariableStart){0};
}

void begin_instruction(Lowering *lw, const PtxInstruction *in, const PtxOperand *guard) {
    lw->in = in;
    lw->names = local_array_named(in);
    lw->taken_modifiers = 0;
    lw->allows_wider_registers = false;
    lw->first_insn = lw->insns.count;
    lw->first_temporary = lw->function.reg_count;
    if (!guard)
        return;
    PtxOperand predicate = *guard;
    predicate.inverted = false;
    lw->guard = (Guard){source(lw, &predicate, TYPE_pred), guard->inverted};
}

static void widen(Lowering *lw, Widening widening) {
    bool is_signed = type_kind(widening.type) == KIND_SIGNED;
    Operand value = extend_low_bits(lw, widening.value, type_bits(widening.type), is_signed);
    AluOp op = widening.reg.reg_class == REG_32 ? ALU_mov_b32 : is_signed ? ALU_cvt_s64_s32 : ALU_cvt_u64_u32;
    emit_alu(lw, op, widening.reg, value);
}

void end_instruction(Lowering *lw) {
    FOR_EACH(widening, &lw->widenings)
        widen(lw, *widening);
    lw->widenings.count = 0;
    if (modifiers_left(lw)) {
        Text modifier = lw->in->modifiers[lowest_bit(modifiers_left(lw))];
        refuse(lw, GS_UNSUPPORTED, modifier.start - 1, "unsupported modifier '.%.*s' in '%.*s'", TEXT_ARGS(modifier),
               TEXT_ARGS(lw->in->spelling));
    }
    lw->guard = (Guard){0};
    if (lw->insns.count == lw->first_insn)
        emit(lw, (Insn){.opcode = OP_NOP});
    for (u32 i = lw->first_insn; i < lw->insns.count; i++)
        lw->insns.items[i].names = lw->names;
    lw->in = NULL;
}
