/* Device memory: a table of allocations. A kernel reaches host memory only through it.
 * The table must not change while run_advance is executing. */
#pragma once

#include "sim/base/error.h"

typedef enum {
    MEMORY_DEVICE,   /* cudaMalloc and its kin */
    MEMORY_MANAGED,  /* host and device use one address */
    MEMORY_PINNED,   /* likewise */
    MEMORY_VARIABLE, /* a __device__ variable */
    MEMORY_CONSTANT, /* a __constant__ variable; kernels only read it */
    MEMORY_HEAP,     /* what malloc in a kernel draws from */
    MEMORY_ARRAY,    /* texels */
} MemoryKind;

typedef struct {
    u64 address, size;
    u8 *bytes;
    MemoryKind kind;
    u32 id;     /* from 1, in order of creation */
    u32 device; /* the owner's ordinal; the engine ignores it */
    bool owns_bytes;
    bool freed;     /* kept, without bytes, so that a later use can be named */
    char *name;     /* for reports; may be NULL */
    void *origin;   /* its creator's record of it, from malloc; freed when the allocation is forgotten */
    void *observed; /* an observer's state for these bytes */
    void (*release_observed)(void *observed); /* called when the bytes go, unless it is NULL */
} Allocation;

typedef struct Memory Memory;

/* memory_allocate hands out addresses from this range, which the caller keeps clear of other uses. */
#define DEFAULT_DEVICE_BASE 0x200000000000U
#define DEFAULT_DEVICE_SPAN 0x100000000000U

Memory *memory_create(u64 base, u64 span);
void memory_destroy(Memory *memory);

/* Zeroed bytes that cost the host nothing until they are touched, at a fresh address aligned as CUDA's are, with
 * unmapped addresses on both sides. Allocations stay at one host address for their whole life. */
GsStatus memory_allocate(Memory *memory, u64 size, MemoryKind kind, Allocation **out, GsError *err);

/* An allocation at a given device address, which must not overlap a live one. With `bytes` NULL it gets zeroed
 * bytes of its own; otherwise the caller's serve, and must outlive it. */
GsStatus memory_map(Memory *memory, u64 address, u64 size, void *bytes, MemoryKind kind, Allocation **out,
                    GsError *err);

void memory_free(Memory *memory, Allocation *allocation);
void allocation_set_name(Allocation *allocation, const char *name);

/* The live allocation that holds `address`, or NULL. */
Allocation *memory_find(const Memory *memory, u64 address);

/* The host bytes behind a range that lies inside one live allocation, or NULL. */
u8 *memory_bytes(const Memory *memory, u64 address, u64 size);

/* For explaining a bad address: the live or recently freed allocation that holds it or lies closest; or NULL. */
const Allocation *memory_nearest(const Memory *memory, u64 address);

/* Live allocations in address order: the first that starts at or after `address`, or NULL. */
Allocation *memory_next(const Memory *memory, u64 address);
