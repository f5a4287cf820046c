/* A kernel's launch, from the program's request to the end of its run. */
#pragma once

#include "frontend/cuda/module.h"
#include "frontend/cuda/saving.h"

typedef struct {
    KernelFunction *function;
    Dim3 grid, block;
    u64 dynamic_shared_bytes;
    bool cooperative;
    /* Set by launch_prepare: */
    u64 dynamic_shared_limit;
    u8 *params; /* owned */
    u32 param_bytes;
} KernelLaunch;

/* Checks the launch, and copies the value behind each of `arguments`. An invalid launch is also a finding, and a bad
 * shape gives cudaErrorInvalidConfiguration. */
CudaError launch_prepare(KernelLaunch *launch, Context *context, void *const *arguments);

/* The same, for parameters that lie in one buffer as the kernel reads them. */
CudaError launch_prepare_packed(KernelLaunch *launch, Context *context, const void *params, size_t size);

/* All zeros when none is running. */
typedef struct {
    SessionLaunch *launch;
    const Program *program;
    PendingLaunch *saved;
} RunningKernel;

CudaError launch_start(const KernelLaunch *launch, Context *context, u64 stream, RunningKernel *out);

/* Reports a run that has ended, and returns the sticky error that it causes, if any. */
CudaError launch_finish(RunningKernel *running, Context *context);

/* Drops a run, unreported, after another has faulted. */
void launch_abandon(RunningKernel *running);
