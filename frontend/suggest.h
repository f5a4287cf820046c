/* Finds the name that a mistyped word was meant to be. */
#pragma once

#include "sim/base/error.h"

/* Start with only `word` set, then offer each candidate. */
typedef struct {
    const char *word;
    const char *nearest; /* NULL while no candidate is close enough */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

/* The nearest of a NULL-terminated list, or NULL. */
const char *nearest_name(const char *word, const char *const *names);

/* Fails with "unknown WHAT 'WORD'", and "; did you mean 'NEAREST'?" unless `nearest` is NULL. */
GsStatus fail_unknown(GsError *err, const char *what, const char *word, const char *nearest);
