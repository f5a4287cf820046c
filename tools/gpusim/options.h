/* The table of options, which gives both the parser and the help. */
#pragma once

#include "tools/gpusim/request.h"

#include <stdio.h>

/* A command takes whole groups of options. */
typedef enum {
    OPTIONS_MACHINE = 1 << 0,
    OPTIONS_LAUNCHES = 1 << 1,
    OPTIONS_BUILD = 1 << 2,
    OPTIONS_REPORT = 1 << 3,
    OPTIONS_GENERAL = 1 << 4,
    OPTIONS_GRAPH = 1 << 5,
    OPTIONS_RECORD = 1 << 6,
    OPTIONS_MEASURE = 1 << 7,
    OPTIONS_COMPARE = 1 << 8,
    OPTIONS_ANNOTATE = 1 << 9,
    OPTIONS_GPUS = 1 << 13,
    OPTIONS_CHECK = 1 << 15,
    OPTIONS_EXPLORE = 1 << 16,
    OPTIONS_SCHEDULE = 1 << 17,
    OPTIONS_STEPS = 1 << 18,
    OPTIONS_PROFILE = 1 << 21,
} OptionGroup;

/* argv[0] is the command's name. Options may stand before or after the targets. */
GsStatus options_parse(int argc, char **argv, u32 groups, Request *request, GsError *err);

void options_print_help(FILE *out, u32 groups);
