/* Operands for a batch: edge values against each other, then seeded values that lie near trouble. */
#pragma once

#include "tools/conform/cases.h"

enum { SAMPLES = 2048 };

typedef struct {
    u64 sources[MAX_CASE_SOURCES][SAMPLES];
} Operands;

/* They depend only on the batch's types. Any change here calls for a new recording. */
void make_operands(const Batch *batch, Operands *out);
