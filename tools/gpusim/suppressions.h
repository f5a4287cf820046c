/* Files that list findings which the user knows of and accepts. */
#pragma once

#include "frontend/session/report.h"

typedef struct {
    char *kind;   /* or "*" */
    char *place;  /* a pattern for a file or a kernel */
    u32 line;     /* 0 for any */
    char *source; /* where the rule stands */
    bool used;
} Suppression;

typedef VEC(Suppression) Suppressions;

GsStatus suppressions_read(const char *path, Suppressions *suppressions, GsError *err);

/* Takes the findings that match out of the report, and notes how many there were and which rules matched none. */
void suppressions_apply(Suppressions *suppressions, Report *report);

void suppressions_free(Suppressions *suppressions);
