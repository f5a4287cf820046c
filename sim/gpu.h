/* A GPU as data, and what its limits mean for a launch. */
#pragma once

#include "sim/base/types.h"

#define GPU_PARAMETERS(X) /* key in a description */ \
    X(compute_major)                                 \
    X(compute_minor)                                 \
    X(sm_count)                                      \
    X(clock_khz)                                     \
    X(memory_bytes)                                  \
    X(l2_bytes)                                      \
    X(constant_bytes)                                \
    X(threads_per_block)                             \
    X(threads_per_sm)                                \
    X(blocks_per_sm)                                 \
    X(registers_per_sm)                              \
    X(shared_bytes_per_sm)                           \
    X(shared_bytes_per_block)                        \
    X(shared_bytes_per_block_opt_in)                 \
    X(shared_bytes_reserved_per_block)               \
    X(max_block_x)                                   \
    X(max_block_y)                                   \
    X(max_block_z)                                   \
    X(max_grid_x)                                    \
    X(max_grid_y)                                    \
    X(max_grid_z)                                    \
    CACHE_PARAMETERS(X)                              \
    TIMING_PARAMETERS(X)

#define CACHE_PARAMETERS(X) \
    X(l1_bytes)             \
    X(sm_clusters)          \
    X(cluster_run)          \
    X(merged_reads)         \
    X(store_buffer_lines)   \
    X(store_buffer_cycles)  \
    X(l2_slices)            \
    X(l2_interleave_bytes)  \
    X(l2_usable_percent)    \
    X(l2_dirty_percent)     \
    X(l2_partial_percent)   \
    X(dram_burst_bytes)

#define TIMING_PARAMETERS(X) /* times are in cycles of the SMs */ \
    X(schedulers_per_sm)                                          \
    X(int_lanes)                                                  \
    X(f64_lanes)                                                  \
    X(special_lanes)                                              \
    X(tensor_lanes)                                               \
    X(alu_latency)                                                \
    X(f64_latency)                                                \
    X(special_latency)                                            \
    X(tensor_latency)                                             \
    X(shared_latency)                                             \
    X(branch_latency)                                             \
    X(barrier_latency)                                            \
    X(fence_latency)                                              \
    X(l1_latency)                                                 \
    X(texture_latency)                                            \
    X(l2_latency)                                                 \
    X(l2_far_latency)                                             \
    X(atomic_latency)                                             \
    X(dram_latency)                                               \
    X(dram_refresh_cycles)                                        \
    X(dram_refresh_interval)                                      \
    X(block_latency)                                              \
    X(launch_cycles)                                              \
    X(blocks_per_kilocycle)                                       \
    X(cold_instructions_per_kilocycle)                            \
    X(sm_read_bytes_per_cycle)                                    \
    X(sm_write_bytes_per_cycle)                                   \
    X(l2_read_bytes_per_cycle)                                    \
    X(l2_write_bytes_per_cycle)                                   \
    X(atomics_per_kilocycle)                                      \
    X(float_atomics_per_kilocycle)                                \
    X(dram_bytes_per_cycle)

enum { MAX_STORE_BUFFER_LINES = 64 };

typedef struct {
    char name[64]; /* as the driver reports it */
#define X(key) u64 key;
    GPU_PARAMETERS(X)
#undef X
} Gpu;

/* What one block asks of an SM. */
typedef struct {
    u32 threads;
    u32 registers_per_thread; /* 0 when unknown */
    u64 shared_bytes;         /* static and dynamic */
} BlockNeeds;

typedef struct {
    u32 blocks;        /* that one SM holds at once; 0 if none fits */
    const char *limit; /* what runs out first: "threads", "blocks", "registers" or "shared memory" */
} Occupancy;

Occupancy gpu_occupancy(const Gpu *gpu, BlockNeeds needs);

/* Occupancy.blocks alone. */
u32 gpu_blocks_per_sm(const Gpu *gpu, BlockNeeds needs);
