/* A command line, parsed. */
#pragma once

#include "frontend/session/options.h"
#include "tools/gpusim/words.h"

enum { EXIT_FINDING = 1, EXIT_ERROR = 2 };

typedef struct {
    Words targets;   /* a trace, sources or a program */
    Words arguments; /* what follows -- */
    SessionOptions session;
    Words nvcc_flags;
    Words sources; /* of a typed trace's kernels */
    const char *json_path, *html_path, *graph_path, *save_folder;
    bool shows_all, shows_lines, quiet;
    bool wants_help;
} Request;

void request_free(Request *request);
