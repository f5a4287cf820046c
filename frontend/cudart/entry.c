#include "frontend/cudart/entry.h"

#include "frontend/cuda/task.h"

_Thread_local CudaError last_error;

CudaError result(CudaError error) {
    if (error != cudaSuccess && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

CudaError entry_begin(const char *name, bool uses_context) {
    driver_lock();
    current_call = name;
    CUDA_TRY(driver_start());
    if (!uses_context)
        return cudaSuccess;
    return in_host_function() ? cudaErrorNotPermitted : context_status(context_current());
}

void entry_end(const CudaError *unused) {
    (void)unused;
    current_call = NULL;
    driver_unlock();
}
