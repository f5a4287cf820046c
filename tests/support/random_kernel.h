/* Seeded kernels with arbitrary control flow, and an interpreter that runs one of their threads alone.
 *
 * Threads read a common input and write only their own words, so each result is known whatever the schedule. */
#pragma once

#include "sim/base/alloc.h"

enum { RANDOM_INPUT_WORDS = 4096, RANDOM_OUTPUT_WORDS = 16 /* for each thread */, RANDOM_MAX_THREADS = 128 };

/* What a kernel may use besides arithmetic, branches, calls and plain accesses. */
typedef enum { RANDOM_PLAIN, RANDOM_BARRIERS, RANDOM_WARP_SYNCS, RANDOM_POLLS, RANDOM_FLAVOURS } RandomFlavour;

typedef struct RandomKernel RandomKernel;

RandomKernel *random_kernel_create(u64 seed, RandomFlavour flavour);
void random_kernel_destroy(RandomKernel *kernel);

/* A module whose kernel takes the input and the zeroed output, in blocks of at most RANDOM_MAX_THREADS. */
const char *random_kernel_ptx(const RandomKernel *kernel);

/* Fills in one thread's output. */
void random_kernel_evaluate(const RandomKernel *kernel, u32 block, u32 thread, const u32 *input, u32 *output);
