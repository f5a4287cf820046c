/* The memory that a program allocates, of every kind, and where each allocation came from. */
#pragma once

#include "frontend/binary/backtrace.h"
#include "frontend/cuda/pool.h"

/* Each is freed by a call of its own. */
typedef enum {
    FROM_MALLOC,
    FROM_MALLOC_MANAGED,
    FROM_MALLOC_HOST,
    FROM_REGISTRATION,
    FROM_MALLOC_ARRAY,
    FROM_MANAGED_VARIABLE,
} Source;

enum { LOCATION_HOST = -1, LOCATION_NONE = -2 };

/* What the program has said about managed memory. It has no effect, and holds for the whole allocation. */
typedef struct {
    bool read_mostly;
    int preferred, prefetched; /* ordinals, or LOCATION_* */
    u64 accessed_by;           /* bit 0 is the host, and bit 1 + n is GPU n */
} ManagedHints;

/* Allocation.origin. Variables and the heap have none. */
typedef struct {
    Source source;
    u32 flags; /* the program's */
    Handle pool;
    bool freed_by_reset;
    ManagedHints hints;
    Backtrace made, freed;
} Origin;

static inline void *as_pointer(u64 address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): CUDA hands out addresses as pointers */
}

static inline bool is_device_address(u64 address) {
    return address - DEFAULT_DEVICE_BASE < DEFAULT_DEVICE_SPAN;
}

/* `size` is above 0, and `source` is not FROM_REGISTRATION. */
CudaError allocation_create(Context *context, Source source, u64 size, Allocation **out);
CudaError allocation_create_in_pool(MemoryPool *pool, u64 size, Allocation **out);
CudaError allocation_register(Context *context, void *host, u64 size, Allocation **out);

/* A graph's allocation keeps one address, and is live from each execution of its node until it is freed. */
CudaError allocation_reserve_address(u64 size, u64 *address);
CudaError allocation_revive(Context *context, u64 address, u64 size);

/* The allocation that starts at `address` and that the call for `source` may free. Otherwise a finding says why not. */
CudaError allocation_find_to_free(u64 address, Source source, Allocation **out);

/* Makes the current call the one that freed it, in reports. */
void allocation_note_free(Allocation *allocation);

/* At once: the caller has waited for work that may use it. */
void allocation_destroy(Allocation *allocation);

/* Finds it, waits for its GPU's work and destroys it. */
CudaError allocation_free(u64 address, Source source);

/* Whether kernels on that GPU may use it. */
bool allocation_is_reachable(const Allocation *allocation, const Context *context);

void allocations_reset(const Context *context);

/* The live or freed allocation that a bad address most likely belongs to, or NULL. */
const Allocation *allocation_near(u64 address);
