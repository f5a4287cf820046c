/* Holds a launch to the limits of the GPU and of its kernel. */
#include "sim/engine/state.h"

#include <inttypes.h>

u32 launch_blocks_per_sm(const Device *device, const Launch *launch) {
    const Program *program = launch->kernel->program;
    BlockNeeds needs = {(u32)dim3_volume(launch->block), program->registers_per_thread,
                        program->static_shared_bytes + launch->dynamic_shared_bytes};
    return gpu_blocks_per_sm(&device->options.gpu, needs);
}

static bool shape_fits(Findings *findings, const char *what, Dim3 shape, const u64 limits[3]) {
    const u32 sizes[] = {shape.x, shape.y, shape.z};
    for (u32 axis = 0; axis < 3; axis++) {
        if (sizes[axis] >= 1 && sizes[axis] <= limits[axis])
            continue;
        findings_add(findings, FINDING_INVALID_LAUNCH,
                     "the %s (%u, %u, %u) is invalid: its %c must be from 1 to %" PRIu64, what, shape.x, shape.y,
                     shape.z, "xyz"[axis], limits[axis]);
        return false;
    }
    return true;
}

static LaunchVerdict validate_shape(const Gpu *gpu, const Launch *launch, Findings *findings) {
    Dim3 block = launch->block;
    u64 threads = dim3_volume(block), limit = MIN(gpu->threads_per_block, (u64)MAX_WARPS * WARP_SIZE);
    if (threads > limit) {
        findings_add(findings, FINDING_INVALID_LAUNCH,
                     "a block of (%u, %u, %u) has %" PRIu64 " threads, and the limit is %" PRIu64, block.x, block.y,
                     block.z, threads, limit)
            ->hint = must_strdup("Use smaller blocks, and more of them.");
        return LAUNCH_BAD_SHAPE;
    }
    bool fits = shape_fits(findings, "block", block, (u64[]){gpu->max_block_x, gpu->max_block_y, gpu->max_block_z}) &&
                shape_fits(findings, "grid", launch->grid, (u64[]){gpu->max_grid_x, gpu->max_grid_y, gpu->max_grid_z});
    return fits ? LAUNCH_VALID : LAUNCH_BAD_SHAPE;
}

static LaunchVerdict validate_bounds(const Program *program, Dim3 block, Findings *findings) {
    Dim3 required = program->required_block;
    if (program->max_threads && dim3_volume(block) > program->max_threads)
        findings_add(findings, FINDING_INVALID_LAUNCH,
                     "a block has %" PRIu64 " threads, and the kernel's __launch_bounds__ allow %u", dim3_volume(block),
                     program->max_threads);
    else if (required.x && (block.x != required.x || block.y != required.y || block.z != required.z))
        findings_add(findings, FINDING_INVALID_LAUNCH,
                     "the block is (%u, %u, %u), and the kernel was compiled for (%u, %u, %u)", block.x, block.y,
                     block.z, required.x, required.y, required.z);
    else
        return LAUNCH_VALID;
    return LAUNCH_OUTSIDE_BOUNDS;
}

static LaunchVerdict validate_shared(const Gpu *gpu, const Launch *launch, Findings *findings) {
    u64 fixed = launch->kernel->program->static_shared_bytes, dynamic = launch->dynamic_shared_bytes;
    u64 limit = launch->dynamic_shared_limit
                    ? MIN(fixed + launch->dynamic_shared_limit, gpu->shared_bytes_per_block_opt_in)
                    : gpu->shared_bytes_per_block;
    if (fixed <= limit && dynamic <= limit - fixed)
        return LAUNCH_VALID;
    Finding *finding = findings_add(findings, FINDING_INVALID_LAUNCH,
                                    "a block needs %" PRIu64 " static and %" PRIu64
                                    " dynamic bytes of shared memory, and the limit is %" PRIu64,
                                    fixed, dynamic, limit);
    if (limit < gpu->shared_bytes_per_block_opt_in)
        finding->hint = must_format(
            "cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize raises the limit to %" PRIu64
            " at most.",
            gpu->shared_bytes_per_block_opt_in);
    return LAUNCH_TOO_MUCH_SHARED;
}

static LaunchVerdict validate_occupancy(const Device *device, const Launch *launch, Findings *findings) {
    const Gpu *gpu = &device->options.gpu;
    u64 resident = launch_blocks_per_sm(device, launch) * gpu->sm_count;
    if (!resident) {
        findings_add(findings, FINDING_INVALID_LAUNCH,
                     "%" PRIu64 " threads of %u registers each don't fit an SM, which has %" PRIu64 " registers",
                     dim3_volume(launch->block), launch->kernel->program->registers_per_thread, gpu->registers_per_sm)
            ->hint = must_strdup("Use smaller blocks, or limit the registers with __launch_bounds__.");
        return LAUNCH_TOO_MANY_REGISTERS;
    }
    if (launch->cooperative && dim3_volume(launch->grid) > resident) {
        findings_add(findings, FINDING_INVALID_LAUNCH,
                     "a cooperative launch needs all its %" PRIu64 " blocks on the GPU at once, and %" PRIu64 " fit",
                     dim3_volume(launch->grid), resident);
        return LAUNCH_TOO_LARGE_TO_COOPERATE;
    }
    return LAUNCH_VALID;
}

LaunchVerdict launch_validate(const Device *device, const Launch *launch, Findings *findings) {
    LaunchVerdict verdict = validate_shape(&device->options.gpu, launch, findings);
    if (verdict == LAUNCH_VALID)
        verdict = validate_bounds(launch->kernel->program, launch->block, findings);
    if (verdict == LAUNCH_VALID)
        verdict = validate_shared(&device->options.gpu, launch, findings);
    return verdict == LAUNCH_VALID ? validate_occupancy(device, launch, findings) : verdict;
}
