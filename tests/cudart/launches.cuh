#include <cooperative_groups.h>

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}

__global__ void reverse(int *out) {
    __shared__ int fixed[256];
    extern __shared__ int dynamic[];
    dynamic[threadIdx.x] = fixed[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = fixed[blockDim.x - 1 - threadIdx.x] + dynamic[blockDim.x - 1 - threadIdx.x];
}

struct Mixed {
    char tag;
    double weight;
};

__global__ void mix(char small, Mixed mixed, short medium, int *out) {
    *out = small + mixed.tag + int(mixed.weight) + medium;
}

__global__ void count_blocks(int *counts) {
    atomicAdd(&counts[0], threadIdx.x == 0);
    cooperative_groups::this_grid().sync();
    if (blockIdx.x == 0)
        counts[1] = counts[0];
}

TOPIC(launch_errors) {
    int *out = zeros(256);
    SHOW_LAUNCH(nothing<<<0, 1>>>());
    SHOW_LAUNCH(nothing<<<1, 0>>>());
    SHOW_LAUNCH(nothing<<<1, 1025>>>());
    SHOW_LAUNCH(nothing<<<1, dim3(64, 64)>>>());
    SHOW_LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    SHOW_LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 49152>>>());
    SHOW_LAUNCH(nothing<<<1, 1, 49153>>>());
    SHOW_LAUNCH(bounded<<<1, 129>>>());
    SHOW_LAUNCH(reverse<<<1, 256, 48129>>>(out));
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448));
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 231424));
    SHOW_LAUNCH(reverse<<<1, 256, 231424>>>(out));
    VALUE(fetch(out));
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
    SHOW_LAUNCH(reverse<<<1, 256, 2048>>>(out));
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaLaunchKernel((const void *)puts, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((const void *)nullptr, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((const void *)nothing, 1, 1, nullptr));
    void *arguments[] = {&out};
    SHOW(cudaLaunchCooperativeKernel((const void *)count_blocks, 265, 1024, arguments));
    SHOW(cudaDeviceSynchronize());
}

TOPIC(launch_forms) {
    int *out = zeros(2);
    mix<<<1, 1>>>(1, Mixed{20, 300.5}, 4000, out);
    VALUE(fetch(out));
    DO(cudaMemset(out, 0, 8));
    void *arguments[] = {&out};
    SHOW(cudaLaunchCooperativeKernel((const void *)count_blocks, 200, 64, arguments));
    VALUE(fetch(out + 1));
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t configuration{dim3(7), dim3(32), 0, nullptr, &attribute, 1};
    SHOW(cudaLaunchKernelEx(&configuration, count_blocks, out));
    VALUE(fetch(out + 1));

    cudaLibrary_t library;
    cudaKernel_t kernel;
    const char *ptx = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .global .u32 seed = 77;\n"
                      ".visible .entry store(.param .u64 out) { .reg .u64 a; .reg .u32 v; ld.param.u64 a, [out];\n"
                      "ld.global.u32 v, [seed]; st.u32 [a], v; ret; }\n";
    SHOW(cudaLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cudaLibraryGetKernel(&kernel, library, "absent"));
    SHOW(cudaLibraryGetKernel(&kernel, library, "store"));
    SHOW(cudaLaunchKernel((const void *)kernel, 1, 1, arguments));
    VALUE(fetch(out));
    void *seed;
    size_t size = 0;
    SHOW(cudaLibraryGetGlobal(&seed, &size, library, "seed"));
    VALUE(size);
    SHOW(cudaLibraryUnload(library));
}

TOPIC(function_attributes) {
    cudaFuncAttributes a;
    for (const void *kernel : {(const void *)bounded, (const void *)reverse}) {
        const char *name = "";
        DO(cudaFuncGetName(&name, kernel));
        DO(cudaFuncGetAttributes(&a, kernel));
        printf("%s: shared %zu, local %zu, threads %d, ptx %d, binary %d, dynamic %d, carveout %d\n", name,
               a.sharedSizeBytes, a.localSizeBytes, a.maxThreadsPerBlock, a.ptxVersion, a.binaryVersion,
               a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout);
    }
    SHOW(cudaFuncGetAttributes(&a, (const void *)puts));
    size_t offset = 0, size = 0;
    SHOW(cudaFuncGetParamInfo((const void *)mix, 1, &offset, &size));
    VALUE(offset * 100 + size);
    SHOW(cudaFuncGetParamInfo((const void *)mix, 4, &offset, &size));
    for (int threads : {0, 32, 96, 256, 1024, 1025})
        for (size_t shared : {0, 20000, 60000}) {
            int blocks = -1;
            cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, threads, shared);
            printf("%d threads, %zu bytes: %d blocks, error %d\n", threads, shared, error ? 0 : blocks, error);
        }
    int grid = 0, block = 0;
    DO(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
    VALUE(grid);
    VALUE(block);
    for (int blocks : {1, 8, 9}) {
        DO(cudaOccupancyAvailableDynamicSMemPerBlock(&size, reverse, blocks, 128));
        VALUE(size);
    }
}

__global__ void greet(int number) {
    printf("device %d\n", number);
}

TOPIC(printing) {
    int *pointer = zeros(1);
    cudaEvent_t event = new_event();
    greet<<<1, 1>>>(1);
    puts("before the synchronisation");
    DO(cudaDeviceSynchronize());
    greet<<<1, 1>>>(2);
    puts("before the copy");
    fetch(pointer);
    greet<<<1, 1>>>(3);
    DO(cudaEventRecord(event));
    puts("before the event");
    DO(cudaEventSynchronize(event));
    greet<<<1, 1>>>(4);
    puts("before the free");
    DO(cudaFree(pointer));
    puts("after the free");
    DO(cudaDeviceSynchronize());
    greet<<<1, 1>>>(5);
    puts("at the end");
}
