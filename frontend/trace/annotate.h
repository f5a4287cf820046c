/* Stores in a trace what its source code knows: the text, its phrases, and the names and types of parameters and
 * variables. */
#pragma once

#include "sim/base/error.h"

/* The sources to copy into the trace, beside those that it has. */
typedef struct {
    bool named_by_ptx; /* wherever they lie: only for PTX that comes from the user's own program */
    char *const *files;
    u32 file_count;
} SourceChoice;

/* The copies are stored even if parsing them fails. */
GsStatus trace_annotate(const char *path, const SourceChoice *choice, GsError *err);
