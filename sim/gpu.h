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
    X(max_grid_z)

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

/* How many such blocks one SM holds at once; 0 if none fits. */
u32 gpu_blocks_per_sm(const Gpu *gpu, BlockNeeds needs);
