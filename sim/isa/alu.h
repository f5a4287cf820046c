/* Names for the rows of alu_rows.h. */
#pragma once

#include "sim/isa/alu_rows.h"

typedef enum {
#define X(id, ...) ALU_##id,
    ALU_ROWS(X, X, X)
#undef X
        ALU_COUNT
} AluOp;
