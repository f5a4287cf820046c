/* Builds the Program of one kernel, with every function that it can reach. */
#pragma once

#include "frontend/ptx/variables.h"

GsStatus decode_kernel(ModuleIndex *index, ModuleVariables *variables, Symbol *kernel, Program **out, bool *uses_heap,
                       GsError *err);
void program_free(Program *program);
