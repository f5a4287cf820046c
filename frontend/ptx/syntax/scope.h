/* The names declared inside one function, in nested blocks. */
#pragma once

#include "frontend/ptx/index.h"

typedef struct {
    const ModuleIndex *index;
    const SourceUnit *unit;
    Map names;
    VEC(u32) parents; /* scopes are numbered from 1, and 0 stands for the module */
    u32 current;
} Scopes;

void scope_open(Scopes *scopes);
void scope_close(Scopes *scopes);
void scopes_free(Scopes *scopes);

/* The symbol must outlive the scopes. A second one of the same name in one scope is an error. */
void scope_declare(Scopes *scopes, Lexer *lexer, Symbol *symbol);

/* What `name` means in `scope`, or NULL. For a register of a range, *member is its place there; otherwise 0. */
Symbol *scope_lookup(const Scopes *scopes, u32 scope, Text name, u32 *member);

/* Engine registers for one value of a register's type. */
static inline u32 registers_per_element(PtxType type) {
    return type == TYPE_b128 ? 2 : 1;
}
