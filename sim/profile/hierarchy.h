/* Global memory as the SMs see it: an L1 cache and a store buffer in each, a read merger in each cluster, and L2. */
#pragma once

#include "sim/profile/l2.h"

typedef struct Hierarchy Hierarchy;

/* The GPU must outlive it. */
Hierarchy *hierarchy_create(const Gpu *gpu);
void hierarchy_destroy(Hierarchy *hierarchy);

/* Empties all caches for a launch on the first `sm_count` SMs, whose shared memory takes this much from each L1. */
void hierarchy_reset(Hierarchy *hierarchy, u32 sm_count, u64 shared_bytes);

/* Queues for the banks that L1 and shared memory have in common. Each request does so once, before its lines. */
void hierarchy_use_banks(Hierarchy *hierarchy, Transfer *transfer, u32 wavefronts);

/* These two return when the answer arrives. */
f64 hierarchy_load(Hierarchy *hierarchy, Transfer *transfer, LineUse use, bool past_l1);
f64 hierarchy_update(Hierarchy *hierarchy, Transfer *transfer, LineUse use, bool is_float);

/* `mask` matters only if the use is partial. */
void hierarchy_store(Hierarchy *hierarchy, Transfer *transfer, LineUse use, const ByteMask *mask, bool is_local);

/* Empties an SM's L1, as a fence does. */
void hierarchy_invalidate(Hierarchy *hierarchy, u32 sm);
