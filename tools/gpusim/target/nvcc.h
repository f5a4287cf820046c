/* Building sources with nvcc. Its messages reach standard error as they are. */
#pragma once

#include "tools/gpusim/request.h"

/* Takes the file's name. */
#define KERNELS_NEED_A_TRACE "describe a launch in a trace (docs/traces.md), then: gpusim run launch.json --source %s"

bool is_source_file(const char *path);
bool is_object_file(const char *path); /* or a library */

/* Each gives the path of a file in the build cache, which the caller frees. The program's sources are the request's
 * targets. */
GsStatus nvcc_build_program(const Request *request, const char *scratch, char **executable, GsError *err);
GsStatus nvcc_build_ptx(const Request *request, const char *source, const char *scratch, char **ptx, GsError *err);
