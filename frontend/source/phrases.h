/* The conditions, loops and accesses of a file's device code, in its own words. */
#pragma once

#include "frontend/source/declarations.h"

#include <jansson.h>

/* A new list, as docs/trace-format.md describes under "phrases". Fails with GS_UNSUPPORTED without libclang. */
GsStatus phrases_read(const SourceText *file, json_t **out, GsError *err);
