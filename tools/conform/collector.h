/* What the makers of cases add them to. */
#pragma once

#include "frontend/map.h"
#include "tools/conform/cases.h"

typedef struct {
    const char *pattern;
    Batches batches;
    Map names;
    bool apart; /* each case gets a batch of its own */
} Collector;

/* Takes over `body`. The case is named by its spelling and variant, and a name that is already there is dropped. */
void add_case(Collector *collector, const char *spelling, const char *variant, FormSignature signature, char *body);

/* form_cases.c: every spelling of every row. */
void add_form_cases(Collector *collector);

/* sequence_cases.c: atomics, and what ptxas does across instructions. */
void add_sequence_cases(Collector *collector);
