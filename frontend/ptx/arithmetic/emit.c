#include "frontend/ptx/arithmetic/emit.h"

#include "sim/isa/lane/element.h"

#include <assert.h>

/* An 8- or 16-bit integer as the 32-bit one of the same value. */
static Operand widened(Lowering *lw, Operand value, PtxType type) {
    bool is_signed = type_kind(type) == KIND_SIGNED;
    if (value.kind == OPERAND_IMMEDIATE)
        return immediate(REG_32, (u64)extended(value.value, type_bits(type), is_signed));
    if (type_bits(type) == 8)
        return compute(lw, is_signed ? ALU_extend_s8 : ALU_extend_u8, value);
    return compute(lw, is_signed ? ALU_extend_s16 : ALU_extend_u16, value);
}

static Operand vector_source(Lowering *lw, const Row *row, Form form, Operand value, PtxType type) {
    bool narrow_integer = type_kind(type) != KIND_FLOAT && (type_bits(type) == 8 || type_bits(type) == 16);
    if (narrow_integer && (!(row->flags & ROW_NARROW) || form.words & WORD(wide)))
        return widened(lw, value, type);
    if (type == TYPE_f32 && form.words & WORD(ftz) && !(row->flags & ROW_FLUSHES))
        return compute(lw, ALU_flush_f32, value);
    return value;
}

/* Float arithmetic runs on the unit of its width. */
static Unit lane_unit(const Row *row, Form form) {
    u32 bits = LAYOUTS[format_of(form.types[0])].bits;
    return row->unit != UNIT_F32 ? row->unit : bits == 64 ? UNIT_F64 : bits == 16 ? UNIT_F16 : UNIT_F32;
}

static void allow_contraction(Lowering *lw, Form form) {
    bool multiplies = form.mnemonic == MNEMONIC_mul;
    if (type_kind(form.types[0]) != KIND_FLOAT || form.words & ~(WORD(ftz) | WORD(sat)) ||
        !(multiplies || form.mnemonic == MNEMONIC_add || form.mnemonic == MNEMONIC_sub))
        return;
    mark_contractible(lw);
    for (u32 i = 0; multiplies && i < SPARE_SLOTS; i++)
        emit(lw, (Insn){.opcode = OP_NOP});
}

void emit_by_row(Lowering *lw, const RowPattern *found, const Operation *op) {
    const Row *row = found->row;
    if (row->recipe) {
        row->recipe(lw, op);
        return;
    }
    FormSignature signature = form_signature(op->form);
    Operand dst = found->pattern.inverts ? temporary(lw, REG_PRED) : op->dst, src[MAX_LANE_SOURCES];
    Insn insn = {.dst_count = 1, .dst = &dst, .src = src};
    insn.src_count = video_elements(op->form.mnemonic) ? MAX_LANE_SOURCES : signature.count - 1;
    if (row->lane) {
        insn.opcode = OP_LANE;
        insn.unit = lane_unit(row, op->form);
        insn.lane.fn = row->lane;
        insn.lane.modifiers = form_modifiers(op->form);
        memcpy(src, op->src, sizeof src);
    } else {
        insn.opcode = OP_ALU;
        insn.unit = row->unit;
        insn.alu = (AluOp)(row - ROWS);
        for (u32 i = 0; i < insn.src_count; i++)
            src[i ^ found->pattern.swaps] = vector_source(lw, row, op->form, op->src[i], signature.types[1 + i]);
    }
    emit(lw, insn);
    allow_contraction(lw, op->form);
    if (found->pattern.inverts)
        emit_alu(lw, ALU_not_pred, op->dst, dst);
}

Operand emit_operation(Lowering *lw, Operation op) {
    const RowPattern *found = find_row(op.form, false);
    assert(found);
    emit_by_row(lw, found, &op);
    return op.dst;
}

Operand evaluate_sources(Lowering *lw, Form form, const Operand src[MAX_LANE_SOURCES]) {
    Operation op = {.form = form, .dst = temporary(lw, type_class(form_signature(form).types[0]))};
    memcpy(op.src, src, MAX_LANE_SOURCES * sizeof *src);
    return emit_operation(lw, op);
}
