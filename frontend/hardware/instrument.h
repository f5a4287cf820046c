/* Makes PTX count, on a real GPU, how often warps reach each conditional branch and split there. */
#pragma once

#include "sim/flow.h"

/* An array of u64 in the instrumented PTX: for each branch, the times reached and then the times split. */
#define BRANCH_COUNTS_SYMBOL "gpusim_branch_counts"

/* The PTX with a probe before each guarded `bra`, every line keeping its number. `lines` gets each probe's line. The
 * caller frees both. */
char *instrument_branches(const char *ptx, size_t length, Indices *lines);
