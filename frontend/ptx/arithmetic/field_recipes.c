/* Bit fields, as shifts and masks. Shifts give zero for a count past the width, which takes care of the edges. */
#include "frontend/ptx/arithmetic/emit.h"
#include "frontend/ptx/arithmetic/recipes.h"
#include "sim/isa/lane/element.h"

typedef struct {
    RegClass reg_class;
    AluOp shl, shr, shr_signed, bit_and, bit_or, bit_xor, sub;
} Width;

static const Width *width_of(const Operation *op) {
    static const Width SINGLE = {REG_32,      ALU_shl_b32, ALU_shr_u32, ALU_shr_s32,
                                 ALU_and_b32, ALU_or_b32,  ALU_xor_b32, ALU_sub_b32};
    static const Width DOUBLE = {REG_64,      ALU_shl_b64, ALU_shr_u64, ALU_shr_s64,
                                 ALU_and_b64, ALU_or_b64,  ALU_xor_b64, ALU_sub_b64};
    return type_bits(op->form.types[0]) == 64 ? &DOUBLE : &SINGLE;
}

/* A source that is a start or a length. Only the 32-bit bfe and bfi ignore its upper bytes. */
static Operand measure(Lowering *lw, const Operation *op, u32 source) {
    Operand value = op->src[source];
    if (op->form.words & WORD(clamp) || width_of(op)->reg_class == REG_64)
        return value;
    u32 kept = op->form.words & WORD(wrap) ? 31 : 0xff;
    return value.kind == OPERAND_IMMEDIATE ? immediate(REG_32, value.value & kept)
                                           : compute(lw, ALU_and_b32, value, immediate(REG_32, kept));
}

static Operand low_bits(Lowering *lw, const Width *width, Operand length) {
    if (length.kind == OPERAND_IMMEDIATE)
        return immediate(width->reg_class, low_mask((u32)length.value));
    Operand one = immediate(width->reg_class, 1);
    return compute(lw, width->sub, compute(lw, width->shl, one, length), one);
}

static bool is_signed(const Operation *op) {
    return type_kind(op->form.types[0]) == KIND_SIGNED;
}

static void extend_into_result(Lowering *lw, const Operation *op, Operand value, Operand length) {
    const Width *width = width_of(op);
    Operand mask = low_bits(lw, width, length);
    if (!is_signed(op)) {
        emit_alu(lw, width->bit_and, op->dst, value, mask);
        return;
    }
    Operand sign = compute(lw, width->bit_xor, mask, compute(lw, width->shr, mask, immediate(REG_32, 1)));
    emit_alu(lw, width->sub, op->dst, compute(lw, width->bit_xor, compute(lw, width->bit_and, value, mask), sign),
             sign);
}

void extract_field(Lowering *lw, const Operation *op) {
    const Width *width = width_of(op);
    Operand shifted = compute(lw, is_signed(op) ? width->shr_signed : width->shr, op->src[0], measure(lw, op, 1));
    extend_into_result(lw, op, shifted, measure(lw, op, 2));
}

void extend_field(Lowering *lw, const Operation *op) {
    extend_into_result(lw, op, op->src[0], measure(lw, op, 1));
}

void insert_field(Lowering *lw, const Operation *op) {
    const Width *width = width_of(op);
    Operand start = measure(lw, op, 2), base = op->src[1];
    Operand field = compute(lw, width->shl, low_bits(lw, width, measure(lw, op, 3)), start);
    Operand rest = compute(lw, width->bit_xor, field, immediate(width->reg_class, UINT64_MAX));
    Operand inserted = compute(lw, width->bit_and, compute(lw, width->shl, op->src[0], start), field);
    emit_alu(lw, width->bit_or, op->dst, inserted, compute(lw, width->bit_and, base, rest));
}

void make_mask(Lowering *lw, const Operation *op) {
    Operand start = measure(lw, op, 0);
    emit_alu(lw, ALU_shl_b32, op->dst, low_bits(lw, width_of(op), measure(lw, op, 1)), start);
}
