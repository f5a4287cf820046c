/* Where a module's global and constant variables lie in device memory, and their initial values. */
#pragma once

#include "frontend/ptx/index.h"

typedef struct {
    const ModuleIndex *index;
    Device *device;         /* NULL until loaded */
    PtxVariable *variables; /* one for each of the index's */
    Map inner;              /* where a variable is declared in a function's body -> its address */
    VEC(u64) allocated;
} ModuleVariables;

void variables_create(ModuleVariables *variables, ModuleIndex *index);
GsStatus variables_load(ModuleVariables *variables, Device *device, GsError *err);
void variables_free(ModuleVariables *variables);

/* The address of a global or constant variable or of a function, which is mentioned `at`. A variable declared in
 * a function's body is allocated on first use. Errors go to the lexer. */
u64 module_address(ModuleVariables *variables, const Symbol *symbol, Lexer *lexer, const char *at);
