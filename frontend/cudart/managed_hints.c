/* Advice and prefetching for managed memory, which has only one copy here. They are checked and can be read back. */
#include "frontend/cuda/allocation.h"
#include "frontend/cudart/entry.h"
#include "frontend/cudart/versions.h"

enum {
    SET_READ_MOSTLY = 1,
    UNSET_READ_MOSTLY,
    SET_PREFERRED,
    UNSET_PREFERRED,
    SET_ACCESSED_BY,
    UNSET_ACCESSED_BY,
};

enum {
    RANGE_READ_MOSTLY = 1,
    RANGE_PREFERRED,
    RANGE_ACCESSED_BY,
    RANGE_PREFETCHED,
    RANGE_PREFERRED_TYPE,
    RANGE_PREFERRED_ID,
    RANGE_PREFETCHED_TYPE,
    RANGE_PREFETCHED_ID,
};

static CudaError find_hints(const void *pointer, size_t size, ManagedHints **out) {
    const Allocation *allocation = memory_find(driver.memory, (uintptr_t)pointer);
    if (!allocation || allocation->kind != MEMORY_MANAGED || !memory_bytes(driver.memory, (uintptr_t)pointer, size))
        return cudaErrorInvalidValue;
    *out = &((Origin *)allocation->origin)->hints;
    return cudaSuccess;
}

static CudaError find_location(CudaMemLocation location, int *out) {
    Context *context;
    *out = location.type == LOCATION_TYPE_DEVICE ? location.id : LOCATION_HOST;
    if (location.type == LOCATION_TYPE_DEVICE)
        return context_find(location.id, &context);
    return location.type >= LOCATION_TYPE_HOST && location.type <= LOCATION_TYPE_LAST ? cudaSuccess
                                                                                      : cudaErrorInvalidValue;
}

static CudaError note_prefetch(const void *pointer, size_t size, CudaMemLocation location) {
    ManagedHints *hints;
    int place;
    CUDA_TRY(find_location(location, &place));
    CUDA_TRY(find_hints(pointer, size, &hints));
    hints->prefetched = place;
    return cudaSuccess;
}

API cudaMemPrefetchAsync_v2(const void *pointer, size_t size, CudaMemLocation location, u32 flags, Handle handle) {
    ENTER_STREAM(handle);
    REQUIRE(!flags);
    return result(note_prefetch(pointer, size, location));
}
PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz, const void *, size_t, CudaMemLocation, u32, Handle);

/* Location i holds from range firsts[i] on. */
API cudaMemPrefetchBatchAsync(void **pointers, const size_t *sizes, size_t count, const CudaMemLocation *locations,
                              const size_t *firsts, size_t location_count, u64 flags, Handle handle) {
    ENTER_STREAM(handle);
    REQUIRE(pointers && sizes && locations && firsts && location_count && !flags);
    for (size_t i = 0, location = 0; i < count; i++) {
        location += location + 1 < location_count && firsts[location + 1] == i;
        CHECK(note_prefetch(pointers[i], sizes[i], locations[location]));
    }
    return cudaSuccess;
}
PER_THREAD(cudaMemPrefetchBatchAsync, _ptsz, void **, const size_t *, size_t, const CudaMemLocation *, const size_t *,
           size_t, u64, Handle);

API cudaMemAdvise_v2(const void *pointer, size_t size, int advice, CudaMemLocation location) {
    ENTER();
    ManagedHints *hints;
    int place = LOCATION_NONE;
    CHECK(find_hints(pointer, size, &hints));
    if (advice == SET_PREFERRED || advice == SET_ACCESSED_BY || advice == UNSET_ACCESSED_BY)
        CHECK(find_location(location, &place));
    u64 bit = (u64)1 << ((place + 1) & 63);
    switch (advice) {
    case SET_READ_MOSTLY:
    case UNSET_READ_MOSTLY: hints->read_mostly = advice == SET_READ_MOSTLY; break;
    case SET_PREFERRED:
    case UNSET_PREFERRED: hints->preferred = place; break;
    case SET_ACCESSED_BY: hints->accessed_by |= bit; break;
    case UNSET_ACCESSED_BY: hints->accessed_by &= ~bit; break;
    default: return result(cudaErrorInvalidValue);
    }
    return cudaSuccess;
}

static int location_type(int place) {
    return place == LOCATION_NONE ? 0 : place == LOCATION_HOST ? LOCATION_TYPE_HOST : LOCATION_TYPE_DEVICE;
}

static void list_accessors(u64 bits, int *places, size_t room) {
    for (size_t i = 0; i < room; i++, bits &= bits - 1)
        places[i] = bits ? __builtin_ctzll(bits) - 1 : LOCATION_NONE;
}

API cudaMemRangeGetAttribute(int *value, size_t value_size, int attribute, const void *pointer, size_t size) {
    ENTER();
    ManagedHints *hints;
    REQUIRE(value && value_size >= sizeof(int));
    CHECK(find_hints(pointer, size, &hints));
    switch (attribute) {
    case RANGE_READ_MOSTLY: *value = hints->read_mostly; break;
    case RANGE_ACCESSED_BY: list_accessors(hints->accessed_by, value, value_size / sizeof(int)); break;
    case RANGE_PREFERRED:
    case RANGE_PREFERRED_ID: *value = hints->preferred; break;
    case RANGE_PREFETCHED:
    case RANGE_PREFETCHED_ID: *value = hints->prefetched; break;
    case RANGE_PREFERRED_TYPE: *value = location_type(hints->preferred); break;
    case RANGE_PREFETCHED_TYPE: *value = location_type(hints->prefetched); break;
    default: return result(cudaErrorInvalidValue);
    }
    return cudaSuccess;
}

API cudaMemRangeGetAttributes(int **values, const size_t *value_sizes, const int *attributes, size_t count,
                              const void *pointer, size_t size) {
    REQUIRE(values && value_sizes && attributes);
    for (size_t i = 0; i < count; i++)
        CHECK(cudaMemRangeGetAttribute(values[i], value_sizes[i], attributes[i], pointer, size));
    return cudaSuccess;
}

API cudaStreamAttachMemAsync(Handle handle, void *pointer, size_t size, u32 flags) {
    enum { ATTACH_FLAGS = 7 };
    ENTER_STREAM(handle);
    ManagedHints *hints;
    REQUIRE(flags <= ATTACH_FLAGS && bit_count(flags) == 1);
    return result(find_hints(pointer, size, &hints));
}
PER_THREAD(cudaStreamAttachMemAsync, _ptsz, Handle, void *, size_t, u32);
