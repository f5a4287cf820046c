/* Memory traffic of our own: to empty the GPU's caches, and to keep its memory system busy. */
#pragma once

#include "tools/record/driver.h"

typedef struct {
    CUfunction sweep;
    CUdeviceptr buffer;
    u64 bytes; /* a power of two, several times the L2 cache */
    u32 sm_count;
    CUstream stream;
    u64 random;
} Traffic;

/* It lasts as long as the context. */
GsStatus traffic_create(Traffic *traffic, GsError *err);

/* Fills the caches with clean lines that nothing else uses. */
GsStatus traffic_flush_caches(const Traffic *traffic, GsError *err);

/* Queues a burst of accesses, unless the last is still running. A burst sweeps the buffer, or crowds round `word`
 * without changing it, so that other accesses to that word fall behind. `word` is aligned, or 0. */
GsStatus traffic_keep_busy(Traffic *traffic, CUdeviceptr word, GsError *err);
