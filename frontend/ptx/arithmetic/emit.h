/* Turns an Operation into Insns. */
#pragma once

#include "frontend/ptx/arithmetic/rows.h"

/* OP_NOPs that follow a contractible multiplication, where fusion may put copies of its factors. */
enum { SPARE_SLOTS = 2 };

void emit_by_row(Lowering *lw, const RowPattern *found, const Operation *op);

/* For a form that the table has. Returns op.dst. */
Operand emit_operation(Lowering *lw, Operation op);

/* emit_operation into a temporary. */
Operand evaluate_sources(Lowering *lw, Form form, const Operand src[MAX_LANE_SOURCES]);
#define evaluate(lw, form, ...) evaluate_sources((lw), (form), (const Operand[MAX_LANE_SOURCES]){__VA_ARGS__})
