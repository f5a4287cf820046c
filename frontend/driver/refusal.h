/* What to tell users whose program can't be served. The command says it where an executable shows as much beforehand,
 * and our libcuda when the call comes. */
#pragma once

#include "sim/base/types.h"

#include <string.h>

/* Follows the program's name. */
#define STATIC_RUNTIME_ADVICE                                                                                  \
    "has NVIDIA's CUDA runtime linked in statically, so gpusim cannot take its place.\n"                       \
    "Rebuild it with 'nvcc -cudart shared' (in CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared), give gpusim its\n" \
    "sources, or record it on a GPU with 'gpusim record' and run the trace."

#define CLOSED_LIBRARY_ADVICE                                                                                      \
    "That library works only with NVIDIA's driver, so its calls fail here.\n"                                      \
    "Replace them with host code or kernels of your own (Thrust, CUB and cuRAND's device functions are headers,\n" \
    "and work), or record your own kernels on a GPU with 'gpusim record'."

/* "cuBLAS" for "libcublas.so.13"; NULL for a file that is none of NVIDIA's libraries of kernels. */
static inline const char *nvidia_library_name(const char *file) {
    static const char *const libraries[][2] = {
        {"libcublas", "cuBLAS"},     {"libcufft", "cuFFT"},   {"libcurand", "cuRAND"},     {"libcusparse", "cuSPARSE"},
        {"libcusolver", "cuSOLVER"}, {"libcudnn", "cuDNN"},   {"libcutensor", "cuTENSOR"}, {"libnccl", "NCCL"},
        {"libnpp", "NPP"},           {"libnvjpeg", "nvJPEG"},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strncmp(file, libraries[i][0], strlen(libraries[i][0])) == 0)
            return libraries[i][1];
    return NULL;
}
