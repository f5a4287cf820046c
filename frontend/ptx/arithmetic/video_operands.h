/* The operands of video instructions, which select parts of registers: a.b0, d.h1, -c. */
#pragma once

#include "frontend/ptx/arithmetic/rows.h"

/* Fills in the operands of `op`, whose form is set. The fourth source holds the selectors. */
void read_video_operands(Lowering *lw, const PtxInstruction *in, Operation *op);
