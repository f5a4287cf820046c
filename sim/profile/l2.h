/* The L2 cache and the DRAM behind it. */
#pragma once

#include "sim/counters.h"
#include "sim/gpu.h"
#include "sim/profile/footprint.h"
#include "sim/profile/server.h"

/* One warp's request on its way through the memory system.
 *
 * A warp is followed ahead of its operands, as the assembler hoists loads. So a request takes its place in the queues
 * `now`, which keeps them in order, and its latency counts from `start`. */
typedef struct {
    u32 sm;
    f64 now, start;
    f64 served;         /* when the slowest queue so far is done with it */
    f64 drained;        /* when its stores have reached L2 */
    Counters *counters; /* of its source line */
} Transfer;

static inline void transfer_queue(Transfer *transfer, Server *server, f64 cycles) {
    f64 served = transfer->now + server_take(server, transfer->now, cycles) + cycles;
    transfer->served = MAX(transfer->served, served);
}

static inline f64 transfer_done(const Transfer *transfer, u64 latency) {
    return MAX(transfer->start, transfer->served) + (f64)latency;
}

/* The last lines to reach some state; the oldest is written back to make room. */
typedef struct {
    u32 *numbers;
    u32 capacity;
    u64 count;
} LineQueue;

/* A share of the addresses, with the DRAM channel that holds them. */
typedef struct {
    Server cache, channel;
    u32 last_updated; /* the line of its last atomic */
} Slice;

typedef struct {
    const Gpu *gpu;
    Cache cache;
    LineQueue dirty, partial;
    Slice *slices;
    f64 read_cycles, write_cycles, atomic_cycles, burst_cycles; /* of a slice for each sector, and of a channel */
} L2;

void l2_create(L2 *l2, const Gpu *gpu);
void l2_reset(L2 *l2);
void l2_free(L2 *l2);

/* These two return when the answer is back at the SM. */
f64 l2_read(L2 *l2, Transfer *transfer, u32 number, u32 sectors);
f64 l2_update(L2 *l2, Transfer *transfer, LineUse use, bool is_float);

/* `sent` says how many sectors this adds to the traffic. `mask` matters only if the use is partial. */
void l2_write(L2 *l2, Transfer *transfer, LineUse use, const ByteMask *mask, u32 sent);
