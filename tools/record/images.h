/* Follows the device code that a program loads, to find the PTX of each kernel that it launches. */
#pragma once

#include "frontend/map.h"
#include "frontend/ptx/module.h"

#include <cupti_callbacks.h>

/* Start with only `root` set. */
typedef struct {
    const char *root; /* source files inside this folder get relative names */
    Map handles;      /* a library, module or function to its image */
} Images;

/* For a call that succeeded. It ignores those that have nothing to do with code. */
void images_follow(Images *images, CUpti_CallbackId id, const void *parameters);

/* `handle` is what the launch was given: a function or a kernel. The module lasts as long as the process. */
CUfunction function_of(CUfunction handle);
GsStatus images_find(Images *images, CUfunction handle, PtxModule **out, GsError *err);
