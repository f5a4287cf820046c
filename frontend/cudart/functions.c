/* A kernel's attributes and occupancy. */
#include "frontend/cudart/entry.h"

enum {
    FUNCTION_DYNAMIC_SHARED = 8,
    FUNCTION_CARVEOUT,
    FUNCTION_FIRST_CLUSTER_SIZE = 11,
    FUNCTION_LAST_CLUSTER_SIZE = 13,
    FUNCTION_LAST_ATTRIBUTE = 15,
};

/* Without machine code the count is unknown. This is the most that never limits occupancy. */
enum { ASSUMED_REGISTERS = 32 };

static CudaError find_loaded(const void *kernel, Context *context, LoadedFunction **out) {
    KernelFunction *function;
    CUDA_TRY(function_find(kernel, &function));
    return function_load(function, context, out);
}

static u64 static_shared_bytes(const LoadedFunction *loaded) {
    return kernel_program(loaded->kernel)->static_shared_bytes;
}

static u64 dynamic_shared_limit(const LoadedFunction *loaded) {
    u64 usual = driver.gpu->shared_bytes_per_block;
    return loaded->dynamic_shared_limit ? loaded->dynamic_shared_limit
                                        : usual - MIN(usual, static_shared_bytes(loaded));
}

static u32 blocks_per_sm(const LoadedFunction *loaded, u32 threads, u64 dynamic_bytes) {
    if (dynamic_bytes > dynamic_shared_limit(loaded))
        return 0;
    return gpu_blocks_per_sm(
        driver.gpu, (BlockNeeds){threads, loaded->resources.registers, static_shared_bytes(loaded) + dynamic_bytes});
}

static u32 largest_block(const LoadedFunction *loaded) {
    u32 bound = kernel_program(loaded->kernel)->max_threads, threads = (u32)driver.gpu->threads_per_block;
    while (threads > WARP_SIZE && !blocks_per_sm(loaded, threads, 0))
        threads -= WARP_SIZE;
    return bound ? MIN(bound, threads) : threads;
}

static u64 constant_bytes(PtxModule *module) {
    u64 total = 0;
    for (u32 i = 0; i < ptx_variable_count(module); i++) {
        const PtxVariable *variable = ptx_variable_at(module, i);
        total += variable->constant ? variable->size : 0;
    }
    return total;
}

API cudaFuncGetAttributes(CudaFuncAttributes *attributes, const void *kernel) {
    ENTER();
    REQUIRE(attributes);
    KernelFunction *function;
    LoadedFunction *loaded;
    PtxModule *module;
    CHECK(function_find(kernel, &function));
    CHECK(function_load(function, context_current(), &loaded));
    CHECK(module_load(function->module, context_current(), &module));
    KernelResources machine = loaded->resources;
    *attributes = (CudaFuncAttributes){.sharedSizeBytes = static_shared_bytes(loaded),
                                       .constSizeBytes = constant_bytes(module),
                                       .localSizeBytes = machine.registers
                                                             ? machine.stack_bytes
                                                             : kernel_program(loaded->kernel)->functions[0].local_bytes,
                                       .maxThreadsPerBlock = (int)largest_block(loaded),
                                       .numRegs = machine.registers ? (int)machine.registers : ASSUMED_REGISTERS,
                                       .ptxVersion = (int)module_ptx_architecture(function->module),
                                       .binaryVersion = (int)driver_capability(),
                                       .maxDynamicSharedSizeBytes = (int)dynamic_shared_limit(loaded),
                                       .preferredShmemCarveout = loaded->carveout};
    return cudaSuccess;
}

static CudaError set_attribute(const void *kernel, int attribute, int value, Context *context) {
    LoadedFunction *loaded;
    CUDA_TRY(find_loaded(kernel, context, &loaded));
    if (attribute == FUNCTION_DYNAMIC_SHARED) {
        if (value < 0 || (u64)value + static_shared_bytes(loaded) > driver.gpu->shared_bytes_per_block_opt_in)
            return cudaErrorInvalidValue;
        loaded->dynamic_shared_limit = (u64)value;
    } else if (attribute == FUNCTION_CARVEOUT) {
        if (value < -1 || value > 100)
            return cudaErrorInvalidValue;
        loaded->carveout = value;
    } else if (attribute >= FUNCTION_FIRST_CLUSTER_SIZE && attribute <= FUNCTION_LAST_CLUSTER_SIZE && value > 1) {
        return complain_of_unsupported("thread block clusters");
    }
    return attribute >= FUNCTION_DYNAMIC_SHARED && attribute <= FUNCTION_LAST_ATTRIBUTE ? cudaSuccess
                                                                                        : cudaErrorInvalidValue;
}

API cudaFuncSetAttribute(const void *kernel, int attribute, int value) {
    ENTER();
    return result(set_attribute(kernel, attribute, value, context_current()));
}

API cudaKernelSetAttributeForDevice(const void *kernel, int attribute, int value, int ordinal) {
    ENTER();
    Context *context;
    CHECK(context_find(ordinal, &context));
    return result(set_attribute(kernel, attribute, value, context));
}

API cudaGetKernel(const void **out, const void *kernel) {
    ENTER();
    REQUIRE(out);
    KernelFunction *function;
    CHECK(function_find(kernel, &function));
    *out = function->key;
    return cudaSuccess;
}

/* These two are preferences, which a GPU may ignore too. */
API cudaFuncSetCacheConfig(const void *kernel, int config UNUSED) {
    return cudaGetKernel(&kernel, kernel);
}

API cudaFuncSetSharedMemConfig(const void *kernel, int config UNUSED) {
    return cudaGetKernel(&kernel, kernel);
}

API cudaFuncGetName(const char **name, const void *kernel) {
    ENTER();
    REQUIRE(name);
    KernelFunction *function;
    CHECK(function_find(kernel, &function));
    *name = function->symbol;
    return cudaSuccess;
}

API cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size) {
    ENTER();
    LoadedFunction *loaded;
    CHECK(find_loaded(kernel, context_current(), &loaded));
    const Program *program = kernel_program(loaded->kernel);
    REQUIRE(offset && index < program->param_count);
    *offset = program->params[index].offset;
    STORE_IF_WANTED(size, program->params[index].size);
    return cudaSuccess;
}

API cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel, int threads,
                                                           size_t dynamic_bytes, u32 flags) {
    ENTER();
    REQUIRE(blocks && threads > 0 && flags <= 1);
    LoadedFunction *loaded;
    CHECK(find_loaded(kernel, context_current(), &loaded));
    *blocks = (int)blocks_per_sm(loaded, (u32)threads, dynamic_bytes);
    return cudaSuccess;
}

API cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t dynamic_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, dynamic_bytes, 0);
}

/* As on an H100, it leaves no room for the bytes that CUDA reserves in each block. */
API cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *kernel, int blocks, int threads) {
    enum { SHARED_GRANULE = 128 };
    ENTER();
    REQUIRE(bytes && blocks > 0 && threads > 0);
    LoadedFunction *loaded;
    CHECK(find_loaded(kernel, context_current(), &loaded));
    REQUIRE(blocks_per_sm(loaded, (u32)threads, 0) >= (u32)blocks);
    u64 share = driver.gpu->shared_bytes_per_sm / (u32)blocks / SHARED_GRANULE * SHARED_GRANULE;
    *bytes = MIN(share - static_shared_bytes(loaded), dynamic_shared_limit(loaded));
    return cudaSuccess;
}
