#include "frontend/cuda/pool.h"

enum { RESERVATION_BYTES = 32 << 20, ACCESS_READ_WRITE = 3 };

MemoryPool *memory_pool_create(Context *context) {
    MemoryPool *pool = NEW(MemoryPool);
    *pool = (MemoryPool){.handle = handle_create(HANDLE_POOL, pool),
                         .context = context,
                         .reuse_policy = {1, 1, 1},
                         .access = NEW_ARRAY(u32, driver.device_count)};
    pool->access[context->ordinal] = ACCESS_READ_WRITE;
    return pool;
}

void memory_pool_destroy(MemoryPool *pool) {
    handle_destroy(pool->handle);
    free(pool->access);
    free(pool);
}

static MemoryPool *made_once(Context *context, Handle *handle) {
    if (!*handle)
        *handle = memory_pool_create(context)->handle;
    return handle_object(HANDLE_POOL, *handle);
}

MemoryPool *memory_pool_default(Context *context) {
    return made_once(context, &context->default_pool);
}

MemoryPool *memory_pool_current(Context *context) {
    MemoryPool *pool = handle_object(HANDLE_POOL, context->current_pool);
    return pool ? pool : memory_pool_default(context);
}

MemoryPool *memory_pool_for_graphs(Context *context) {
    MemoryPool *pool = made_once(context, &context->graph_pool);
    pool->release_threshold = UINT64_MAX;
    return pool;
}

static void raise_to(Gauge *gauge, u64 value) {
    gauge->current = MAX(gauge->current, value);
    gauge->highest = MAX(gauge->highest, value);
}

void memory_pool_take(MemoryPool *pool, u64 bytes) {
    raise_to(&pool->used, pool->used.current + bytes);
    raise_to(&pool->reserved, round_up(pool->used.current, RESERVATION_BYTES));
}

void memory_pool_give_back(MemoryPool *pool, u64 bytes) {
    pool->used.current -= bytes;
    memory_pool_trim(pool, pool->release_threshold);
}

void memory_pool_trim(MemoryPool *pool, u64 bytes_to_keep) {
    u64 kept = MAX(pool->used.current, MIN(bytes_to_keep, pool->reserved.current));
    pool->reserved.current = round_up(kept, RESERVATION_BYTES);
}
