#include "frontend/cuda/allocation.h"

#include "frontend/cuda/checking.h"
#include "frontend/cuda/complaint.h"

#include <inttypes.h>
#include <sys/mman.h>

enum {
    HOST_GAP_BYTES = 4096, /* after mapped memory, so that a kernel's overrun lands in no other allocation */
    NEARBY_BYTES = 1 << 20,
};

static const struct {
    MemoryKind kind;
    bool host_mapped; /* we map it into the host, at the same address */
    const char *description, *freed_by;
} SOURCES[] = {
    [FROM_MALLOC] = {MEMORY_DEVICE, false, "device memory", "cudaFree"},
    [FROM_MALLOC_MANAGED] = {MEMORY_MANAGED, true, "managed memory", "cudaFree"},
    [FROM_MALLOC_HOST] = {MEMORY_PINNED, true, "pinned host memory", "cudaFreeHost"},
    [FROM_REGISTRATION] = {MEMORY_PINNED, false, "registered host memory", "cudaHostUnregister"},
    [FROM_MALLOC_ARRAY] = {MEMORY_ARRAY, false, "an array", "cudaFreeArray"},
    [FROM_MANAGED_VARIABLE] = {MEMORY_MANAGED, true, "a __managed__ variable", "no call"},
};

static bool takes_gpu_memory(Source source) {
    return source == FROM_MALLOC || source == FROM_MALLOC_ARRAY;
}

static void adopt(Context *context, Source source, Allocation *allocation) {
    Origin *origin = allocation->origin = NEW(Origin);
    origin->source = source;
    origin->hints = (ManagedHints){.preferred = LOCATION_NONE, .prefetched = LOCATION_NONE};
    backtrace_capture(&origin->made);
    allocation->device = context->ordinal;
    checking_note_allocation(allocation);
    if (takes_gpu_memory(source))
        context->allocated_bytes += allocation->size;
}

static bool map_into_host(u64 size, MemoryKind kind, Allocation **out) {
    if (size > DEFAULT_DEVICE_SPAN)
        return false;
    void *bytes =
        mmap(NULL, size + HOST_GAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    GsError err;
    if (memory_map(driver.memory, (uintptr_t)bytes, size, bytes, kind, out, &err) == GS_OK)
        return true;
    munmap(bytes, size + HOST_GAP_BYTES);
    return false;
}

static bool has_room(const Context *context, u64 size) {
    return size <= driver.gpu->memory_bytes - context->allocated_bytes;
}

CudaError allocation_create(Context *context, Source source, u64 size, Allocation **out) {
    if (takes_gpu_memory(source) && !has_room(context, size))
        return cudaErrorMemoryAllocation;
    GsError err;
    if (SOURCES[source].host_mapped) {
        if (!map_into_host(size, SOURCES[source].kind, out))
            return cudaErrorMemoryAllocation;
    } else if (memory_allocate(driver.memory, size, SOURCES[source].kind, out, &err) != GS_OK) {
        return complain_of_error(cudaErrorMemoryAllocation, &err); /* the GPU would have had room */
    }
    adopt(context, source, *out);
    return cudaSuccess;
}

static void charge_to(MemoryPool *pool, Allocation *allocation) {
    ((Origin *)allocation->origin)->pool = pool->handle;
    memory_pool_take(pool, allocation->size);
}

CudaError allocation_create_in_pool(MemoryPool *pool, u64 size, Allocation **out) {
    if (pool->size_limit && size > pool->size_limit - pool->used.current)
        return cudaErrorMemoryAllocation;
    CUDA_TRY(allocation_create(pool->context, FROM_MALLOC, size, out));
    charge_to(pool, *out);
    return cudaSuccess;
}

CudaError allocation_register(Context *context, void *host, u64 size, Allocation **out) {
    GsError err;
    if (is_device_address((uintptr_t)host))
        return cudaErrorInvalidValue;
    if (memory_map(driver.memory, (uintptr_t)host, size, host, MEMORY_PINNED, out, &err) != GS_OK)
        return cudaErrorHostMemoryAlreadyRegistered;
    adopt(context, FROM_REGISTRATION, *out);
    return cudaSuccess;
}

CudaError allocation_reserve_address(u64 size, u64 *address) {
    Allocation *allocation;
    CUDA_TRY(allocation_create(context_current(), FROM_MALLOC, size, &allocation));
    *address = allocation->address;
    allocation_destroy(allocation);
    return cudaSuccess;
}

CudaError allocation_revive(Context *context, u64 address, u64 size) {
    if (memory_find(driver.memory, address))
        return cudaSuccess;
    GsError err;
    Allocation *allocation;
    if (!has_room(context, size) ||
        memory_map(driver.memory, address, size, NULL, MEMORY_DEVICE, &allocation, &err) != GS_OK)
        return cudaErrorMemoryAllocation;
    adopt(context, FROM_MALLOC, allocation);
    charge_to(memory_pool_for_graphs(context), allocation);
    return cudaSuccess;
}

static CudaError explain_unknown_pointer(u64 address) {
    const Allocation *near = allocation_near(address);
    const Origin *origin = near && near->freed && near->address == address ? near->origin : NULL;
    if (origin && origin->freed_by_reset) /* as destructors often do, to no harm */
        return cudaErrorInvalidValue;
    if (origin)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_FREE, address, "frees memory a second time");
    return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_FREE, 0,
                              "is given a pointer that CUDA did not allocate");
}

CudaError allocation_find_to_free(u64 address, Source source, Allocation **out) {
    Allocation *allocation = *out = memory_find(driver.memory, address);
    if (!allocation)
        return source == FROM_REGISTRATION ? cudaErrorHostMemoryNotRegistered : explain_unknown_pointer(address);
    const Origin *origin = allocation->origin;
    if (!origin)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_FREE, 0, "is given %s",
                                  allocation->kind == MEMORY_HEAP ? "memory that a kernel allocated"
                                                                  : "the address of a variable");
    if (origin->source != source && !(origin->source == FROM_MALLOC_MANAGED && source == FROM_MALLOC))
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_FREE, address, "is given %s, which %s frees",
                                  SOURCES[origin->source].description, SOURCES[origin->source].freed_by);
    if (address != allocation->address)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_FREE, address,
                                  "is given a pointer %" PRIu64 " bytes into an allocation, and not its start",
                                  address - allocation->address);
    return cudaSuccess;
}

void allocation_note_free(Allocation *allocation) {
    backtrace_capture(&((Origin *)allocation->origin)->freed);
}

void allocation_destroy(Allocation *allocation) {
    const Origin *origin = allocation->origin;
    MemoryPool *pool = handle_object(HANDLE_POOL, origin->pool);
    if (pool)
        memory_pool_give_back(pool, allocation->size);
    if (takes_gpu_memory(origin->source))
        context_at(allocation->device)->allocated_bytes -= allocation->size;
    if (SOURCES[origin->source].host_mapped)
        munmap(allocation->bytes, allocation->size + HOST_GAP_BYTES);
    memory_free(driver.memory, allocation);
}

CudaError allocation_free(u64 address, Source source) {
    Allocation *allocation;
    CUDA_TRY(allocation_find_to_free(address, source, &allocation));
    Context *context = context_at(allocation->device);
    CUDA_TRY(context_wait(context, &context->all_work));
    CUDA_TRY(allocation_find_to_free(address, source, &allocation)); /* other threads ran meanwhile */
    allocation_note_free(allocation);
    allocation_destroy(allocation);
    return cudaSuccess;
}

bool allocation_is_reachable(const Allocation *allocation, const Context *context) {
    const Origin *origin = allocation->origin;
    if (!origin || origin->source != FROM_MALLOC || allocation->device == context->ordinal)
        return true;
    if (!origin->pool)
        return context->peers[allocation->device];
    const MemoryPool *pool = handle_object(HANDLE_POOL, origin->pool);
    return !pool || origin->pool == pool->context->graph_pool || pool->access[context->ordinal];
}

void allocations_reset(const Context *context) {
    u64 address = 0;
    for (Allocation *allocation; (allocation = memory_next(driver.memory, address));) {
        address = allocation->address + 1;
        Origin *origin = allocation->origin;
        if (!origin || allocation->device != context->ordinal || origin->source == FROM_MANAGED_VARIABLE)
            continue;
        origin->freed_by_reset = true;
        allocation_note_free(allocation);
        allocation_destroy(allocation);
    }
}

const Allocation *allocation_near(u64 address) {
    const Allocation *near = memory_nearest(driver.memory, address);
    bool close = near && address + NEARBY_BYTES >= near->address && address < near->address + near->size + NEARBY_BYTES;
    return close ? near : NULL;
}
