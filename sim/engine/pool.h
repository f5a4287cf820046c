/* Host threads that sleep between launches. */
#pragma once

#include "sim/base/types.h"

typedef struct Pool Pool;
typedef void (*PoolJob)(void *context, u32 index);

Pool *pool_create(void);
void pool_destroy(Pool *pool);

/* Calls `job` for indices from 1 to below `count`, each on its own thread; index 0 is left to the caller. Where the
 * host refuses a new thread, the higher indices are left out, and in later calls they may be too. */
void pool_start(Pool *pool, u32 count, PoolJob job, void *context);
void pool_wait(Pool *pool);

u32 available_cores(void);
