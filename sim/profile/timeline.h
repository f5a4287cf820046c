/* Replays a launch in time: blocks go to SMs as these have room, and each warp follows the events that the engine
 * left for it. The engine runs ahead by a bounded number of events. */
#pragma once

#include "sim/profile/hierarchy.h"
#include "sim/profile/script.h"

typedef enum {
    EVENT_STRETCH, /* `id` is its tally; the events of its accesses follow */
    EVENT_BARRIER, /* `id` has a bit for each warp that waits at it, and `count` is its number */
    EVENT_SHARED,  /* from here on, `id` is the instruction's tag */
    EVENT_GLOBAL,  /* `count` lines follow, the partial ones of a store each with its mask */
    EVENT_LOCAL,
} EventKind;

typedef union {
    struct {
        u32 id;
        u8 kind, wavefronts;
        u16 count;
    };
    LineUse line;
} Event;

enum { MASK_EVENTS = sizeof(ByteMask) / sizeof(Event), COPY_GROUPS = 8 };

static inline u32 insn_tag(const Insn *insn) {
    return (u32)(uintptr_t)insn;
}

/* The last access of one kind that a warp may have to wait for. */
typedef struct {
    f64 done;
    u32 line;
} Awaited;

/* What keeps the assembler from hoisting a load any further, in global or in shared memory. */
typedef struct {
    u32 words;      /* loaded so far, each into a register of its own */
    u32 store_base; /* MachineInsn.base of the stores so far */
    enum { STORED_NOTHING, STORED_AT_ONE_BASE, STORED_ANYWHERE } stored;
} Window;

typedef struct TimedWarp {
    /* Between two points that nothing moves across, the assembler is taken to have ordered the code perfectly. So
     * `clock` runs on at the rate of issue, and `started` is when all steps so far can really have begun. */
    f64 clock, started;
    f64 *ready; /* for each slot */
    const Step *step;
    const Insn *falls_to; /* after a branch, the next instruction if it was not taken */
    Window global_window, shared_window;
    u32 iterations;
    Awaited memory, shared;
    f64 stores_done, last_load_start, last_load_done;
    f64 copies_done[COPY_GROUPS]; /* a ring, in which `copy_group` is open */
    u32 copy_group;
    u32 line; /* of the last step that it had to wait at */

    VEC(Event) events;
    u32 next, published;
    bool ended, at_barrier; /* in the engine, so no event is to be waited for */
    bool asleep;
    u8 index, scheduler;
    struct TimedBlock *block;
} TimedWarp;

typedef struct TimedBlock {
    struct Sm *sm; /* NULL until it has a place */
    u32 slot;      /* that place */
    u32 running;   /* warps */
    f64 end;
    u32 arrived[BARRIER_COUNT_PER_BLOCK];
    struct TimedBlock *next; /* that waits for a place, or that is spare */
    TimedWarp warps[];
} TimedBlock;

typedef struct {
    Server issue, pipes[PIPE_COUNT], operands;
} Scheduler;

typedef struct {
    f64 time;
    TimedWarp *warp;
} Wakeup;

typedef struct Sm {
    u32 index;
    VEC(Wakeup) heap;
    Scheduler *schedulers;
    f64 *fetched, fetch_clock; /* when each stretch's code first arrived, or 0; and the last such time */
} Sm;

typedef struct {
    u32 sm, slot;
    f64 since;
} Vacancy;

typedef struct {
    const Gpu *gpu;
    const Script *script;
    Hierarchy *hierarchy;
    Counters *lines; /* one for each of Program.lines */
    u64 blocks;
    u32 warps_per_block, blocks_per_sm;
    u64 shared_bytes;   /* of a block */
    u32 load_registers; /* that a thread can spare for loads in flight */
} TimedLaunch;

typedef struct {
    TimedLaunch launch;
    Arena arena;
    Sm *sms;
    u32 sm_count, next_sm;
    f64 horizon;        /* each SM in turn runs up to here */
    Vacancy *vacancies; /* a ring */
    u64 slot_count, vacated, placed;
    Server dispatcher;
    TimedBlock *first_waiting, *last_waiting, *spare;
    VEC(TimedBlock *) blocks;
    f64 end, issued;
} Timeline;

void timeline_start(Timeline *timeline, TimedLaunch launch);
void timeline_free(Timeline *timeline);

/* The launch's next block, with no events yet. It is reused once all its warps have ended and been replayed. */
TimedBlock *timeline_add_block(Timeline *timeline);

/* Call it when a warp has been given events, or has ended. */
void timeline_wake(TimedWarp *warp);

/* Goes on until what comes next in time is a block or an event that is not there yet. If it is not `patient`, such
 * blocks and warps are left behind, to go on from whenever they come. */
void timeline_advance(Timeline *timeline, bool patient);

/* issue.c */

/* Takes the warp through its stretches until it stalls, or comes to a barrier or the end of its events. */
void warp_issue(Timeline *timeline, TimedWarp *warp);

/* Brings the clock up to the warp's steps. Returns whether it had to stall. */
bool warp_settle(Timeline *timeline, TimedWarp *warp);

/* traffic.c */

/* Returns when the result is ready. */
f64 warp_access(Timeline *timeline, TimedWarp *warp, const Step *step, f64 start);
f64 warp_use_banks(Timeline *timeline, TimedWarp *warp, const Step *step, f64 start, u32 wavefronts);

static inline bool warp_has_event(const TimedWarp *warp) {
    return warp->next < warp->published;
}

static inline void warp_stall(TimedWarp *warp, f64 until, u64 *counter) {
    if (until <= warp->clock)
        return;
    *counter += (u64)(s64)(until - warp->clock + 0.5);
    warp->clock = until;
    warp->started = MAX(warp->started, until);
}
