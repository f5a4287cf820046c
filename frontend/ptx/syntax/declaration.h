/* Declarations of registers, variables and functions, wherever they stand. */
#pragma once

#include "frontend/ptx/ptx_limits.h"
#include "frontend/ptx/syntax/expression.h"

/* The state spaces come first, in the order of STATE_SPACES. */
typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_GLOBAL,
    SYMBOL_CONSTANT,
    SYMBOL_SHARED,
    SYMBOL_LOCAL,
    SYMBOL_PARAM,
    SYMBOL_FUNCTION,
    SYMBOL_KERNEL,
    SYMBOL_LABEL,
    SYMBOL_BRANCH_TARGETS,
    SYMBOL_PROTOTYPE,
} SymbolKind;

#define STATE_SPACES "reg global const shared local param"

typedef enum { LINKAGE_INTERNAL, LINKAGE_EXTERN, LINKAGE_VISIBLE, LINKAGE_WEAK, LINKAGE_COMMON } Linkage;

typedef struct {
    struct Symbol *items;
    u32 count;
} Parameters;

typedef struct {
    Parameters results, params;
    u32 max_threads;
    Dim3 required_block;
    const char *cluster_directive; /* the one that asks for clusters of several blocks, or NULL */
} Signature;

typedef struct Symbol {
    Text name;
    SymbolKind kind;
    Linkage linkage;
    PtxType type;
    u8 vector; /* elements of `type` in one value: 1, 2, 4 or 8 */
    u8 dimension_count;
    bool unsized, managed;
    bool is_range;      /* %r<100> */
    bool address_taken; /* of a function, or of a function's parameter */
    bool has_stack;     /* a function that is known to use alloca */
    bool in_registers;  /* a .param variable that is held in registers, from `index` on */
    u32 count;          /* of a range's registers, or of a list's targets */
    u32 alignment;
    u32 index; /* its first register; its place among the module's variables or functions; a label's Insn */
    u64 size;
    u64 offset; /* in local or parameter space */
    u64 *dimensions;
    Place definition; /* of its body or initialiser; `at` is NULL if it has none */
    struct SourceUnit *unit;
    union {
        const Signature *signature;
        u32 *targets;
    };
} Symbol;

Linkage parse_linkage(Lexer *lexer);

/* What the names of one declaration share: ".global .align 8 .v2 .f32". False if no state space comes next. */
bool parse_specifiers(Lexer *lexer, Symbol *symbol);

/* Completes a copy of the specifiers with one name, its dimensions and its initialiser's place. */
void parse_declarator(Lexer *lexer, Arena *arena, Symbol *symbol);

/* What follows .entry, .func or .callprototype, up to the body or semicolon. The symbol's kind must be set. */
void parse_function_header(Lexer *lexer, Arena *arena, Symbol *symbol);

/* What follows .pragma. Returns whether it forbids unrolling. */
bool parse_pragma(Lexer *lexer);
