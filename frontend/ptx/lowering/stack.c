/* alloca, which draws on a fixed part of its function's frame. */
#include "frontend/ptx/lowering/instructions.h"

enum { STACK_ALIGNMENT = 16 };

void open_stack(Lowering *lw) {
    lw->stack_top = temporary(lw, REG_64);
    if (!lw->symbol->has_stack)
        return;
    u64 start = reserve_local(lw, ALLOCA_BYTES, STACK_ALIGNMENT, lw->symbol->name.start);
    lw->stack_end = start + ALLOCA_BYTES;
    emit_move(lw, lw->stack_top, add_offset(lw, special(SPECIAL_LOCAL_BASE, REG_64), start));
}

static PtxType take_stack_type(Lowering *lw) {
    lw->decoder->outdated |= !lw->symbol->has_stack;
    lw->symbol->has_stack = true;
    return require_type(lw, "u64 u32");
}

void lower_alloca(Lowering *lw, const PtxInstruction *in) {
    PtxType type = take_stack_type(lw);
    take_modifier(lw, "local");
    if (!expect_operands(lw, in->operand_count > 2 ? 3 : 2))
        return;
    u64 alignment = in->operand_count > 2 ? MAX(literal(lw, &in->operands[2], MAX_ALIGNMENT), 8) : 8;
    Operand size = convert_class(lw, source(lw, &in->operands[1], type), REG_64);
    Operand start = compute(lw, ALU_and_b64, add_offset(lw, lw->stack_top, alignment - 1), imm64(-alignment));
    Operand top = compute(lw, ALU_add_b64, start, size);
    Operand end = add_offset(lw, special(SPECIAL_LOCAL_BASE, REG_64), lw->stack_end);
    Operand wraps = compute(lw, ALU_setp_lt_u64, top, start);
    emit_fault_if(lw, compute(lw, ALU_or_pred, wraps, compute(lw, ALU_setp_lt_u64, end, top)), FAULT_ALLOCA_TOO_LARGE);
    emit_move(lw, lw->stack_top, top);
    emit_move(lw, destination(lw, &in->operands[0], type), convert_class(lw, start, type_class(type)));
}

void lower_stacksave(Lowering *lw, const PtxInstruction *in) {
    PtxType type = take_stack_type(lw);
    if (expect_operands(lw, 1))
        emit_move(lw, destination(lw, &in->operands[0], type), convert_class(lw, lw->stack_top, type_class(type)));
}

void lower_stackrestore(Lowering *lw, const PtxInstruction *in) {
    PtxType type = take_stack_type(lw);
    if (expect_operands(lw, 1))
        emit_move(lw, lw->stack_top, convert_class(lw, source(lw, &in->operands[0], type), REG_64));
}
