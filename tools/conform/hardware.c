/* Declares the few driver calls that it needs, so that it builds without the CUDA toolkit. */
#include "tools/conform/kernels.h"
#include "tools/conform/machines.h"

#include <dlfcn.h>

// clang-format off
#define DRIVER_CALLS(X) \
    X(cuInit, unsigned flags) \
    X(cuDevicePrimaryCtxRetain, void **context, int device) \
    X(cuCtxSetCurrent, void *context) \
    X(cuModuleLoadData, void **module, const void *image) \
    X(cuModuleGetFunction, void **function, void *module, const char *name) \
    X(cuModuleUnload, void *module) \
    X(cuMemAlloc_v2, u64 *address, size_t size) \
    X(cuMemFree_v2, u64 address) \
    X(cuMemsetD8_v2, u64 address, unsigned char value, size_t size) \
    X(cuMemcpyHtoD_v2, u64 to, const void *from, size_t size) \
    X(cuMemcpyDtoH_v2, void *to, u64 from, size_t size) \
    X(cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, \
      unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **params, void **extra)
// clang-format on

static struct {
    void *context;
#define X(name, ...) int (*name)(__VA_ARGS__);
    DRIVER_CALLS(X)
#undef X
} driver;

static GsStatus checked(int result, const char *call, GsError *err) {
    return result == 0 ? GS_OK : gs_fail(err, GS_SYSTEM, "%s failed with CUDA error %d", call, result);
}

#define CALL(name, ...) GS_TRY(checked(driver.name(__VA_ARGS__), #name, err))

static GsStatus open_driver(GsError *err) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return gs_fail(err, GS_SYSTEM, "this needs an NVIDIA GPU and its driver: %s", dlerror());
#define X(name, ...)                            \
    if (!(driver.name = dlsym(library, #name))) \
        return gs_fail(err, GS_SYSTEM, "NVIDIA's driver lacks %s", #name);
    DRIVER_CALLS(X)
#undef X
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &driver.context, 0);
    CALL(cuCtxSetCurrent, driver.context);
    return GS_OK;
}

/* A failure ends the tester, and the driver then frees what is left. */
GsStatus run_on_gpu(const Job *job, GsError *err) {
    if (!driver.context)
        GS_TRY(open_driver(err));
    void *module = NULL, *kernel = NULL;
    u64 in = 0, out = 0;
    CALL(cuModuleLoadData, &module, job->ptx);
    CALL(cuModuleGetFunction, &kernel, module, "test");
    CALL(cuMemAlloc_v2, &in, job->in_size);
    CALL(cuMemAlloc_v2, &out, job->out_size);
    CALL(cuMemcpyHtoD_v2, in, job->in, job->in_size);
    CALL(cuMemsetD8_v2, out, 0, job->out_size);
    CALL(cuLaunchKernel, kernel, job->threads / BLOCK_THREADS, 1, 1, BLOCK_THREADS, 1, 1, 0, NULL,
         (void *[]){&in, &out}, NULL);
    CALL(cuMemcpyDtoH_v2, job->out, out, job->out_size);
    CALL(cuMemFree_v2, in);
    CALL(cuMemFree_v2, out);
    CALL(cuModuleUnload, module);
    return GS_OK;
}
