/* Allocation in stream order, and its pools. */
#include "frontend/cudart/pools.h"
#include "frontend/cuda/allocation.h"
#include "frontend/cudart/entry.h"

#include <string.h>

enum {
    POOL_FIRST_POLICY = 1,
    POOL_RELEASE_THRESHOLD = 4,
    POOL_RESERVED,
    POOL_RESERVED_HIGHEST,
    POOL_USED,
    POOL_USED_HIGHEST,
};

enum { GRAPH_USED, GRAPH_USED_HIGHEST, GRAPH_RESERVED, GRAPH_RESERVED_HIGHEST };

static CudaError find_pool(Handle handle, MemoryPool **out) {
    *out = handle_object(HANDLE_POOL, handle);
    return *out ? cudaSuccess : cudaErrorInvalidValue;
}

CudaError pool_location(const CudaMemLocation *location, int type, Context **out) {
    if (!location || location->type < LOCATION_TYPE_DEVICE || type < ALLOCATION_TYPE_PINNED)
        return cudaErrorInvalidValue;
    if (location->type == LOCATION_TYPE_DEVICE && type == ALLOCATION_TYPE_PINNED)
        return context_find(location->id, out);
    complain_of_unsupported("pools of host or managed memory");
    return cudaErrorNotSupported;
}

static CudaError allocate_in_order(void **pointer, size_t size, MemoryPool *pool, Stream *stream) {
    if (!pointer)
        return cudaErrorInvalidValue;
    *pointer = NULL;
    if (!size)
        return cudaSuccess;
    Work work = {.kind = WORK_ALLOCATE, .context = pool->context, .memory.size = size};
    if (stream->capture) {
        CUDA_TRY(allocation_reserve_address(size, &work.memory.address));
        *pointer = as_pointer(work.memory.address);
        return stream_enqueue(stream, &work);
    }
    Allocation *allocation;
    CUDA_TRY(allocation_create_in_pool(pool, size, &allocation));
    *pointer = as_pointer(allocation->address);
    return cudaSuccess;
}

API cudaMallocAsync(void **pointer, size_t size, Handle handle) {
    ENTER_STREAM(handle);
    return result(allocate_in_order(pointer, size, memory_pool_current(stream->context), stream));
}
PER_THREAD(cudaMallocAsync, _ptsz, void **, size_t, Handle);

API cudaMallocFromPoolAsync(void **pointer, size_t size, Handle pool_handle, Handle handle) {
    ENTER_STREAM(handle);
    MemoryPool *pool;
    CHECK(find_pool(pool_handle, &pool));
    return result(allocate_in_order(pointer, size, pool, stream));
}
PER_THREAD(cudaMallocFromPoolAsync, _ptsz, void **, size_t, Handle, Handle);

API cudaFreeAsync(void *pointer, Handle handle) {
    ENTER_STREAM(handle);
    if (!pointer)
        return cudaSuccess;
    if (!stream->capture) {
        Allocation *allocation;
        CHECK(allocation_find_to_free((uintptr_t)pointer, FROM_MALLOC, &allocation));
        allocation_note_free(allocation);
    }
    return result(stream_submit(stream, &(Work){.kind = WORK_FREE, .memory.address = (uintptr_t)pointer}));
}
PER_THREAD(cudaFreeAsync, _ptsz, void *, Handle);

API cudaMemPoolCreate(Handle *handle, const CudaMemPoolProps *properties) {
    ENTER();
    REQUIRE(handle && properties);
    Context *context;
    CHECK(pool_location(&properties->location, properties->allocType, &context));
    MemoryPool *pool = memory_pool_create(context);
    pool->size_limit = properties->maxSize;
    *handle = pool->handle;
    return cudaSuccess;
}

API cudaMemPoolDestroy(Handle handle) {
    ENTER();
    MemoryPool *pool;
    CHECK(find_pool(handle, &pool));
    REQUIRE(handle != pool->context->default_pool);
    memory_pool_destroy(pool);
    return cudaSuccess;
}

API cudaMemGetDefaultMemPool(Handle *handle, const CudaMemLocation *location, int type) {
    ENTER();
    REQUIRE(handle);
    Context *context;
    CHECK(pool_location(location, type, &context));
    *handle = memory_pool_default(context)->handle;
    return cudaSuccess;
}

API cudaMemGetMemPool(Handle *handle, const CudaMemLocation *location, int type) {
    ENTER();
    REQUIRE(handle);
    Context *context;
    CHECK(pool_location(location, type, &context));
    *handle = memory_pool_current(context)->handle;
    return cudaSuccess;
}

API cudaMemSetMemPool(const CudaMemLocation *location, int type, Handle handle) {
    ENTER();
    Context *context;
    MemoryPool *pool;
    CHECK(pool_location(location, type, &context));
    CHECK(find_pool(handle, &pool));
    REQUIRE(pool->context == context);
    context->current_pool = handle;
    return cudaSuccess;
}

API cudaDeviceGetDefaultMemPool(Handle *handle, int ordinal) {
    return cudaMemGetDefaultMemPool(handle, &(CudaMemLocation){LOCATION_TYPE_DEVICE, ordinal}, ALLOCATION_TYPE_PINNED);
}

API cudaDeviceGetMemPool(Handle *handle, int ordinal) {
    return cudaMemGetMemPool(handle, &(CudaMemLocation){LOCATION_TYPE_DEVICE, ordinal}, ALLOCATION_TYPE_PINNED);
}

API cudaDeviceSetMemPool(int ordinal, Handle handle) {
    return cudaMemSetMemPool(&(CudaMemLocation){LOCATION_TYPE_DEVICE, ordinal}, ALLOCATION_TYPE_PINNED, handle);
}

API cudaMemPoolTrimTo(Handle handle, size_t bytes_to_keep) {
    ENTER();
    MemoryPool *pool;
    CHECK(find_pool(handle, &pool));
    memory_pool_trim(pool, bytes_to_keep);
    return cudaSuccess;
}

static CudaError get_attribute(const MemoryPool *pool, int attribute, void *value) {
    if (!value || attribute < POOL_FIRST_POLICY || attribute > POOL_USED_HIGHEST)
        return cudaErrorInvalidValue;
    const u64 figures[] = {pool->release_threshold, pool->reserved.current, pool->reserved.highest, pool->used.current,
                           pool->used.highest};
    if (attribute < POOL_RELEASE_THRESHOLD)
        memcpy(value, &pool->reuse_policy[attribute - POOL_FIRST_POLICY], sizeof(int));
    else
        memcpy(value, &figures[attribute - POOL_RELEASE_THRESHOLD], sizeof(u64));
    return cudaSuccess;
}

static CudaError set_attribute(MemoryPool *pool, int attribute, const void *value) {
    if (!value || attribute < POOL_FIRST_POLICY)
        return cudaErrorInvalidValue;
    if (attribute < POOL_RELEASE_THRESHOLD)
        pool->reuse_policy[attribute - POOL_FIRST_POLICY] = *(const int *)value;
    else if (attribute == POOL_RELEASE_THRESHOLD)
        pool->release_threshold = *(const u64 *)value;
    else if (attribute == POOL_RESERVED_HIGHEST && !*(const u64 *)value)
        pool->reserved.highest = pool->reserved.current;
    else if (attribute == POOL_USED_HIGHEST && !*(const u64 *)value)
        pool->used.highest = pool->used.current;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

API cudaMemPoolGetAttribute(Handle handle, int attribute, void *value) {
    ENTER();
    MemoryPool *pool;
    CHECK(find_pool(handle, &pool));
    return result(get_attribute(pool, attribute, value));
}

API cudaMemPoolSetAttribute(Handle handle, int attribute, const void *value) {
    ENTER();
    MemoryPool *pool;
    CHECK(find_pool(handle, &pool));
    return result(set_attribute(pool, attribute, value));
}

API cudaMemPoolSetAccess(Handle handle, const CudaMemAccessDesc *accesses, size_t count) {
    ENTER();
    MemoryPool *pool;
    CHECK(find_pool(handle, &pool));
    REQUIRE(accesses || !count);
    for (size_t i = 0; i < count; i++) {
        Context *context;
        CHECK(pool_location(&accesses[i].location, ALLOCATION_TYPE_PINNED, &context));
        pool->access[context->ordinal] = accesses[i].flags;
    }
    return cudaSuccess;
}

API cudaMemPoolGetAccess(u32 *flags, Handle handle, const CudaMemLocation *location) {
    ENTER();
    REQUIRE(flags);
    MemoryPool *pool;
    Context *context;
    CHECK(find_pool(handle, &pool));
    CHECK(pool_location(location, ALLOCATION_TYPE_PINNED, &context));
    *flags = pool->access[context->ordinal];
    return cudaSuccess;
}

/* 0 for a number that is no cudaGraphMemAttributeType. */
static int as_pool_attribute(u32 attribute) {
    static const int same[] = {[GRAPH_USED] = POOL_USED,
                               [GRAPH_USED_HIGHEST] = POOL_USED_HIGHEST,
                               [GRAPH_RESERVED] = POOL_RESERVED,
                               [GRAPH_RESERVED_HIGHEST] = POOL_RESERVED_HIGHEST};
    return attribute < COUNT_OF(same) ? same[attribute] : 0;
}

API cudaDeviceGetGraphMemAttribute(int ordinal, u32 attribute, void *value) {
    ENTER();
    Context *context;
    CHECK(context_find(ordinal, &context));
    return result(get_attribute(memory_pool_for_graphs(context), as_pool_attribute(attribute), value));
}

API cudaDeviceSetGraphMemAttribute(int ordinal, u32 attribute, const void *value) {
    ENTER();
    Context *context;
    CHECK(context_find(ordinal, &context));
    return result(set_attribute(memory_pool_for_graphs(context), as_pool_attribute(attribute), value));
}

API cudaDeviceGraphMemTrim(int ordinal) {
    ENTER();
    Context *context;
    CHECK(context_find(ordinal, &context));
    memory_pool_trim(memory_pool_for_graphs(context), 0);
    return cudaSuccess;
}
