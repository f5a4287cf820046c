/* What turns one PTX instruction into Insns.
 *
 * Errors stick: the first refusal is kept, and from then on these calls do nothing and return harmless values. So
 * a lowering reads straight through, and checks only where going on would index something with a bad value. */
#pragma once

#include "frontend/ptx/instruction.h"
#include "sim/base/error.h"

typedef struct Lowering Lowering;

/* `at` points into the module's text, and gives the error its line, column and caret. */
void refuse(Lowering *lw, GsStatus status, const char *at, const char *format, ...) PRINTF_LIKE(4);
/* "unsupported instruction 'SPELLING'" */
void refuse_instruction(Lowering *lw);
bool refused(const Lowering *lw);

/* Modifiers are taken one by one, in any order. One that is left at the end is refused by name. */
bool take_modifier(Lowering *lw, const char *name);
/* Takes the first modifier that is among the space-separated `names`, and returns its place there; or -1. */
int take_one_of(Lowering *lw, const char *names);
/* Takes the first modifier that names a type; or returns TYPE_NONE. */
PtxType take_type(Lowering *lw);
/* For an instruction that was recognised by its whole spelling. */
void take_all_modifiers(Lowering *lw);

/* Refuses the instruction unless it has `count` operands. */
bool expect_operands(Lowering *lw, u32 count);

/* A scalar operand's value as `type`, in that type's class: a register, a literal, a special register, a symbol's
 * address or !p. Where PTX allows a register to be wider than the type (ld, st, cvt), its low bits are used.
 * An operand with a selector or a minus sign is refused: pass a copy that has them cleared. */
Operand source(Lowering *lw, const PtxOperand *operand, PtxType type);

/* Where to write a result of `type`; OPERAND_NONE for a sink. For a wider register it is a temporary, which is
 * extended into the register when the instruction ends. It may be a source too, so write it last. It may be the
 * guard: later Insns then use a copy. */
Operand destination(Lowering *lw, const PtxOperand *operand, PtxType type);

/* A fresh register that means nothing after this instruction. */
Operand temporary(Lowering *lw, RegClass reg_class);

/* The function's carry flag: a REG_32 that holds 0 or 1. */
Operand carry_register(Lowering *lw);

static inline Operand immediate(RegClass reg_class, u64 bits) {
    return (Operand){OPERAND_IMMEDIATE, reg_class, reg_class == REG_32 ? (u32)bits : bits};
}

/* Appends `insn` with copies of its operands, and fills in its guard, weight and place. Arithmetic that writes only
 * temporaries gets no guard. The result is valid until the next Insn is emitted. */
Insn *emit(Lowering *lw, Insn insn);

/* These return `dst`. emit_alu takes the unit and the number of sources from the row. */
Operand emit_alu_sources(Lowering *lw, AluOp op, Operand dst, const Operand src[3]);
#define emit_alu(lw, op, dst, ...) emit_alu_sources((lw), (op), (dst), (const Operand[3]){__VA_ARGS__})
Operand emit_move(Lowering *lw, Operand dst, Operand src);

/* emit_alu into a temporary of the row's result class. */
Operand compute_sources(Lowering *lw, AluOp op, const Operand src[3]);
#define compute(lw, op, ...) compute_sources((lw), (op), (const Operand[3]){__VA_ARGS__})

/* Tells fuse_multiply_adds that the Insn emitted last was written with no rounding modifier. */
void mark_contractible(Lowering *lw);
