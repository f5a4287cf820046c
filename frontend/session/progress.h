/* A progress line on the terminal. It stands after the cursor, which stays put, so a program's output is unharmed. */
#pragma once

#include "sim/base/types.h"

/* `kernel` is a demangled name, and `share` runs from 0 to 1. */
void progress_show(const char *kernel, f64 share, f64 seconds);
void progress_erase(void);
