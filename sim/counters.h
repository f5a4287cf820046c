/* What a launch counts, in all and per source line. docs/counters.md defines each. */
#pragma once

#include "sim/base/types.h"

// clang-format off
#define COUNTERS(X) RUN_COUNTERS(X) PROFILE_COUNTERS(X)

#define RUN_COUNTERS(X) \
    X(warp_instructions) X(thread_instructions) \
    X(branches) X(divergent_branches) X(divergent_warps) X(barriers) \
    X(global_thread_loads) X(global_load_requests) X(global_load_sectors) X(global_load_bursts) \
    X(global_load_bytes) \
    X(global_thread_stores) X(global_store_requests) X(global_store_sectors) X(global_store_bursts) \
    X(global_store_bytes) \
    X(global_thread_atomics) X(global_atomic_requests) X(global_atomic_sectors) X(global_atomic_bursts) \
    X(global_atomic_collisions) \
    X(shared_thread_loads) X(shared_load_requests) X(shared_thread_stores) X(shared_store_requests) \
    X(shared_thread_atomics) X(shared_atomic_requests) X(shared_atomic_collisions) \
    X(shared_wavefronts) X(shared_bank_conflicts) \
    X(local_thread_loads) X(local_load_requests) X(local_thread_stores) X(local_store_requests) \
    X(constant_thread_loads) X(constant_load_requests) \
    X(texture_thread_accesses) X(texture_requests)

/* These stay 0 unless sim/profile observes the launch. The first two exist only for a whole launch. */
#define PROFILE_COUNTERS(X) \
    X(cycles) X(machine_instructions) X(flops) \
    X(l1_hit_sectors) X(l2_read_sectors) X(l2_write_sectors) X(dram_read_sectors) X(dram_write_sectors) \
    STALL_COUNTERS(X)

#define STALL_COUNTERS(X) \
    X(stall_memory) X(stall_shared) X(stall_dependency) X(stall_barrier) X(stall_issue) X(stall_queue) X(stall_fetch)
// clang-format on

typedef struct {
#define X(name) u64 name;
    COUNTERS(X)
#undef X
} Counters;

static inline void counters_add(Counters *sum, const Counters *more) {
#define X(name) sum->name += more->name;
    COUNTERS(X)
#undef X
}

static inline bool counters_are_profiled(const Counters *total) {
    return total->cycles != 0;
}

/* How often an instruction was reached. */
typedef struct {
    u64 warps, lanes;
} Visits;

/* One conditional branch of the program. */
typedef struct {
    u32 line;     /* index into Program.lines */
    u32 ptx_line; /* tells apart the branches of one source line */
    u64 reached;  /* times a warp executed it */
    u64 splits;   /* times its lanes went different ways */
    u64 warps;    /* distinct warps that split here */
} BranchCount;
