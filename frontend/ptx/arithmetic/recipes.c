#include "frontend/ptx/arithmetic/recipes.h"

#include "frontend/ptx/arithmetic/emit.h"
#include "sim/isa/lane/real.h"
#include "sim/isa/math/float.h"

/* As on the hardware, a subtraction adds the complement, so its carry flag means "no borrow". */
void add_with_carry(Lowering *lw, const Operation *op) {
    Mnemonic mnemonic = op->form.mnemonic;
    RegClass width = type_class(op->form.types[0]);
    bool wide = width == REG_64, subtracts = mnemonic == MNEMONIC_sub || mnemonic == MNEMONIC_subc;
    AluOp add = wide ? ALU_add_b64 : ALU_add_b32;
    Operand a = op->src[0], b = subtracts ? compute(lw, wide ? ALU_not_b64 : ALU_not_b32, op->src[1]) : op->src[1];
    Operand carry = immediate(width, subtracts);
    if (mnemonic == MNEMONIC_addc || mnemonic == MNEMONIC_subc)
        carry = compute(lw, wide ? ALU_cvt_u64_u32 : ALU_mov_b32, carry_register(lw));
    if (op->form.words & WORD(cc))
        emit_alu(lw, wide ? ALU_carry_b64 : ALU_carry_b32, carry_register(lw), a, b, carry);
    emit_alu(lw, add, op->dst, compute(lw, add, a, b), carry);
}

void multiply_then_add(Lowering *lw, const Operation *op) {
    Form form = op->form;
    NameSet of_sum = form.words & (WORD(cc) | WORD(sat));
    Form multiply = {
        form.mnemonic == MNEMONIC_mad24 ? MNEMONIC_mul24 : MNEMONIC_mul, {form.types[0]}, form.words ^ of_sum};
    Form add = {form.mnemonic == MNEMONIC_madc ? MNEMONIC_addc : MNEMONIC_add, {form_signature(form).types[0]}, of_sum};
    emit_operation(lw, (Operation){add, op->dst, .src = {evaluate(lw, multiply, op->src[0], op->src[1]), op->src[2]}});
}

static Operand f32_immediate(f32 value) {
    return immediate(REG_32, f32_bits(value));
}

/* The multiplication may fuse with an addition, as it does under ptxas. */
void multiply_by_reciprocal(Lowering *lw, const Operation *op) {
    NameSet ftz = op->form.words & WORD(ftz);
    bool full = op->form.words & WORD(full);
    Form multiply = {MNEMONIC_mul, {TYPE_f32}, ftz};
    Operand a = op->src[0], b = op->src[1];
    if (full || !ftz) {
        Operand scale =
            compute(lw, ALU_range_scale, b, f32_immediate(ftz ? 1 : 0x1p24F), f32_immediate(full ? 0.25F : 1));
        a = compute(lw, ftz ? ALU_mul_ftz : ALU_mul_f32, a, scale);
        b = compute(lw, ALU_mul_f32, b, scale);
    }
    Operand reciprocal = evaluate(lw, ((Form){MNEMONIC_rcp, {TYPE_f32}, WORD(approx) | WORD(ftz)}), b);
    emit_operation(lw, (Operation){multiply, op->dst, .src = {a, reciprocal}});
}

/* Applies the form's .and, .or or .xor, if it has one, with the last source. */
static Operand combined(Lowering *lw, const Operation *op, Operand test) {
    NameSet words = op->form.words;
    if (!(words & BOOLEAN_WORDS))
        return test;
    AluOp logic = words & WORD(and) ? ALU_and_pred : words & WORD(or) ? ALU_or_pred : ALU_xor_pred;
    return compute(lw, logic, test, op->src[form_signature(op->form).count - 2]);
}

static void write_results(Lowering *lw, const Operation *op, Operand first, Operand second) {
    emit_move(lw, op->dst, first);
    if (op->second_dst.kind != OPERAND_NONE)
        emit_move(lw, op->second_dst, second);
}

/* Of the first `count` sources, as an exclusive or of products. The first is the table's highest index bit. */
static Operand from_table(Lowering *lw, u32 table, const Operand *src, u32 count) {
    if (count == 0)
        return immediate(REG_32, table ? UINT32_MAX : 0);
    u32 half = 1U << (count - 1), if_clear = table & ((1U << half) - 1), change = if_clear ^ table >> half;
    if (change == 0)
        return from_table(lw, if_clear, src + 1, count - 1);
    Operand flips = src[0];
    if (change != (1U << half) - 1)
        flips = compute(lw, ALU_and_b32, flips, from_table(lw, change, src + 1, count - 1));
    return if_clear ? compute(lw, ALU_xor_b32, flips, from_table(lw, if_clear, src + 1, count - 1)) : flips;
}

void apply_truth_table(Lowering *lw, const Operation *op) {
    if (op->src[3].kind != OPERAND_IMMEDIATE)
        refuse_instruction(lw);
    Operand bits = from_table(lw, op->src[3].value & 0xff, op->src, 3), test = {0};
    if (op->second_dst.kind != OPERAND_NONE)
        test = combined(lw, op, compute(lw, ALU_setp_ne_b32, bits, immediate(REG_32, 0)));
    write_results(lw, op, bits, test);
}

static Operand half_as_f32(Lowering *lw, Operand pair, u32 element, Format format, bool ftz) {
    Operand half = element ? compute(lw, ALU_shr_u32, pair, immediate(REG_32, 16)) : pair;
    if (ftz)
        half = evaluate(lw, ((Form){MNEMONIC_max, {TYPE_f16}, WORD(ftz)}), half, half);
    return compute(lw, format == FORMAT_f16 ? ALU_cvt_f32_f16 : ALU_cvt_f32_bf16, half);
}

/* The bare comparison of one element of the first two sources. */
static Operand compared(Lowering *lw, const Operation *op, PtxType type, u32 element) {
    Form test = {MNEMONIC_setp, {type}, op->form.words & ~BOOLEAN_WORDS};
    Format format = element_of(format_of(type));
    if (format != FORMAT_f16 && format != FORMAT_bf16)
        return evaluate(lw, test, op->src[0], op->src[1]);
    Operand a = half_as_f32(lw, op->src[0], element, format, test.words & WORD(ftz));
    Operand b = half_as_f32(lw, op->src[1], element, format, test.words & WORD(ftz));
    return evaluate(lw, ((Form){MNEMONIC_setp, {TYPE_f32}, test.words & ~WORD(ftz)}), a, b);
}

void set_predicates(Lowering *lw, const Operation *op) {
    PtxType type = op->form.types[0];
    Operand test = compared(lw, op, type, 0), second = {0};
    if (op->second_dst.kind != OPERAND_NONE)
        second =
            combined(lw, op, is_pair(format_of(type)) ? compared(lw, op, type, 1) : compute(lw, ALU_not_pred, test));
    write_results(lw, op, combined(lw, op, test), second);
}

void set_value(Lowering *lw, const Operation *op) {
    Format result = element_of(format_of(op->form.types[0]));
    Operand yes = immediate(REG_32, is_float(result) ? one_bits(result) : UINT32_MAX), no = immediate(REG_32, 0);
    PtxType type = op->form.types[1];
    Operand low = compute(lw, ALU_selp_b32, yes, no, combined(lw, op, compared(lw, op, type, 0)));
    if (!is_pair(format_of(type))) {
        emit_move(lw, op->dst, low);
        return;
    }
    Operand high = compute(lw, ALU_selp_b32, yes, no, combined(lw, op, compared(lw, op, type, 1)));
    emit_alu(lw, ALU_pack_b32, op->dst, low, high);
}

void select_by_sign(Lowering *lw, const Operation *op) {
    Form at_least = {MNEMONIC_setp, {op->form.types[1]}, op->form.words | WORD(ge)};
    Operand first = evaluate(lw, at_least, op->src[2], immediate(REG_32, 0));
    emit_alu(lw, type_class(op->form.types[0]) == REG_64 ? ALU_selp_b64 : ALU_selp_b32, op->dst, op->src[0], op->src[1],
             first);
}
