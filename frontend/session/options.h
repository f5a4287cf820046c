/* What the user asked of a simulation. Plain data, which reaches simulated programs at the head of the journal. */
#pragma once

#include "frontend/session/gpus.h"
#include "sim/explore/explore.h"
#include "sim/steps/warp_log.h"

#include <limits.h>

/* The analyses that a session applies to its launches. */
typedef enum { ANALYSIS_RUN, ANALYSIS_CHECK, ANALYSIS_PROFILE, ANALYSIS_EXPLORE, ANALYSIS_STEPS } Analysis;

enum { MAX_WATCHES = 16 };

typedef struct {
    MemoryModel model;
    u64 budget; /* 0 for the default */
    char watched[MAX_WATCHES][128];
    u32 watch_count;
    u32 loads_line;       /* whose loads are listed, or 0 */
    char loads_file[256]; /* empty for any */
} ExploreRequest;

GsStatus explore_request_watch(ExploreRequest *request, const char *text, GsError *err);

typedef struct {
    Analysis analysis;
    DeviceOptions device;
    Link host_link, peer_link;
    bool gpu_validated;
    bool gpu_chosen;          /* by the user; otherwise a trace's own GPU may replace device.gpu */
    bool shows_progress;      /* on standard error, which is a terminal */
    bool records_flow;        /* for graphs */
    bool draws_maps;          /* of the grid and of arrays, for the page */
    bool audits_barriers;     /* when it checks */
    u32 device_count;         /* how many GPUs a program sees */
    f64 timeout_seconds;      /* for each launch; 0 for no limit */
    char kernel_pattern[256]; /* empty for every kernel */
    u32 launch;               /* the one to study, among those selected, from 1; 0 for the first that fits */
    ExploreRequest explore;
    WarpChoice warp;
    bool explores_measured;     /* each launch whose outcomes a trace has from hardware */
    char schedule[16 << 10];    /* empty unless the launch is to follow one */
    char save_folder[PATH_MAX]; /* absolute; empty unless a trace is to be written */
    char journal[PATH_MAX];     /* set by journal_create */
} SessionOptions;

static inline bool options_study_one_launch(const SessionOptions *options) {
    return options->analysis == ANALYSIS_EXPLORE || options->analysis == ANALYSIS_STEPS || options->schedule[0];
}

/* One H100, with no journal yet. */
SessionOptions session_default_options(void);

void options_set_gpu(SessionOptions *options, const GpuDescription *description);

/* The options of the gpusim command that this process descends from. Fails if there is none. */
GsStatus session_inherited_options(SessionOptions *options, GsError *err);

/* Whether a --kernel pattern, which may use * ? and [], is a kernel's symbol or occurs in its demangled name
 * before the parameters. An empty pattern matches every kernel. */
bool kernel_pattern_matches(const char *pattern, const char *symbol);
