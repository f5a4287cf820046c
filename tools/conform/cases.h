/* A few lines of PTX for every form of arithmetic, gathered into kernels. */
#pragma once

#include "frontend/ptx/arithmetic/form.h"

enum { MAX_CASE_SOURCES = MAX_SIGNATURE - 1 };

/* `body` computes the register d from the registers a, b, c, e and f. */
typedef struct {
    char *name, *body;
    PtxType result;
} Case;

/* Cases with the same types, which share one kernel and its operands. */
typedef struct {
    PtxType sources[MAX_CASE_SOURCES]; /* TYPE_NONE after the last */
    VEC(Case) cases;
    bool closed; /* to further cases */
} Batch;

typedef VEC(Batch) Batches;

/* The cases whose name matches a shell pattern. */
Batches batches_matching(const char *pattern);
void batches_free(Batches *batches);
