/* GPU descriptions: the built-in ones in the folder gpus/, and users' own files. docs/gpus.md has the format. */
#pragma once

#include "sim/base/error.h"
#include "sim/gpu.h"

/* `name` is that of a built-in description, such as "h100", or a JSON file's. */
GsStatus gpu_load(const char *name, Gpu *gpu, GsError *err);

/* Finds a built-in description by its short name, or by a driver's, such as "NVIDIA H100 80GB HBM3". Reads no file,
 * and leaves *gpu alone when there is none. */
bool gpu_find_built_in(const char *name, Gpu *gpu);
