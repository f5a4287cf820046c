/* The device code that a program hands to CUDA, reduced to what gpusim runs: PTX, and facts from the machine code. */
#pragma once

#include "frontend/ptx/module.h"

/* What ptxas made of one kernel. */
typedef struct {
    const char *symbol;
    u32 registers; /* per thread */
    u32 stack_bytes;
} KernelResources;

typedef struct {
    Arena arena;                    /* holds all text */
    VEC(PtxSource) units;           /* several after -rdc; each text ends with a NUL that its length leaves out */
    VEC(KernelResources) resources; /* by symbol; empty unless there is machine code for the GPU */
    u32 ptx_architecture;           /* 90 for compute_90; 0 for bare PTX, which says so itself */
    u32 machine_architecture;       /* of the code behind `resources`, or 0 */
} DeviceCode;

/* The size of an image that this process passed to CUDA by address alone. Its own headers then give its size. */
#define IMAGE_IN_MEMORY SIZE_MAX

/* Looks at the first four bytes. */
bool is_fatbin_wrapper(const void *image);

/* `image` is a fatbin, a cubin, PTX text or, if in memory, nvcc's wrapper of a fatbin. Picks the PTX that suits a GPU
 * of compute capability `capability` (90 for 9.0), and fails with GS_UNSUPPORTED if there is none. */
GsStatus device_code_read(const void *image, size_t size, u32 capability, DeviceCode *out, GsError *err);
void device_code_free(DeviceCode *code);

/* All zeros when there is no machine code for the kernel. */
KernelResources device_code_resources(const DeviceCode *code, const char *symbol);
