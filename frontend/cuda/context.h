/* One of the GPUs that a program sees. */
#pragma once

#include "frontend/cuda/driver.h"
#include "frontend/cuda/handle.h"
#include "frontend/cuda/order.h"

typedef enum {
    LIMIT_STACK,
    LIMIT_PRINTF_BUFFER,
    LIMIT_HEAP,
    LIMIT_SYNC_DEPTH,
    LIMIT_PENDING_LAUNCHES,
    LIMIT_L2_FETCH,
    LIMIT_PERSISTING_L2,
    LIMIT_COUNT
} Limit;

typedef struct Context {
    u32 ordinal;
    u32 flags, cache_config; /* kept for the program to read back */
    u64 limits[LIMIT_COUNT];
    u64 allocated_bytes;
    bool *peers; /* by ordinal: whether access to its memory is enabled */
    Handle legacy_stream, default_pool, current_pool, graph_pool; /* each made on first use */
    Clock all_work;
    Clock blocking_work; /* of the legacy stream, and the streams that synchronise with it */
    CudaError fault;     /* once it is set, no more work is executed */
    bool fault_seen;     /* the program has waited since, and from then on gets it from every call */
    VEC(char) output;    /* what kernels have printed since the program last waited */
} Context;

void contexts_create(void);
void contexts_note_lost_output(void);

/* Fails for an ordinal that there is no GPU for. */
CudaError context_find(int ordinal, Context **out);
Context *context_at(u32 ordinal);

/* The calling thread's. */
Context *context_current(void);
void context_make_current(const Context *context);

/* The sticky error, once the program can know of it. */
CudaError context_status(const Context *context);

void context_add_output(Context *context, const char *text, size_t length);
void context_flush_output(Context *context);

/* Waits for the operations of `clock`, which then happen before all that the host does. */
CudaError context_wait(Context *context, const Clock *clock);

/* The same if they have completed, and otherwise cudaErrorNotReady. */
CudaError context_poll(Context *context, const Clock *clock);

CudaError context_synchronize(Context *context);

bool limit_is_supported(Limit limit);
CudaError context_set_limit(Context *context, Limit limit, u64 value);

/* Waits for its work, and destroys all that belongs to it. */
void context_reset(Context *context);
