/* Where this process's own code stands: cheap to capture, and turned into a source line only when one is needed. */
#pragma once

#include "sim/base/types.h"

enum { BACKTRACE_DEPTH = 24 };

typedef struct {
    void *returns[BACKTRACE_DEPTH]; /* innermost first */
    u32 count;
} Backtrace;

void backtrace_capture(Backtrace *trace);

/* From a signal handler: the stack that the signal interrupted at `instruction`. */
void backtrace_capture_interrupted(Backtrace *trace, uintptr_t instruction);

/* The innermost line that the user wrote: not in the module that holds this code, a system header or nvcc's launch
 * stubs. Returns its file, which the caller frees, or NULL without debugging information. One thread at a time. */
char *backtrace_user_line(const Backtrace *trace, u32 *line);
