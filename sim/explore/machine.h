/* A launch whose threads are stepped one at a time, and which can start again from the same memory.
 *
 * All its blocks are on the GPU together. Threads run freely until their driver holds them, usually before an access.
 */
#pragma once

#include "sim/engine/old_values.h"
#include "sim/explore/explore.h"
#include "sim/observer.h"

/* An address that is the same in every execution, and tells the blocks' shared and the threads' local memory apart. */
typedef u64 Place;

static inline Space place_space(Place place) {
    return place >= LOCAL_WINDOW ? SPACE_LOCAL : place >= SHARED_WINDOW ? SPACE_SHARED : SPACE_GLOBAL;
}

static inline u64 place_address(Place place) {
    return place >= SHARED_WINDOW ? (u32)place : place;
}

typedef struct {
    Warp *warp;
    u32 number, lane;
    u32 accesses; /* to global and shared memory, before the current one */

    /* The access that it is about to make, or is making. */
    const OpDetail *detail;
    Place place;
    u8 *bytes;  /* NULL in local memory */
    u32 forced; /* a bit for each element that is to be found in memory as `read` has it */
    u64 read[MAX_ACCESS_ELEMENTS], written[MAX_ACCESS_ELEMENTS];
} Thread;

/* Any hook but `holds` may be NULL. */
typedef struct {
    /* Before each operation. Returns lanes that are to stop for good. */
    u32 (*inspect)(Machine *machine, Warp *warp, const Op *op);
    /* Whether the thread waits before its access to global or shared memory. */
    bool (*holds)(Machine *machine, Thread *thread);
    void (*accessed)(Machine *machine, Thread *thread);
    Observer synchronisation; /* its hooks for barriers and meetings, which get the machine as `self` */
    bool lets_lanes_poll;     /* otherwise a waiting loop goes round until the driver stops it */
} Driver;

typedef struct {
    u64 spent, limit;
} Budget;

static inline bool budget_exhausted(const Budget *budget) {
    return budget->spent > budget->limit;
}

struct Machine {
    Device device;
    Observer observer;
    Kernel *kernel;
    Run *run;
    const Driver *driver; /* NULL once the engine has taken over */
    void *context;        /* the driver's */
    Budget budget;        /* past it, threads stop where they are */
    VEC(Block *) blocks;
    Thread *threads;
    u32 thread_count, threads_per_block;
    VEC(Thread *) held;
    Thread *released;
    Block *faulted;
    OldValues old_values; /* of global memory */
};

/* Refuses what cannot be stepped or started again. */
GsStatus machine_create(const Device *device, const Launch *launch, Machine **out, GsError *err);

/* Puts memory back as it was before the launch. */
void machine_rewind(Machine *machine);

/* Starts afresh, and runs until every thread is held, waits or has ended. */
void machine_start(Machine *machine, const Driver *driver, void *context);

/* Lets held[index] make its access, and runs likewise. The last held thread takes its position. */
void machine_step(Machine *machine, u32 index);

/* Lets the lanes that poll look again. */
void machine_nudge(Machine *machine);

bool machine_has_ended(const Machine *machine);

/* The finding of a faulted machine, or else that of a deadlock. The caller frees it. */
Finding machine_explain(Machine *machine);

/* Leaves the rest of the launch to run_advance, and its changes to memory in place. */
void machine_hand_over(Machine *machine);

static inline Thread *warp_threads(const Machine *machine, const Warp *warp) {
    return &machine->threads[warp->block->number * machine->threads_per_block + (u64)warp->index * WARP_SIZE];
}

static inline const Access *thread_access(const Thread *thread) {
    return &thread->detail->insn->access;
}

static inline Place thread_place(const Thread *thread, u32 element) {
    return thread->place + (u64)element * thread_access(thread)->element_bytes;
}

static inline u8 *thread_bytes(const Thread *thread, u32 element) {
    return thread->bytes + (size_t)element * thread_access(thread)->element_bytes;
}

static inline bool node_accesses(NodeKind kind) {
    return kind == NODE_LOAD || kind == NODE_STORE || kind == NODE_ATOMIC;
}
