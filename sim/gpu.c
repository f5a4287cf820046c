#include "sim/gpu.h"

enum { REGISTER_FILES_PER_SM = 4, REGISTER_GRANULE = 256, SHARED_GRANULE = 128 };

static void limit_to(Occupancy *occupancy, u64 blocks, const char *limit) {
    if (blocks < occupancy->blocks)
        *occupancy = (Occupancy){(u32)blocks, limit};
}

Occupancy gpu_occupancy(const Gpu *gpu, BlockNeeds needs) {
    u64 warps = round_up(needs.threads, WARP_SIZE) / WARP_SIZE;
    if (warps == 0 || needs.threads > gpu->threads_per_block)
        return (Occupancy){0, "threads"};
    Occupancy occupancy = {(u32)(gpu->threads_per_sm / WARP_SIZE / warps), "threads"};
    limit_to(&occupancy, gpu->blocks_per_sm, "blocks");
    if (needs.registers_per_thread) {
        u64 per_warp = round_up((u64)needs.registers_per_thread * WARP_SIZE, REGISTER_GRANULE);
        u64 resident_warps = gpu->registers_per_sm / REGISTER_FILES_PER_SM / per_warp * REGISTER_FILES_PER_SM;
        limit_to(&occupancy, resident_warps / warps, "registers");
    }
    u64 shared = round_up(needs.shared_bytes + gpu->shared_bytes_reserved_per_block, SHARED_GRANULE);
    if (shared)
        limit_to(&occupancy, gpu->shared_bytes_per_sm / shared, "shared memory");
    return occupancy;
}

u32 gpu_blocks_per_sm(const Gpu *gpu, BlockNeeds needs) {
    return gpu_occupancy(gpu, needs).blocks;
}
