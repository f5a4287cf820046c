/* Constant expressions, evaluated as they are parsed. */
#pragma once

#include "frontend/ptx/syntax/lexer.h"
#include "frontend/ptx/type.h"

typedef struct {
    PtxType type; /* s64, u64, f64, or f32 for a 0f literal */
    u64 bits;
} Constant;

Constant parse_constant(Lexer *lexer);
u64 parse_integer(Lexer *lexer);

/* The "+ 4" or "- 4" that may follow a name; 0 if there is none. */
u64 parse_offset(Lexer *lexer);

/* The constant's bits as a value of `type`. False if it can't be one, as 1.5 can't be an integer. */
bool constant_as(Constant constant, PtxType type, u64 *bits);
