#include "tools/measure/traffic.h"

#include "frontend/embedded.h"

extern const EmbeddedFile traffic_ptx[];

enum { THREADS = 256, SECTOR_BYTES = 32, CACHE_MULTIPLE = 4, BUSY_ROUNDS = 256 };

GsStatus traffic_create(Traffic *traffic, GsError *err) {
    CUmodule module;
    int l2_bytes, sm_count;
    CUDA_TRY(cuDeviceGetAttribute, &l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 0);
    CUDA_TRY(cuDeviceGetAttribute, &sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
    *traffic = (Traffic){.bytes = SECTOR_BYTES, .sm_count = (u32)sm_count};
    while (traffic->bytes < CACHE_MULTIPLE * (u64)l2_bytes)
        traffic->bytes *= 2;
    CUDA_TRY(cuModuleLoadData, &module, traffic_ptx[0].text);
    CUDA_TRY(cuModuleGetFunction, &traffic->sweep, module, "sweep");
    CUDA_TRY(cuMemAlloc, &traffic->buffer, traffic->bytes);
    CUDA_TRY(cuStreamCreate, &traffic->stream, CU_STREAM_NON_BLOCKING);
    return GS_OK;
}

static GsStatus sweep(const Traffic *traffic, u32 blocks, CUdeviceptr buffer, u64 bytes, u32 rounds, u32 writes,
                      GsError *err) {
    u64 mask = bytes - 1;
    void *arguments[] = {&buffer, &mask, &rounds, &writes};
    CUDA_TRY(cuLaunchKernel, traffic->sweep, blocks, 1, 1, THREADS, 1, 1, 0, traffic->stream, arguments, NULL);
    return GS_OK;
}

GsStatus traffic_flush_caches(const Traffic *traffic, GsError *err) {
    u32 blocks = 8 * traffic->sm_count;
    u32 rounds = (u32)(traffic->bytes / ((u64)blocks * THREADS * SECTOR_BYTES)) + 1;
    GS_TRY(sweep(traffic, blocks, traffic->buffer, traffic->bytes, 2 * rounds, false, err));
    CUDA_TRY(cuCtxSynchronize, );
    return GS_OK;
}

GsStatus traffic_keep_busy(Traffic *traffic, CUdeviceptr word, GsError *err) {
    if (cuStreamQuery(traffic->stream) == CUDA_ERROR_NOT_READY)
        return GS_OK;
    u64 choice = next_random(&traffic->random);
    bool aimed = word && choice % 4;
    u32 writes = choice / 4 % 2, blocks = MAX(2 * traffic->sm_count >> choice / 8 % 8, 1);
    return sweep(traffic, blocks, aimed ? word : traffic->buffer, aimed ? 1 : traffic->bytes, BUSY_ROUNDS, writes, err);
}
