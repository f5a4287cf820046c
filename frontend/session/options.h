/* What the user asked of a simulation. Plain data, which reaches simulated programs at the head of the journal. */
#pragma once

#include "sim/device.h"

#include <limits.h>

/* The analyses that a session applies to its launches. */
typedef enum { ANALYSIS_RUN } Analysis;

typedef struct {
    Analysis analysis;
    DeviceOptions device;
    bool gpu_chosen;            /* by the user; otherwise a trace's own GPU may replace device.gpu */
    bool shows_progress;        /* on standard error, which is a terminal */
    bool records_flow;          /* for graphs */
    u32 device_count;           /* how many GPUs a program sees */
    f64 timeout_seconds;        /* for each launch; 0 for no limit */
    char kernel_pattern[256];   /* empty for every kernel */
    char save_folder[PATH_MAX]; /* absolute; empty unless a trace is to be written */
    char journal[PATH_MAX];     /* set by journal_create */
} SessionOptions;

/* One H100, with no journal yet. */
SessionOptions session_default_options(void);

/* The options of the gpusim command that this process descends from. Fails if there is none. */
GsStatus session_inherited_options(SessionOptions *options, GsError *err);

/* Whether a --kernel pattern, which may use * ? and [], is a kernel's symbol or occurs in its demangled name
 * before the parameters. An empty pattern matches every kernel. */
bool kernel_pattern_matches(const char *pattern, const char *symbol);
