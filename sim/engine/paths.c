#include "sim/engine/paths.h"

#include <string.h>

static u32 uniform_bytes(const Warp *warp) {
    return warp->kernel_frame->routine->uniform_bytes;
}

static u8 *saved_uniforms(const Warp *warp, u32 lanes) {
    return warp->saved_uniforms + (size_t)lowest_bit(lanes) * uniform_bytes(warp);
}

static bool runs_before(const Path *a, const Path *b) {
    if (a->frame == b->frame)
        return a->op < b->op;
    return a->frame->depth != b->frame->depth ? a->frame->depth > b->frame->depth : a->frame->serial < b->frame->serial;
}

/* Loose paths can come to one place in different iterations of a uniform loop. They must then stay apart. */
static bool uniforms_agree(const Warp *warp, const Path *a, const Path *b) {
    if (!warp->loose || a->frame != warp->kernel_frame)
        return true;
    const OpDetail *detail = op_detail(warp, a->op);
    for (u32 i = 0; i < detail->live_uniform_count; i++)
        if (path_read(warp, a, detail->live_uniforms[i], 0) != path_read(warp, b, detail->live_uniforms[i], 0))
            return false;
    return true;
}

static void insert(Warp *warp, Path path) {
    u32 at = warp->path_count;
    for (; at > 0 && !runs_before(&path, &warp->paths[at - 1]); at--) {
        Path *other = &warp->paths[at - 1];
        if (other->op == path.op && other->frame == path.frame && other->state == path.state &&
            uniforms_agree(warp, other, &path)) {
            other->lanes |= path.lanes;
            return;
        }
    }
    for (u32 i = warp->path_count++; i > at; i--)
        warp->paths[i] = warp->paths[i - 1];
    warp->paths[at] = path;
}

static Path take(Warp *warp, u32 at) {
    Path path = warp->paths[at];
    for (warp->path_count--; at < warp->path_count; at++)
        warp->paths[at] = warp->paths[at + 1];
    return path;
}

void paths_add(Warp *warp, Path path) {
    if (UNLIKELY(warp->loose))
        memcpy(saved_uniforms(warp, path.lanes), frame_regs(warp->kernel_frame), uniform_bytes(warp));
    insert(warp, path);
}

/* One past the index of the ready path that runs first, or 0. */
static u32 first_ready(const Warp *warp) {
    u32 end = warp->path_count;
    while (end > 0 && warp->paths[end - 1].state != PATH_READY)
        end--;
    return end;
}

void paths_keep_running(Warp *warp, u32 lanes) {
    warp->lanes = lanes;
    warp->lane_count = bit_count(lanes);
    if (UNLIKELY(warp->loose) && !paths_busy_lanes(warp))
        warp->loose = false;
    warp->care = CARE_ALWAYS | (warp->path_count ? CARE_DIVERGED : 0) | (warp->loose ? CARE_LOOSE : 0);

    u32 end = first_ready(warp);
    const Path *next = end ? &warp->paths[end - 1] : NULL;
    if (next && next->frame == warp->frame)
        warp->next_waiting = next->op;
    else if (next && runs_before(next, &(Path){.frame = warp->frame}))
        warp->next_waiting = warp->kernel_frame->routine->entry;
    else
        warp->next_waiting = NOBODY_WAITING;
}

const Op *paths_next(Warp *warp) {
    u32 end = first_ready(warp);
    if (UNLIKELY(!end) && (warp_hold_meetings(warp) || warp_reach_barrier(warp)))
        end = first_ready(warp);
    if (!end) {
        if (paths_lanes_in(warp, PATH_POLLING))
            warp->block->polling |= 1U << warp->index;
        return warp->op = NULL;
    }
    Path path = take(warp, end - 1);
    if (UNLIKELY(warp->loose))
        memcpy(frame_regs(warp->kernel_frame), saved_uniforms(warp, path.lanes), uniform_bytes(warp));
    warp->frame = path.frame;
    warp->regs = frame_regs(path.frame);
    paths_keep_running(warp, path.lanes);
    return path.op;
}

const Op *paths_give_way(Warp *warp, const Op *op) {
    const Path *next = &warp->paths[warp->path_count - 1];
    if (!warp->loose && next->op == op && next->frame == warp->frame) {
        warp->path_count--;
        paths_keep_running(warp, warp->lanes | next->lanes);
        return op;
    }
    paths_add(warp, (Path){op, warp->frame, warp->lanes, PATH_READY});
    return paths_next(warp);
}

/* Until now, every uniform register that a waiting path needs has kept its value. */
static void loosen(Warp *warp) {
    if (!warp->saved_uniforms)
        warp->saved_uniforms = NEW_ARRAY(u8, (size_t)WARP_SIZE * uniform_bytes(warp));
    for (u32 i = 0; i < warp->path_count; i++)
        memcpy(saved_uniforms(warp, warp->paths[i].lanes), frame_regs(warp->kernel_frame), uniform_bytes(warp));
    warp->loose = true;
}

const Op *paths_block(Warp *warp, const Op *op, PathState state) {
    if (!warp->loose)
        loosen(warp);
    paths_add(warp, (Path){op, warp->frame, warp->lanes, state});
    return paths_next(warp);
}

const Op *paths_hold(Warp *warp, const Op *op, u32 lanes) {
    if (lanes == warp->lanes)
        return paths_block(warp, op - 1, PATH_HELD);
    if (!warp->loose)
        loosen(warp);
    paths_add(warp, (Path){op - 1, warp->frame, lanes, PATH_HELD});
    paths_keep_running(warp, warp->lanes & ~lanes);
    return op;
}

void paths_release(Warp *warp, u32 lanes) {
    paths_wake(warp, PATH_HELD, lanes);
    warp->op = paths_next(warp);
    warp->block->ready |= 1U << warp->index;
}

void paths_wake(Warp *warp, PathState state, u32 lanes) {
    for (u32 at = 0; at < warp->path_count;) {
        const Path *found = &warp->paths[at];
        if (found->state != state || !(found->lanes & lanes)) {
            at++;
            continue;
        }
        Path path = take(warp, at),
             woken = {path.op + (state == PATH_MEETING), path.frame, path.lanes & lanes, PATH_READY};
        const u8 *uniforms = saved_uniforms(warp, path.lanes);
        path.lanes &= ~lanes;
        memmove(saved_uniforms(warp, woken.lanes), uniforms, uniform_bytes(warp));
        if (path.lanes) {
            memmove(saved_uniforms(warp, path.lanes), uniforms, uniform_bytes(warp));
            insert(warp, path);
        }
        insert(warp, woken);
        at = 0;
    }
}

/* Pollers that keep changing memory could wake each other for ever, and starve the lanes ahead of them. */
void paths_wake_pollers(Warp *warp) {
    if (!warp->loose || !warp->wakes_left || !paths_lanes_in(warp, PATH_POLLING))
        return;
    warp->wakes_left--;
    paths_wake(warp, PATH_POLLING, ALL_LANES);
    paths_keep_running(warp, warp->lanes);
}

u32 paths_lanes_in(const Warp *warp, PathState state) {
    u32 lanes = 0;
    for (u32 i = 0; i < warp->path_count; i++)
        lanes |= warp->paths[i].state == state ? warp->paths[i].lanes : 0;
    return lanes;
}

u32 paths_busy_lanes(const Warp *warp) {
    u32 lanes = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        lanes |= path->state == PATH_READY && path->op->exits ? 0 : path->lanes;
    return lanes;
}

u64 path_read(const Warp *warp, const Path *path, Slot slot, u32 lane) {
    bool saved = warp->loose && path->frame == warp->kernel_frame && slot.offset < uniform_bytes(warp);
    return slot_read(saved ? saved_uniforms(warp, path->lanes) : frame_regs(path->frame), slot, lane);
}
