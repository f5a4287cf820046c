/* What a command simulates: a trace, sources or a program. */
#pragma once

#include "tools/gpusim/process.h"
#include "tools/gpusim/request.h"

typedef enum { TARGET_TRACE, TARGET_SOURCES, TARGET_PROGRAM } TargetKind;

typedef struct {
    TargetKind kind;
    char *path; /* of the trace's JSON file, the first source or the executable */
} Target;

/* Finds the request's target, and refuses options that make no sense for it. The caller frees target->path. */
GsStatus target_identify(const Request *request, Target *target, GsError *err);

/* Builds the target if need be, and runs it in a child that writes to the request's journal. Files that are needed
 * only meanwhile go into `scratch`. */
GsStatus target_execute(const Request *request, const Target *target, const char *scratch, Ending *ending,
                        GsError *err);

GsStatus replay_execute(const Request *request, const char *trace, const char *scratch, Ending *ending, GsError *err);

/* Runs `executable`, under the name `name`, with gpusim's CUDA libraries in place of NVIDIA's. */
GsStatus program_execute(const Request *request, const char *executable, const char *name, Ending *ending,
                         GsError *err);
