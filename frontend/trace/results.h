/* Holds the memory after a replayed launch against what was recorded, or what a typed trace expects. */
#pragma once

#include "frontend/session/session.h"
#include "frontend/trace/stage.h"

typedef struct {
    ResultVerdict verdict; /* the worst of any array */
    u64 bytes;             /* how many were compared */
    char *message;         /* about the first array with that verdict; NULL if identical. The caller frees it. */
    SourceLine place;      /* a line that wrote that array; `file` may be NULL */
} Results;

/* For the launch that `stage` holds, once it has run to its end. */
GsStatus results_check(Stage *stage, const json_t *entry, const LaunchResult *run, Results *out, GsError *err);
