/* How an analysis follows a launch. The engine knows this interface and no particular observer.
 *
 * An observed device runs on one host thread, so hooks come in one repeatable order. Each is called once for a warp,
 * with warp->lanes as the lanes concerned unless it says otherwise. Any hook may be NULL. */
#pragma once

#include "sim/engine/access.h"

typedef enum {
    STEP_NEVER,
    STEP_ALWAYS,
    STEP_WHEN_WATCHED /* while the observer keeps Warp.watched set */
} StepInterest;

typedef struct Observer {
    void *self;

    /* Asked when a kernel is compiled, for each operation. `insn` is what it was made from: one Insn may give several
     * operations or none. An operation that ends a stretch has its tally in Op.index. */
    StepInterest (*wants_step)(void *self, NodeKind kind, const Insn *insn, bool ends_stretch);

    /* Comes before an operation that was asked for. It returns `op` to let it run, or what warp_yield, warp_fault or
     * paths_block returns. */
    const Op *(*step)(void *self, Warp *warp, const Op *op);

    /* The last may add findings and counters to run->result. It is called for a run that faulted or was aborted too.
     * Run.observed and Block.observed are the observer's; a block that never ends gets block_ended all the same. */
    void (*run_started)(void *self, Run *run);
    void (*block_started)(void *self, Block *block);
    void (*block_ended)(void *self, Block *block);
    void (*run_ended)(void *self, Run *run);

    /* Around each load, store and atomic that lies inside its region, for the lanes of request->pattern. One
     * instruction makes several requests if its lanes use several regions. */
    void (*before_access)(void *self, Warp *warp, const Op *op, const Request *request);
    void (*after_access)(void *self, Warp *warp, const Op *op, const Request *request);

    /* For each texel that a lane of the instruction at warp->op reads. */
    void (*texel_read)(void *self, Warp *warp, const TexelPlace *place);

    /* All the warp's unfinished lanes have come to a barrier: it is the op before that of each path that is
     * PATH_AT_BARRIER, or with no such path before warp->op. `waiters` are the warps that then go on. */
    void (*barrier_reached)(void *self, Warp *warp, u32 number, BarrierKind kind, u32 lanes);
    void (*barrier_released)(void *self, Block *block, u32 number, u32 waiters);

    /* These lanes are about to execute an instruction with TRAIT_MEMBER_MASK together, perhaps at several places. */
    void (*lanes_met)(void *self, Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]);

    /* A kernel's malloc has handed out a block, or with a size of 0 its free has taken one back. For an observer with
     * this hook, each block is followed by a granule that is not in use. */
    void (*heap_changed)(void *self, u64 address, u64 size);
} Observer;

#define NOTIFY(observer, hook, ...) \
    (UNLIKELY((observer) != NULL) && (observer)->hook ? (observer)->hook((observer)->self, __VA_ARGS__) : (void)0)

/* Stops the warp until its block's next visit, when it goes on at `op`. A block whose warps have all yielded or
 * blocked makes way for the others, so that all that fit on the GPU run side by side, in rounds. */
const Op *warp_yield(Warp *warp, const Op *op);
