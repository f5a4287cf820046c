/* The state of a launch in progress: its workers, their blocks, the blocks' warps, and the warps' paths. */
#pragma once

#include "sim/engine/code.h"
#include "sim/engine/pattern.h"

#include <stdatomic.h>

enum {
    MAX_WARPS = 32,
    BARRIER_COUNT_PER_BLOCK = 16,
    MAX_CALL_DEPTH = 4096,
    MAX_LOCAL_BYTES = 512 << 10, /* in a thread, as on the hardware */
};

/* The registers of one call, for the lanes that made it together. They follow this header. */
typedef struct Frame {
    _Alignas(CACHE_LINE) struct Frame *caller; /* or the next spare frame */
    const Routine *routine;
    const Op *call;
    u32 lanes; /* that have yet to return */
    u32 depth;
    u64 serial;
    u32 local_start, local_end;
} Frame;

static inline u8 *frame_regs(Frame *frame) {
    return (u8 *)(frame + 1);
}

typedef enum {
    PATH_READY,
    PATH_POLLING,    /* its loop can't get on until memory changes */
    PATH_AT_BARRIER, /* its op follows the barrier */
    PATH_MEETING,    /* its op needs lanes that are elsewhere */
    PATH_HELD,       /* until the observer lets it go on */
} PathState;

/* Lanes of a warp that are at one place and not running. */
typedef struct {
    const Op *op;
    Frame *frame;
    u32 lanes;
    PathState state;
} Path;

/* Addresses from `start` on, and the host bytes behind them. */
typedef struct {
    u64 start, size;
    u8 *bytes;
} Region;

typedef struct {
    u64 runs, lanes;
} Tally;

/* What one worker knows and has counted about one instruction's accesses. */
typedef struct {
    Region region; /* the allocation that it used last */
    u64 sectors, bursts;
    u64 wavefronts, conflicts;
    Pattern *pattern; /* likewise */
    Allocation *allocation;
    u16 misses, skips; /* how often its patterns were new of late, and requests to serve before looking again */
    u64 global_collisions, shared_collisions;
    u64 more_requests;              /* in the machine code, when its loop is unrolled */
    Tally generic[SPACE_PARAM + 1]; /* where a generic access led; other requests follow from the tallies */
} Site;

typedef struct {
    u64 splits, warps;
} SplitTally;

/* The load of an asynchronous copy, until its store comes. */
typedef struct {
    Site *site;
    u32 lanes;
    u32 addresses[WARP_SIZE]; /* their low bits */
} CopySource;

typedef struct Block Block;
typedef struct Worker Worker;

struct Warp {
    /* The running path. */
    _Alignas(CACHE_LINE) u32 lanes;
    u32 lane_count;
    u8 care;
    bool loose; /* paths run out of order, each with its own uniform registers */
    u8 index;
    u8 path_count;
    u32 live;
    const Op *next_waiting; /* going here or further, the running path must give way */
    Tally *tallies;
    Site *sites;
    Region shared;
    u8 *regs;
    const Op *op; /* where it goes on; NULL if the next path must be picked first */
    Frame *frame, *kernel_frame;
    Block *block;
    const Kernel *kernel;
    const struct Observer *observer;
    bool watched;
    u32 burst_mask;
    u32 launched; /* the lanes that are threads */
    u32 wakes_left, polls_left;
    u32 was_polling;
    u32 votes;                        /* the lanes that said yes at the barrier being reached */
    u32 barrier_yes, barrier_threads; /* of the last barrier, when it reduces */
    u64 clock, frames_made;

    u8 *local; /* word w of lane l is word w * 32 + l */
    u32 local_capacity;
    struct Regrouping *regroupings;
    u8 *saved_uniforms; /* of each loose path, by its lowest lane */
    _Alignas(CACHE_LINE) Lanes scratch;
    Path paths[WARP_SIZE]; /* the one to run first comes last */
};

typedef struct {
    u32 arrived;  /* warps */
    u32 expected; /* 0 for all that haven't ended */
    u32 waiters;
    u32 yes, threads;
    bool reduces;
} Barrier;

typedef enum {
    BLOCK_RUNNING,
    BLOCK_PAUSED,  /* the run is halting; it goes on at the same place */
    BLOCK_WAITING, /* no lane can get on until other blocks or the host act */
    BLOCK_ENDED,
    BLOCK_FAULTED,
} BlockState;

struct Block {
    Worker *worker;
    BlockState state;
    u64 ticket; /* its place in the launch's order */
    u64 number; /* its index in the grid, x fastest */
    Dim3 index;
    bool has_turn;
    bool progressed; /* a waiting lane has seen a change in this round over the warps */
    bool changed;    /* or in any round since the run last looked */
    u32 warp_count, alive_count;
    u32 used_barriers;
    u32 ready, alive, polling;   /* a bit for each warp */
    u32 without_local;           /* likewise: it has yet to get its local memory */
    u32 yielded;                 /* likewise */
    u32 lined_up, awaiting_turn; /* likewise */
    u32 poll_rounds;
    Warp *paused;
    Warp *warps;
    Barrier barriers[BARRIER_COUNT_PER_BLOCK];
    Region shared;
    u8 *spare_local;
    u32 spare_local_capacity;
    u32 *split_warps; /* for each branch, then each line, then the whole block: the warps that split there */
    bool has_split;
    Findings fault;
    const struct Observer *observer; /* from its start to its end */
    void *observed;
};

/* What a worker has yet to add to a word. */
typedef struct {
    u32 *word;
    u32 amount;
} PooledSum;

/* One host thread's share of a run. */
struct Worker {
    _Alignas(CACHE_LINE) _Atomic u64 oldest_ticket; /* of its unfinished blocks; UINT64_MAX if it has none */
    _Alignas(CACHE_LINE) Run *run;
    u64 ticket, ticket_end; /* claimed and not finished */
    Block *block;           /* its storage is reused */
    bool block_started;
    bool exclusive; /* no other worker is running */
    u32 fuel;       /* loop iterations until it looks at the clock */
    Tally *tallies;
    Site *sites;
    SplitTally *splits; /* laid out like Block.split_warps */
    PatternTable patterns;
    PooledSum *sums; /* NULL when there are none */
    u64 not_pooled;  /* a bit for each allocation's id, modulo 64 */
    CopySource copy;
    VEC(Touch) touches;
    u32 distinct_touches;
    Frame **spare_frames; /* for each routine */
    VEC(Frame *) frames;
};

struct Run {
    _Alignas(CACHE_LINE) _Atomic u64 next_ticket;
    _Alignas(CACHE_LINE) atomic_bool halting;
    atomic_bool out_of_memory;
    Device *device;
    const Kernel *kernel;
    Launch launch;
    u8 *params;
    u64 block_count, resident_limit, grid_id;
    Allocation *grid_workspace;
    u32 first_warp; /* the seed's choice */
    Worker *workers;
    u32 worker_count;
    bool helpers_started;
    f64 advance_start, deadline;
    GridMap map;
    _Atomic u64 *split_warps; /* for each cell of the map; NULL unless the device maps splits */

    /* Only the block that has the turn changes these. */
    VEC(Block *) parked;
    u32 next_parked, kept_parked; /* within a round over them */
    bool in_round, round_progressed;
    u64 quiet_rounds, quiet_visits;
    VEC(char) output;
    bool finished;
    LaunchResult result;
    void *observed;
};

static inline const Kernel *warp_kernel(const Warp *warp) {
    return warp->kernel;
}

static inline const OpDetail *op_detail(const Warp *warp, const Op *op) {
    const Kernel *kernel = warp_kernel(warp);
    return &kernel->details[op - kernel->ops];
}

ALWAYS_INLINE void count_stretch(const Op *op, const Warp *warp) {
    Tally *tally = &warp->tallies[op->index];
    tally->runs++;
    tally->lanes += warp->lane_count;
}

ALWAYS_INLINE u64 slot_read(const u8 *regs, Slot slot, u32 lane) {
    const Lanes *lanes = (const Lanes *)(regs + slot.offset);
    if (slot.reg_class == REG_PRED)
        return *(const u32 *)lanes >> lane & 1;
    lane = slot.uniform ? 0 : lane;
    return slot.reg_class == REG_64 ? ((const u64 *)lanes)[lane] : ((const u32 *)lanes)[lane];
}

ALWAYS_INLINE void slot_write(u8 *regs, Slot slot, u32 lane, u64 bits) {
    void *at = regs + slot.offset;
    if (slot.uniform)
        *(u64 *)at = slot.reg_class == REG_PRED ? ALL_LANES * (bits & 1) : slot.reg_class == REG_32 ? (u32)bits : bits;
    else if (slot.reg_class == REG_PRED)
        *(u32 *)at = (*(u32 *)at & ~(1U << lane)) | (u32)(bits & 1) << lane;
    else if (slot.reg_class == REG_32)
        ((u32 *)at)[lane] = (u32)bits;
    else
        ((u64 *)at)[lane] = bits;
}

ALWAYS_INLINE u64 sign_extended(u64 bits, u32 bytes) {
    u32 unused = (64 - 8 * bytes) % 64;
    return (u64)((s64)(bits << unused) >> unused);
}

/* frame.c */
void slot_copy(const Warp *warp, u8 *to_regs, Slot to, const u8 *from_regs, Slot from, u32 lanes);
Frame *frame_create(Warp *warp, const Routine *routine);
void frame_set_passing(Warp *warp, Frame *frame);
void block_set_passing(Block *block);
bool warp_claim_local(Warp *warp, const Frame *frame, u32 lanes);

/* block.c */
Block *block_create(Worker *worker);
void block_destroy(Block *block);
void block_start(Block *block, u64 ticket);
void block_finish(Block *block);
void block_attach(Block *block, Worker *worker);
BlockState block_run(Block *block);
const Op *warp_pause(Warp *warp, const Op *op);
const Op *warp_await_turn(Warp *warp, const Op *op);
void warp_end(Warp *warp);
Dim3 warp_thread(const Warp *warp, u32 lane);

/* atomic.c */
void worker_flush_sums(Worker *worker);

/* barrier.c */
bool warp_reach_barrier(Warp *warp);
void barriers_recheck(Block *block);

/* collective.c */
bool warp_hold_meetings(Warp *warp);

/* run.c */
bool block_take_turn(Block *block);
bool worker_should_halt(Worker *worker);

/* launch.c */
u32 launch_blocks_per_sm(const Device *device, const Launch *launch);

/* tally.c */
u32 split_slot_count(const Kernel *kernel);
void count_split(Warp *warp, u32 branch);
void worker_note_touch(Worker *worker, const Insn *insn, const Allocation *allocation);
void run_tally(Run *run);
