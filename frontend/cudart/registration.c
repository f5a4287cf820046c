/* What nvcc's generated code calls before main and at exit, and modules that a program loads itself. */
#include "frontend/binary/fatbin.h"
#include "frontend/cuda/allocation.h"
#include "frontend/cuda/scheduler.h"
#include "frontend/cudart/entry.h"
#include "frontend/file.h"

EXPORT Module *__cudaRegisterFatBinary(const void *wrapper) {
    driver_lock();
    Module *module = module_register(wrapper);
    driver_unlock();
    return module;
}

EXPORT void __cudaRegisterFatBinaryEnd(Module *module UNUSED) {}

/* At exit, or when a shared library is closed. */
EXPORT void __cudaUnregisterFatBinary(Module *module) {
    if (current_call) /* exit was called from a signal handler, with the lock held */
        return;
    driver_lock();
    if (driver_is_running() && module_is_loaded(module))
        scheduler_drain();
    if (!module_is_loaded(module) || (driver_is_running() && scheduler_is_idle()))
        module_unload(module);
    driver_unlock();
}

/* These three take more parameters, which say nothing that the PTX does not. */
EXPORT void __cudaRegisterFunction(Module *module, const void *host_function, const char *unused UNUSED,
                                   const char *symbol) {
    driver_lock();
    module_register_function(module, host_function, symbol);
    driver_unlock();
}

EXPORT void __cudaRegisterVar(Module *module, const void *host_variable, const char *unused UNUSED,
                              const char *symbol) {
    driver_lock();
    module_register_variable(module, host_variable, symbol);
    driver_unlock();
}

EXPORT void __cudaRegisterManagedVar(Module *module, void **host_pointer, const char *unused UNUSED,
                                     const char *symbol) {
    driver_lock();
    module_register_managed(module, host_pointer, symbol);
    driver_unlock();
}

/* These serve function pointers that host and device share, which the devices say they don't support. */
EXPORT void __cudaRegisterHostVar(void) {}
EXPORT void __cudaRegisterUnifiedTable(void) {}

static CudaError load_managed_variables(Module *module) {
    ENTER_QUERY();
    PtxModule *ptx;
    return result(module_load(module, context_current(), &ptx));
}

/* Before host code first touches a __managed__ variable. */
EXPORT char __cudaInitModule(Module *module) {
    return (char)(load_managed_variables(module) == cudaSuccess);
}

static CudaError open_library(const void *image, size_t size, Handle *library) {
    Module *module;
    CUDA_TRY(module_open(image, size, &module));
    *library = module_handle(module);
    return cudaSuccess;
}

/* The options that follow tune a compiler that we don't have. */
API cudaLibraryLoadData(Handle *library, const void *image) {
    ENTER();
    REQUIRE(library && image);
    return result(open_library(image, IMAGE_IN_MEMORY, library));
}

API cudaLibraryLoadFromFile(Handle *library, const char *path) {
    ENTER();
    REQUIRE(library && path);
    FileBytes file;
    GsError err;
    if (file_read_text(path, MAX_DEVICE_CODE_BYTES, &file, &err) != GS_OK)
        return result(cudaErrorFileNotFound);
    CudaError error = open_library(file.data, file.size, library);
    free(file.data);
    return result(error);
}

static CudaError find_library(Handle library, Module **out) {
    *out = handle_object(HANDLE_MODULE, library);
    return *out ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

API cudaLibraryUnload(Handle library) {
    ENTER();
    scheduler_wait_for_all();
    Module *module;
    CHECK(find_library(library, &module));
    module_unload(module);
    return cudaSuccess;
}

API cudaLibraryGetKernel(const void **kernel, Handle library, const char *symbol) {
    ENTER();
    REQUIRE(kernel && symbol);
    Module *module;
    CHECK(find_library(library, &module));
    const KernelFunction *function = module_find_function(module, symbol);
    if (!function)
        return result(cudaErrorSymbolNotFound);
    *kernel = function->key;
    return cudaSuccess;
}

API cudaLibraryGetKernelCount(u32 *count, Handle library) {
    ENTER();
    REQUIRE(count);
    Module *module;
    CHECK(find_library(library, &module));
    *count = 0;
    while (module_function_at(module, *count))
        ++*count;
    return cudaSuccess;
}

API cudaLibraryEnumerateKernels(const void **kernels, u32 most, Handle library) {
    ENTER();
    REQUIRE(kernels);
    Module *module;
    CHECK(find_library(library, &module));
    for (u32 i = 0; i < most && module_function_at(module, i); i++)
        kernels[i] = module_function_at(module, i)->key;
    return cudaSuccess;
}

static CudaError get_variable(void **address, size_t *size, Handle library, const char *symbol, bool must_be_managed) {
    Module *module;
    PtxModule *ptx;
    CUDA_TRY(find_library(library, &module));
    CUDA_TRY(module_load(module, context_current(), &ptx));
    const PtxVariable *variable = ptx_find_variable(ptx, symbol);
    if (!variable || (must_be_managed && !variable->managed))
        return cudaErrorSymbolNotFound;
    STORE_IF_WANTED(address, as_pointer(variable->address));
    STORE_IF_WANTED(size, variable->size);
    return cudaSuccess;
}

API cudaLibraryGetGlobal(void **address, size_t *size, Handle library, const char *symbol) {
    ENTER();
    REQUIRE(symbol);
    return result(get_variable(address, size, library, symbol, false));
}

API cudaLibraryGetManaged(void **address, size_t *size, Handle library, const char *symbol) {
    ENTER();
    REQUIRE(symbol);
    return result(get_variable(address, size, library, symbol, true));
}

API cudaGetSymbolAddress(void **address, const void *symbol) {
    ENTER();
    REQUIRE(address);
    const PtxVariable *variable;
    CHECK(variable_find(symbol, context_current(), &variable));
    *address = as_pointer(variable->address);
    return cudaSuccess;
}

API cudaGetSymbolSize(size_t *size, const void *symbol) {
    ENTER();
    REQUIRE(size);
    const PtxVariable *variable;
    CHECK(variable_find(symbol, context_current(), &variable));
    *size = variable->size;
    return cudaSuccess;
}
