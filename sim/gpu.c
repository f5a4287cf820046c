#include "sim/gpu.h"

enum { REGISTER_FILES_PER_SM = 4, REGISTER_GRANULE = 256, SHARED_GRANULE = 128 };

u32 gpu_blocks_per_sm(const Gpu *gpu, BlockNeeds needs) {
    u64 warps = round_up(needs.threads, WARP_SIZE) / WARP_SIZE;
    if (warps == 0 || needs.threads > gpu->threads_per_block)
        return 0;
    u64 blocks = MIN(gpu->blocks_per_sm, gpu->threads_per_sm / WARP_SIZE / warps);
    if (needs.registers_per_thread) {
        u64 per_warp = round_up((u64)needs.registers_per_thread * WARP_SIZE, REGISTER_GRANULE);
        u64 resident_warps = gpu->registers_per_sm / REGISTER_FILES_PER_SM / per_warp * REGISTER_FILES_PER_SM;
        blocks = MIN(blocks, resident_warps / warps);
    }
    u64 shared = round_up(needs.shared_bytes + gpu->shared_bytes_reserved_per_block, SHARED_GRANULE);
    return (u32)(shared ? MIN(blocks, gpu->shared_bytes_per_sm / shared) : blocks);
}
