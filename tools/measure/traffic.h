/* Memory traffic of our own: to empty the GPU's caches, and to keep its memory system busy. */
#pragma once

#include "tools/record/driver.h"

typedef struct {
    CUfunction sweep;
    CUdeviceptr buffer;
    u64 bytes; /* a power of two, several times the L2 cache */
    u32 sm_count;
    CUstream stream;
} Traffic;

/* It lasts as long as the context. */
GsStatus traffic_create(Traffic *traffic, GsError *err);

/* Fills the caches with clean lines that nothing else uses. */
GsStatus traffic_flush_caches(const Traffic *traffic, GsError *err);

/* Queues about a millisecond of writes, unless the last are still running. They go all over the buffer, or all to a
 * few lines if `narrow`. */
GsStatus traffic_keep_busy(const Traffic *traffic, bool narrow, GsError *err);
