/* Every arithmetic instruction that gpusim supports, and how it runs. */
#pragma once

#include "frontend/ptx/arithmetic/form.h"
#include "frontend/ptx/lower.h"

/* An instruction with its operands resolved. */
typedef struct {
    Form form;
    Operand dst, second_dst; /* the second is the q of p|q */
    Operand src[MAX_SIGNATURE - 1];
} Operation;

/* Lowers an instruction to simpler ones. */
typedef void Recipe(Lowering *lw, const Operation *op);

typedef struct {
    const char *spellings;
    LaneFn lane;
    Recipe *recipe;
    Unit unit;
    u32 flags; /* those of alu_rows.h */
} Row;

/* The first ALU_COUNT are the rows of alu_rows.h, and have neither `lane` nor `recipe`. */
extern const Row ROWS[];
extern const u32 ROW_COUNT;

typedef struct {
    Pattern pattern;
    const Row *row;
} RowPattern;

/* The first row that serves the form, so the fastest; or NULL. */
const RowPattern *find_row(Form form, bool recipes_only);
