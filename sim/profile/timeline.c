/* Which block goes where, and which warp goes on next. */
#include "sim/profile/timeline.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* SMs may be this many cycles apart. Going further at a time is kinder to the host's caches. */
#define QUANTUM 128.0

void timeline_start(Timeline *timeline, TimedLaunch launch) {
    const Gpu *gpu = launch.gpu;
    u32 sm_count = (u32)MIN(gpu->sm_count, launch.blocks);
    assert(sm_count > 0);
    *timeline = (Timeline){.launch = launch, .sm_count = sm_count};
    timeline->sms = ARENA_ARRAY(&timeline->arena, Sm, sm_count);
    for (u32 i = 0; i < sm_count; i++)
        timeline->sms[i] = (Sm){.index = i,
                                .schedulers = ARENA_ARRAY(&timeline->arena, Scheduler, gpu->schedulers_per_sm),
                                .fetched = ARENA_ARRAY(&timeline->arena, f64, launch.script->stretch_count)};
    timeline->vacated = timeline->slot_count = MIN((u64)sm_count * launch.blocks_per_sm, launch.blocks);
    timeline->vacancies = ARENA_ARRAY(&timeline->arena, Vacancy, timeline->slot_count);
    for (u32 i = 0; i < timeline->slot_count; i++)
        timeline->vacancies[i] = (Vacancy){i % sm_count, i / sm_count, 0};
    hierarchy_reset(launch.hierarchy, sm_count, launch.shared_bytes * launch.blocks_per_sm);
}

void timeline_free(Timeline *timeline) {
    FOR_EACH(block, &timeline->blocks)
        for (u32 i = 0; i < timeline->launch.warps_per_block; i++)
            VEC_FREE(&(*block)->warps[i].events);
    VEC_FREE(&timeline->blocks);
    for (u32 i = 0; i < timeline->sm_count; i++)
        VEC_FREE(&timeline->sms[i].heap);
    arena_free(&timeline->arena);
}

static TimedBlock *create_block(Timeline *timeline) {
    u32 warps = timeline->launch.warps_per_block;
    TimedBlock *block = arena_alloc(&timeline->arena, 1, sizeof *block + warps * sizeof(TimedWarp));
    for (u32 i = 0; i < warps; i++)
        block->warps[i].ready = ARENA_ARRAY(&timeline->arena, f64, timeline->launch.script->slot_count);
    VEC_PUSH(&timeline->blocks, block);
    return block;
}

TimedBlock *timeline_add_block(Timeline *timeline) {
    TimedBlock *block = timeline->spare ? timeline->spare : create_block(timeline);
    timeline->spare = block->next;
    *block = (TimedBlock){.running = timeline->launch.warps_per_block};
    for (u32 i = 0; i < block->running; i++) {
        TimedWarp *warp = &block->warps[i];
        assert(warp->ready);
        *warp = (TimedWarp){.ready = warp->ready, .events = warp->events, .index = (u8)i, .block = block};
        warp->events.count = 0;
        memset(warp->ready, 0, timeline->launch.script->slot_count * sizeof *warp->ready);
    }
    *(timeline->first_waiting ? &timeline->last_waiting->next : &timeline->first_waiting) = block;
    return timeline->last_waiting = block;
}

static void schedule(Sm *sm, TimedWarp *warp) {
    VEC_PUSH(&sm->heap, (Wakeup){0});
    Wakeup *heap = sm->heap.items;
    u32 at = sm->heap.count - 1;
    for (; at > 0 && heap[(at - 1) / 2].time > warp->clock; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = (Wakeup){warp->clock, warp};
}

static void replace_first(Sm *sm, Wakeup wakeup) {
    Wakeup *heap = sm->heap.items;
    u32 at = 0;
    for (u32 child = 1; child < sm->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < sm->heap.count && heap[child + 1].time < heap[child].time;
        if (heap[child].time > wakeup.time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = wakeup;
}

static void remove_first(Sm *sm) {
    sm->heap.count--;
    replace_first(sm, sm->heap.items[sm->heap.count]);
}

void timeline_wake(TimedWarp *warp) {
    if (!warp->asleep)
        return;
    warp->asleep = false;
    schedule(warp->block->sm, warp);
}

static void place_block(Timeline *timeline) {
    const Gpu *gpu = timeline->launch.gpu;
    Vacancy vacancy = timeline->vacancies[timeline->placed++ % timeline->slot_count];
    TimedBlock *block = timeline->first_waiting;
    timeline->first_waiting = block->next;
    block->sm = &timeline->sms[vacancy.sm];
    block->slot = vacancy.slot;
    f64 start =
        vacancy.since + server_take(&timeline->dispatcher, vacancy.since, 1000 / (f64)gpu->blocks_per_kilocycle);
    for (u32 i = 0; i < block->running; i++) {
        TimedWarp *warp = &block->warps[i];
        warp->clock = warp->started = start + i;
        warp->scheduler = (u8)((block->slot * block->running + i) % gpu->schedulers_per_sm);
        schedule(block->sm, warp);
    }
}

static void end_warp(Timeline *timeline, TimedWarp *warp) {
    TimedBlock *block = warp->block;
    warp_settle(timeline, warp);
    block->end = MAX(block->end, warp->clock);
    timeline->end = MAX(timeline->end, MAX(warp->clock, warp->stores_done));
    if (--block->running)
        return;
    timeline->vacancies[timeline->vacated++ % timeline->slot_count] =
        (Vacancy){block->sm->index, block->slot, block->end + (f64)timeline->launch.gpu->block_latency};
    block->next = timeline->spare;
    timeline->spare = block;
}

static void reach_barrier(Timeline *timeline, TimedWarp *warp, Event event) {
    TimedBlock *block = warp->block;
    warp_settle(timeline, warp);
    block->arrived[event.count] |= 1U << warp->index;
    if (event.id & ~block->arrived[event.count])
        return;
    block->arrived[event.count] &= ~event.id;
    f64 last = 0;
    FOR_EACH_BIT(index, event.id)
        last = MAX(last, block->warps[index].clock);
    FOR_EACH_BIT(index, event.id) {
        TimedWarp *waiter = &block->warps[index];
        warp_stall(waiter, last + (f64)timeline->launch.gpu->barrier_latency,
                   &timeline->launch.lines[waiter->line].stall_barrier);
        schedule(block->sm, waiter);
    }
}

/* Moves the SM's earliest warp on. False if its events have to be waited for. */
static bool take_turn(Timeline *timeline, Sm *sm, bool patient) {
    TimedWarp *warp = sm->heap.items[0].warp;
    bool has_event = warp_has_event(warp);
    assert(warp->step || !has_event || warp->events.items[warp->next].kind <= EVENT_BARRIER);
    if (warp->step || (has_event && warp->events.items[warp->next].kind != EVENT_BARRIER)) {
        warp_issue(timeline, warp);
        replace_first(sm, (Wakeup){warp->clock, warp});
        return true;
    }
    if (!has_event && !warp->ended && !warp->at_barrier && patient)
        return false;
    remove_first(sm);
    if (has_event)
        reach_barrier(timeline, warp, warp->events.items[warp->next++]);
    else if (warp->ended)
        end_warp(timeline, warp);
    else
        warp->asleep = true;
    return true;
}

/* False if no warp is left to run. */
static bool move_horizon(Timeline *timeline) {
    f64 earliest = INFINITY;
    for (const Sm *sm = timeline->sms; sm < timeline->sms + timeline->sm_count; sm++)
        earliest = sm->heap.count ? MIN(earliest, sm->heap.items[0].time) : earliest;
    timeline->next_sm = 0;
    timeline->horizon = earliest < INFINITY ? earliest + QUANTUM : 0;
    return earliest < INFINITY;
}

void timeline_advance(Timeline *timeline, bool patient) {
    for (;;) {
        while (timeline->placed < timeline->vacated && timeline->first_waiting)
            place_block(timeline);
        if (patient && timeline->placed < MIN(timeline->vacated, timeline->launch.blocks))
            return;
        Sm *sm = &timeline->sms[timeline->next_sm];
        if (sm->heap.count && sm->heap.items[0].time < timeline->horizon) {
            if (!take_turn(timeline, sm, patient))
                return;
        } else if (++timeline->next_sm == timeline->sm_count && !move_horizon(timeline)) {
            return;
        }
    }
}
