/* Which lanes of a warp run next.
 *
 * Lanes that part become paths. The ready path that is furthest behind runs, deeper calls first, and paths that come
 * to one place join; so lanes rejoin at a branch's post-dominator at the latest. A path that blocks lets the others
 * run past it, which is what keeps locks within a warp working. The warp is then loose. */
#pragma once

#include "sim/engine/state.h"

#define NOBODY_WAITING ((const Op *)UINTPTR_MAX) // NOLINT(performance-no-int-to-ptr)

/* Sets some or all of the running lanes aside. The caller then picks what runs, or calls paths_keep_running. */
void paths_add(Warp *warp, Path path);

/* Goes on with fewer lanes, or after paths were added. */
void paths_keep_running(Warp *warp, u32 lanes);

/* These return the op at which the warp goes on, or NULL when none of its lanes can. */
const Op *paths_next(Warp *warp);
const Op *paths_give_way(Warp *warp, const Op *op);
const Op *paths_block(Warp *warp, const Op *op, PathState state);

/* From an observer's step before `op`: holds some or all of the running lanes, which will come to that step again. */
const Op *paths_hold(Warp *warp, const Op *op, u32 lanes);

/* Lets held lanes of a stopped warp go on when its block next runs. */
void paths_release(Warp *warp, u32 lanes);

/* Makes these lanes ready, if they are in that state. Meeting lanes go on behind their op. */
void paths_wake(Warp *warp, PathState state, u32 lanes);

/* After the running lanes changed memory that a polling path of theirs may be watching. */
void paths_wake_pollers(Warp *warp);

u32 paths_lanes_in(const Warp *warp, PathState state);

/* The lanes that are set aside and have more to do than exit. */
u32 paths_busy_lanes(const Warp *warp);

/* Reads a register of a path that is set aside. */
u64 path_read(const Warp *warp, const Path *path, Slot slot, u32 lane);

ALWAYS_INLINE const Op *go_to(const Op *from, const Op *target, u8 *regs, Warp *warp) {
    if (UNLIKELY(target >= warp->next_waiting))
        return paths_give_way(warp, target);
    if (target <= from)
        return target;
    CONTINUE_AT(target, regs, warp);
}

const Op *split_at_branch(const Op *op, u8 *regs, Warp *warp, u32 taken) __attribute__((noinline));

ALWAYS_INLINE const Op *branch_on(const Op *op, u8 *regs, Warp *warp, u32 predicate) {
    count_stretch(op, warp);
    u32 taken = predicate & warp->lanes;
    if (!taken)
        return go_to(op, op->targets[1], regs, warp);
    if (taken == warp->lanes)
        return go_to(op, op->targets[0], regs, warp);
    return split_at_branch(op, regs, warp, taken);
}
