/* Tiny random racy kernels, as data and as PTX, and their outcomes by brute force.
 * The enumerators share nothing with the explorer, and are written to be obviously right. */
#pragma once

#include "sim/explore/explore.h"

enum { LITMUS_THREADS = 4, LITMUS_STATEMENTS = 9, LITMUS_VARIABLES = 2 };

typedef enum { DO_LOAD, DO_AWAIT, DO_STORE, DO_ADD, DO_EXCHANGE, DO_COMPARE_AND_SWAP, DO_FENCE, DO_BARRIER } Doing;

/* How a store uses what an earlier statement of its thread has read. */
typedef enum { USES_NOTHING, USES_AS_ADDEND, USES_AS_GUARD } Use;

/* DO_AWAIT loads until it reads something other than 0. A guard must not be 0 either. */
typedef struct {
    u32 thread;
    Doing doing;
    u32 variable, constant;
    MemoryOrder order;
    Scope scope;
    Use use;
    u32 used;
    bool discards; /* what it reads */
} Statement;

typedef struct {
    Statement statements[LITMUS_STATEMENTS]; /* thread by thread */
    u32 count;
    u32 threads, threads_per_block;
    u32 spacing; /* 1 for lanes of a warp, 32 for warps */
    bool in_shared_memory;
} Litmus;

/* The variables, which start as 0, and then what each statement has read. */
typedef struct {
    u32 words[LITMUS_VARIABLES + LITMUS_STATEMENTS];
} LitmusOutcome;

typedef VEC(LitmusOutcome) LitmusOutcomes;

Litmus litmus_random(u64 seed);

/* For kernel_around. The kernel leaves its LitmusOutcome at `out`. The caller frees the text. */
char *litmus_body(const Litmus *litmus);

LitmusOutcomes litmus_outcomes(const Litmus *litmus, MemoryModel model);
bool litmus_has(const LitmusOutcomes *outcomes, const void *outcome);

static inline bool statement_reads(const Statement *statement) {
    return statement->doing != DO_STORE && statement->doing < DO_FENCE;
}

static inline bool statement_writes(const Statement *statement) {
    return statement->doing >= DO_STORE && statement->doing < DO_FENCE;
}
