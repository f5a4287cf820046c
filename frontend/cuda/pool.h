/* Memory pools. Allocations never share addresses here, so a pool only keeps the books. */
#pragma once

#include "frontend/cuda/context.h"

typedef struct {
    u64 current, highest;
} Gauge;

typedef struct {
    Handle handle;
    Context *context;
    Gauge used, reserved;
    u64 release_threshold;
    u64 size_limit;      /* 0 for none */
    int reuse_policy[3]; /* kept for the program to read back */
    u32 *access;         /* likewise, by ordinal */
} MemoryPool;

MemoryPool *memory_pool_create(Context *context);
void memory_pool_destroy(MemoryPool *pool);

MemoryPool *memory_pool_default(Context *context);
MemoryPool *memory_pool_current(Context *context);

/* The one that graphs' allocations count against. */
MemoryPool *memory_pool_for_graphs(Context *context);

void memory_pool_take(MemoryPool *pool, u64 bytes);
void memory_pool_give_back(MemoryPool *pool, u64 bytes);
void memory_pool_trim(MemoryPool *pool, u64 bytes_to_keep);
