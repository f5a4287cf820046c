#include "sim/memory.h"

#include "sim/base/alloc.h"

#include <inttypes.h>
#include <string.h>

enum {
    ADDRESS_ALIGNMENT = 512,
    GUARD_BYTES = 64 << 10, /* unmapped addresses between allocations */
    REMEMBERED_FREES = 4096,
};

#define HIGHEST_ADDRESS 0x00ffffffffffffffU

struct Memory {
    VEC(Allocation *) live; /* by address */
    Allocation *freed[REMEMBERED_FREES];
    u64 free_count;
    u64 base, span, next_address;
    u32 last_id;
};

Memory *memory_create(u64 base, u64 span) {
    Memory *memory = NEW(Memory);
    memory->base = memory->next_address = base;
    memory->span = span;
    return memory;
}

static void release_bytes(Allocation *allocation) {
    if (allocation->release_observed)
        allocation->release_observed(allocation->observed);
    allocation->release_observed = NULL;
    if (allocation->owns_bytes)
        free_lazily(allocation->bytes, allocation->size);
    allocation->bytes = NULL;
    allocation->owns_bytes = false;
}

static void forget(Allocation *allocation) {
    if (!allocation)
        return;
    release_bytes(allocation);
    free(allocation->name);
    free(allocation->origin);
    free(allocation);
}

void memory_destroy(Memory *memory) {
    if (!memory)
        return;
    FOR_EACH(allocation, &memory->live)
        forget(*allocation);
    for (u32 i = 0; i < REMEMBERED_FREES; i++)
        forget(memory->freed[i]);
    VEC_FREE(&memory->live);
    free(memory);
}

/* How many live allocations start below `address`. */
static u32 count_below(const Memory *memory, u64 address) {
    u32 low = 0, high = memory->live.count;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (memory->live.items[middle]->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static u64 end_of(const Allocation *allocation) {
    return allocation->address + MAX(allocation->size, 1);
}

static Allocation *overlapping(const Memory *memory, u64 address, u64 size) {
    u32 below = count_below(memory, address + MAX(size, 1));
    return below && end_of(memory->live.items[below - 1]) > address ? memory->live.items[below - 1] : NULL;
}

GsStatus memory_map(Memory *memory, u64 address, u64 size, void *bytes, MemoryKind kind, Allocation **out,
                    GsError *err) {
    if (address == 0 || address > HIGHEST_ADDRESS || size > HIGHEST_ADDRESS - address)
        return gs_fail(err, GS_BAD_INPUT, "%" PRIu64 " bytes at 0x%" PRIx64 " are outside the GPU's address space",
                       size, address);
    const Allocation *other = overlapping(memory, address, size);
    if (other)
        return gs_fail(err, GS_BAD_INPUT, "the allocations at 0x%" PRIx64 " and 0x%" PRIx64 " overlap", address,
                       other->address);
    u8 *backing = bytes ? bytes : calloc_lazily(size);
    if (!backing)
        return gs_fail(err, GS_NO_MEMORY, "the host has no room for %" PRIu64 " bytes of device memory", size);

    Allocation *allocation = NEW(Allocation);
    *allocation = (Allocation){.address = address,
                               .size = size,
                               .bytes = backing,
                               .kind = kind,
                               .id = ++memory->last_id,
                               .owns_bytes = !bytes};
    u32 index = count_below(memory, address);
    VEC_PUSH(&memory->live, allocation);
    memmove(&memory->live.items[index + 1], &memory->live.items[index],
            (memory->live.count - 1 - index) * sizeof(Allocation *));
    *out = memory->live.items[index] = allocation;
    return GS_OK;
}

/* The first free address at or after `from` with guards on both sides, or 0. */
static u64 find_room(const Memory *memory, u64 from, u64 size) {
    while (size < memory->span && from + size + 2 * (u64)GUARD_BYTES <= memory->base + memory->span) {
        const Allocation *other = overlapping(memory, from, size + 2 * (u64)GUARD_BYTES);
        if (!other)
            return from + GUARD_BYTES;
        from = round_up(end_of(other), ADDRESS_ALIGNMENT);
    }
    return 0;
}

GsStatus memory_allocate(Memory *memory, u64 size, MemoryKind kind, Allocation **out, GsError *err) {
    /* Addresses are reused only once the range has run out, so a stale pointer stays recognisable. */
    u64 address = find_room(memory, memory->next_address, size);
    if (!address)
        address = find_room(memory, memory->base, size);
    if (!address)
        return gs_fail(err, GS_NO_MEMORY, "no device addresses are left for %" PRIu64 " bytes", size);
    GS_TRY(memory_map(memory, address, size, NULL, kind, out, err));
    memory->next_address = round_up(end_of(*out), ADDRESS_ALIGNMENT);
    return GS_OK;
}

void memory_free(Memory *memory, Allocation *allocation) {
    u32 index = count_below(memory, allocation->address);
    memmove(&memory->live.items[index], &memory->live.items[index + 1],
            (--memory->live.count - index) * sizeof(Allocation *));
    release_bytes(allocation);
    allocation->freed = true;
    Allocation **slot = &memory->freed[memory->free_count++ % REMEMBERED_FREES];
    forget(*slot);
    *slot = allocation;
}

void allocation_set_name(Allocation *allocation, const char *name) {
    char *copy = name ? must_strdup(name) : NULL;
    free(allocation->name);
    allocation->name = copy;
}

Allocation *memory_find(const Memory *memory, u64 address) {
    return address <= HIGHEST_ADDRESS ? overlapping(memory, address, 1) : NULL;
}

u8 *memory_bytes(const Memory *memory, u64 address, u64 size) {
    const Allocation *allocation = memory_find(memory, address);
    if (!allocation || size > allocation->size - (address - allocation->address))
        return NULL;
    return allocation->bytes + (address - allocation->address);
}

static u64 distance(const Allocation *allocation, u64 address) {
    if (!allocation)
        return UINT64_MAX;
    if (address < allocation->address)
        return allocation->address - address;
    return address < end_of(allocation) ? 0 : address - end_of(allocation) + 1;
}

const Allocation *memory_nearest(const Memory *memory, u64 address) {
    u32 below = count_below(memory, address);
    const Allocation *nearest = below ? memory->live.items[below - 1] : NULL;
    if (distance(memory_next(memory, address), address) < distance(nearest, address))
        nearest = memory_next(memory, address);
    for (u64 age = 1; age <= MIN(memory->free_count, REMEMBERED_FREES); age++) {
        const Allocation *freed = memory->freed[(memory->free_count - age) % REMEMBERED_FREES];
        if (distance(freed, address) < distance(nearest, address))
            nearest = freed;
    }
    return nearest;
}

Allocation *memory_next(const Memory *memory, u64 address) {
    u32 index = count_below(memory, address);
    return index < memory->live.count ? memory->live.items[index] : NULL;
}
