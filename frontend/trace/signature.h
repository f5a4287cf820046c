/* What is known of a kernel's parameters: their types from a C++ symbol, and their names too where the trace has them
 * from the source. */
#pragma once

#include "frontend/trace/element.h"
#include "sim/program.h"

typedef struct {
    const char *name; /* "arg0", "arg1" and so on where it is not known */
    bool is_pointer;
    const Element *element; /* its own type, or the one it points to; NULL for any other, or an unknown one */
} Parameter;

/* One Parameter for each of the kernel's `count`. `known` is the kernel's entry in a trace's "kernels", or NULL. */
Parameter *signature_read(Arena *arena, const char *symbol, const Variable *params, u32 count, const json_t *known);

/* Reads a C++ type such as "float const*", "const int *__restrict" or "double[4][4]". Leaves the name NULL. */
Parameter signature_read_type(const char *type, size_t length);
