#include "sim/services/heap.h"

#include "sim/observer.h"

#include <inttypes.h>

enum { WORD_BITS = 64 };

typedef struct Heap {
    u64 address, size, granules;
    u32 allocation_id;
    u64 *used, *starts; /* a bit for each granule: it is part of a block; it is the first of one */
    u64 next;           /* where the search goes on */
    u64 too_large;      /* the least request that has failed since the last free, in granules */
    u64 blocks;
} Heap;

void heap_destroy(Heap *heap) {
    if (!heap)
        return;
    free(heap->used);
    free(heap->starts);
    free(heap);
}

GsStatus heap_prepare(Device *device, GsError *err) {
    Heap *old = device->heap;
    Allocation *allocation = old ? memory_find(device->memory, old->address) : NULL;
    if (allocation && allocation->id == old->allocation_id) {
        if (old->blocks || old->size == device->heap_bytes)
            return GS_OK;
        memory_free(device->memory, allocation);
    }
    heap_destroy(old);
    device->heap = NULL;
    if (memory_allocate(device->memory, MAX(device->heap_bytes, 1), MEMORY_HEAP, &allocation, err) != GS_OK)
        return gs_context(err, "the heap for malloc in kernels");
    allocation_set_name(allocation, "device heap");
    Heap *heap = NEW(Heap);
    *heap = (Heap){.address = allocation->address,
                   .size = device->heap_bytes,
                   .granules = device->heap_bytes / HEAP_GRANULE,
                   .allocation_id = allocation->id,
                   .too_large = UINT64_MAX};
    heap->used = calloc(heap->granules / WORD_BITS + 1, sizeof(u64));
    heap->starts = calloc(heap->granules / WORD_BITS + 1, sizeof(u64));
    if (!heap->used || !heap->starts) {
        heap_destroy(heap);
        memory_free(device->memory, allocation);
        return gs_fail(err, GS_NO_MEMORY, "no host memory for a device heap of %" PRIu64 " bytes", device->heap_bytes);
    }
    device->heap = heap;
    return GS_OK;
}

/* The first bit in [from, end) that has `value`; or `end`. */
static u64 find_bit(const u64 *bits, u64 from, u64 end, bool value) {
    for (; from < end; from = (from / WORD_BITS + 1) * WORD_BITS) {
        u64 word = (value ? bits[from / WORD_BITS] : ~bits[from / WORD_BITS]) >> from % WORD_BITS;
        if (word)
            return MIN(from + (u64)__builtin_ctzll(word), end);
    }
    return end;
}

static void flip_bits(u64 *bits, u64 from, u64 end) {
    while (from < end) {
        u64 count = MIN(end - from, WORD_BITS - from % WORD_BITS);
        bits[from / WORD_BITS] ^= UINT64_MAX >> (WORD_BITS - count) << from % WORD_BITS;
        from += count;
    }
}

/* The first free run of `count` granules at or after `from`; or heap->granules. */
static u64 find_room(const Heap *heap, u64 from, u64 count, u64 alignment) {
    for (;;) {
        u64 free_address = heap->address + find_bit(heap->used, from, heap->granules, false) * HEAP_GRANULE;
        u64 start = (round_up(free_address, alignment) - heap->address) / HEAP_GRANULE;
        if (start + count > heap->granules)
            return heap->granules;
        from = find_bit(heap->used, start, start + count, true);
        if (from == start + count)
            return start;
    }
}

static u64 allocate(Heap *heap, u64 size, u64 alignment) {
    if (!heap || !size || size > heap->size || alignment > heap->size || (alignment & (alignment - 1)))
        return 0;
    u64 count = round_up(size, HEAP_GRANULE) / HEAP_GRANULE;
    if (count >= heap->too_large)
        return 0;
    u64 start = find_room(heap, heap->next, count, alignment);
    if (start == heap->granules)
        start = find_room(heap, 0, count, alignment);
    if (start == heap->granules) {
        if (alignment == HEAP_GRANULE)
            heap->too_large = count;
        return 0;
    }
    flip_bits(heap->used, start, start + count);
    flip_bits(heap->starts, start, start + 1);
    heap->next = start + count;
    heap->blocks++;
    return heap->address + start * HEAP_GRANULE;
}

static bool release(Heap *heap, u64 address) {
    if (!heap || address - heap->address >= heap->granules * HEAP_GRANULE || address % HEAP_GRANULE)
        return false;
    u64 start = (address - heap->address) / HEAP_GRANULE, end = start + 1;
    if (find_bit(heap->starts, start, end, true) == end)
        return false;
    /* The block ends at a free granule or at the next block, whichever a word at a time finds first. */
    for (u64 limit = end; end == limit && end < heap->granules;) {
        limit = MIN(end + WORD_BITS, heap->granules);
        end = find_bit(heap->starts, end, find_bit(heap->used, end, limit, false), true);
    }
    flip_bits(heap->used, start, end);
    flip_bits(heap->starts, start, start + 1);
    heap->too_large = UINT64_MAX;
    if (--heap->blocks == 0)
        heap->next = 0;
    return true;
}

void service_malloc(const WarpCall *call) {
    const Observer *observer = call->device->observer;
    u64 gap = observer && observer->heap_changed ? HEAP_GRANULE : 0;
    FOR_EACH_BIT(lane, call->active) {
        u64 alignment = call->src_count > 1 ? MAX(call->src[1]->b64[lane], HEAP_GRANULE) : HEAP_GRANULE;
        u64 size = call->src[0]->b64[lane];
        u64 address = call->dst[0].b64[lane] =
            allocate(call->device->heap, size ? MAX(size, size + gap) : 0, alignment);
        if (address)
            NOTIFY(observer, heap_changed, address, size);
    }
}

void service_free(const WarpCall *call) {
    FOR_EACH_BIT(lane, call->active) {
        u64 address = call->src[0]->b64[lane];
        if (address && !release(call->device->heap, address)) {
            warp_call_fault(call, lane, FINDING_INVALID_FREE,
                            "free of 0x%" PRIx64 ", which malloc did not return or which was freed before", address);
            return;
        }
        if (address)
            NOTIFY(call->device->observer, heap_changed, address, 0);
    }
}
