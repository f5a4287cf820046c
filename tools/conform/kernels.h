/* The PTX modules that the tester runs. Each has one kernel, test(in, out). The caller frees the text. */
#pragma once

#include "tools/conform/operands.h"

enum { BLOCK_THREADS = 256, SWEEP_THREADS = 1 << 16 };

/* For SAMPLES threads. `in` is an Operands, and `out` gets SAMPLES results of 64 bits for each case. */
char *batch_kernel(const Batch *batch);

/* For SWEEP_THREADS threads, which try every value of a lone source, or of its upper word if it has two. Each
 * writes a hash of its results. */
char *sweep_kernel(const Batch *batch, const Case *swept);
