/* A command line, parsed. */
#pragma once

#include "frontend/session/options.h"
#include "tools/gpusim/suppressions.h"
#include "tools/gpusim/words.h"

enum { EXIT_FINDING = 1, EXIT_ERROR = 2 };

typedef struct {
    Words targets;   /* a trace, sources or a program */
    Words arguments; /* what follows -- */
    SessionOptions session;
    GpuDescription gpu; /* before the settings */
    Words settings;     /* KEY=VALUE */
    Words nvcc_flags;
    Words sources; /* of a typed trace's kernels */
    const char *json_path, *html_path, *sarif_path, *graph_path, *timeline_path, *save_folder;
    bool shows_all, shows_lines, shows_ptx, quiet;
    bool names_warp; /* with --block or --warp */
    u64 skip, count; /* of the launches to record; a count of 0 is no limit */
    bool skips_measuring;
    Suppressions suppressions;
    Words watched;
    u64 runs; /* 0 for the default */
    const char *nsight_path;
    bool wants_help;
} Request;

void request_free(Request *request);
