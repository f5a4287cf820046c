/* What opening a module learns: every declaration outside function bodies, linked across the sources. */
#pragma once

#include "frontend/ptx/syntax/declaration.h"

typedef struct SourceUnit {
    PtxSource source;
    Map symbols;
    Map files;    /* .file number -> path */
    Text strings; /* the .debug_str section */
    Map string_labels;
    bool debug; /* built with -G, so ptxas leaves its arithmetic as written */
} SourceUnit;

typedef VEC(Symbol *) Symbols;

typedef struct {
    Arena arena;
    SourceUnit *units;
    u32 unit_count;
    Map exported; /* the definitions that other sources see */
    /* Definitions only, without weak ones that lost. Symbol.index is the place here. */
    Symbols kernels, functions, variables;
    bool knows_taken_addresses;
} ModuleIndex;

/* The index must start as zeros, and be freed also when this fails. */
GsStatus index_sources(ModuleIndex *index, const PtxSource *sources, u32 count, GsError *err);
void index_free(ModuleIndex *index);

/* What a name means at the top level of `unit`: its definition if there is one, else its declaration, or NULL. */
Symbol *index_lookup(const ModuleIndex *index, const SourceUnit *unit, Text name);

/* Sets address_taken on the functions that any body or initialiser takes the address of. */
void index_find_taken_addresses(ModuleIndex *index);

/* The value of a pointer to a function. No memory lies there. */
u64 function_address(const Symbol *function);

/* A demangled copy of a symbol. */
const char *readable_name(Arena *arena, Text symbol);

static inline bool is_function(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_KERNEL;
}

static inline bool is_defined(const Symbol *symbol) {
    return is_function(symbol) ? symbol->definition.at != NULL : symbol->linkage != LINKAGE_EXTERN;
}
