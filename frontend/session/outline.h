/* A kernel's control flow in terms of source lines: what reports need in order to draw it. */
#pragma once

#include "sim/device.h"

typedef struct {
    u32 line; /* index into Program.lines */
    u32 acts; /* a bit for each Opcode with which it accesses memory, calls or synchronises here */
} OutlineLine;

typedef struct {
    char *text;
    u32 line, ptx_line;
} OutlineInstruction;

/* A basic block. A function's blocks are adjacent, its entry first; an edge to the same or an earlier one loops. */
typedef struct {
    const char *entry_of; /* the function's name in its first block, else NULL */
    u32 function, first_insn;
    u32 test_line, test_ptx_line; /* of the conditional branch that ends it; test_line is NO_INDEX without one */
    bool leaves;                  /* lanes may return or exit here */
    bool irreducible;             /* some loop of its function has a second way in */
    VEC(u32) successors;
    VEC(OutlineLine) lines; /* ordered as they first occur */
    VEC(OutlineInstruction) instructions;
} OutlineBlock;

typedef VEC(OutlineBlock) Outline;

/* The result points into the program. */
Outline outline_build(const Program *program);
void outline_free(Outline *outline);

/* On one line, with single spaces. The caller frees it. */
char *instruction_text(const Insn *insn);
