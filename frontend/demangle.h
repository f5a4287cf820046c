#pragma once

#include <stdbool.h>

#include <stddef.h>

/* "tiled(float const*, int)" for a C++ symbol, and a copy of any other name. The caller frees it. */
char *demangle(const char *symbol);

/* How much of a demangled name comes before its list of parameters. */
size_t name_length_without_parameters(const char *name);

/* Whether `name` is `demangled`, less any of its namespaces, template arguments and parameters. */
bool is_called(const char *demangled, const char *name);
