/* What an executable or object file says about its use of CUDA. */
#pragma once

#include "sim/base/types.h"

typedef struct {
    bool has_device_code;
    bool has_own_runtime; /* the static libcudart */
    bool defines_main;
    bool has_rpath;             /* which the loader searches before LD_LIBRARY_PATH */
    char runtime[32];           /* the shared libcudart that it asks for, or "" */
    const char *nvidia_library; /* such as "cuBLAS", if it is linked with one */
} ElfFacts;

/* All zeros for any other file, such as a script. */
ElfFacts elf_facts(const char *path);
