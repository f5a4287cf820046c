/* Sends the requests of a warp's step through the memory system. */
#include "sim/profile/timeline.h"

#include <string.h>

/* A scheduler's registers take this long to send or receive what the banks serve in one cycle. */
#define CYCLES_PER_WAVEFRONT 2

/* Each resident warp's local memory has its own line numbers, far from those of global memory. */
#define LOCAL_LINES_PER_WARP (MAX_LOCAL_BYTES / BANK_BYTES + 1U)
#define FIRST_LOCAL_LINE 0x40000000U

static Transfer transfer_for(const Timeline *timeline, const TimedWarp *warp, const Step *step, f64 start) {
    return (Transfer){warp->block->sm->index, warp->clock, start,
                      .counters = &timeline->launch.lines[step->insn->line]};
}

static void await(Awaited *awaited, f64 done, const Step *step) {
    if (done > awaited->done)
        *awaited = (Awaited){done, step->insn->line};
}

f64 warp_use_banks(Timeline *timeline, TimedWarp *warp, const Step *step, f64 start, u32 wavefronts) {
    f64 cycles = CYCLES_PER_WAVEFRONT * wavefronts;
    Transfer transfer = transfer_for(timeline, warp, step, start + cycles);
    hierarchy_use_banks(timeline->launch.hierarchy, &transfer, wavefronts);
    transfer_queue(&transfer, &warp->block->sm->schedulers[warp->scheduler].operands, cycles);
    f64 done = transfer_done(&transfer, timeline->launch.gpu->shared_latency) - CYCLES_PER_WAVEFRONT;
    if (step->insn->dst_count) {
        await(&warp->shared, done, step);
    } else {
        warp->started = MAX(warp->started, transfer.start - CYCLES_PER_WAVEFRONT);
        await(&warp->shared, warp->started, step);
        warp->stores_done = MAX(warp->stores_done, transfer.served);
    }
    return done;
}

static u32 first_local_line(const Timeline *timeline, const TimedWarp *warp) {
    u32 block = warp->block->slot * timeline->sm_count + warp->block->sm->index;
    return FIRST_LOCAL_LINE + (block * timeline->launch.warps_per_block + warp->index) * LOCAL_LINES_PER_WARP;
}

static bool goes_past_l1(const Step *step) {
    const Access *access = &step->insn->access;
    return step->kind == STEP_LOAD &&
           (access->hints & HINT_PAST_L1 || (access->order != ORDER_WEAK && access->scope != SCOPE_BLOCK));
}

static f64 send_lines(Timeline *timeline, TimedWarp *warp, const Step *step, f64 start, Event request) {
    Hierarchy *hierarchy = timeline->launch.hierarchy;
    const Gpu *gpu = timeline->launch.gpu;
    Transfer transfer = transfer_for(timeline, warp, step, start + request.wavefronts - 1);
    hierarchy_use_banks(hierarchy, &transfer, request.wavefronts);
    u32 base = request.kind == EVENT_LOCAL ? first_local_line(timeline, warp) : 0;
    bool past_l1 = goes_past_l1(step);
    f64 done = start;
    for (u32 i = 0; i < request.count; i++) {
        LineUse use = warp->events.items[warp->next++].line;
        use.number += base;
        f64 answered = 0;
        if (step->kind == STEP_STORE) {
            ByteMask mask;
            if (use.partial)
                memcpy(&mask, &warp->events.items[warp->next], sizeof mask);
            warp->next += use.partial ? MASK_EVENTS : 0;
            hierarchy_store(hierarchy, &transfer, use, &mask, request.kind == EVENT_LOCAL);
        } else {
            answered = step->kind == STEP_ATOMIC
                           ? hierarchy_update(hierarchy, &transfer, use, step->insn->access.atomic == ATOMIC_FLOAT_ADD)
                           : hierarchy_load(hierarchy, &transfer, use, past_l1);
        }
        done = MAX(done, answered);
    }
    if (step->kind == STEP_STORE || step->kind == STEP_ATOMIC) {
        warp->stores_done = MAX(warp->stores_done, MAX(transfer.served, transfer.drained));
    } else if (start >= warp->last_load_start) { /* L1 hands a warp its data in order */
        done = warp->last_load_done = MAX(done, warp->last_load_done + request.wavefronts);
        warp->last_load_start = start;
    }
    return step->kind == STEP_TEXTURE ? done + (f64)gpu->texture_latency - (f64)gpu->l1_latency : done;
}

f64 warp_access(Timeline *timeline, TimedWarp *warp, const Step *step, f64 start) {
    f64 done = start;
    bool is_global = false;
    while (warp_has_event(warp)) {
        Event request = warp->events.items[warp->next];
        if (request.kind < EVENT_SHARED || request.id != insn_tag(step->insn))
            break;
        warp->next++;
        is_global |= request.kind >= EVENT_GLOBAL;
        f64 answered = request.kind >= EVENT_GLOBAL ? send_lines(timeline, warp, step, start, request)
                                                    : warp_use_banks(timeline, warp, step, start, request.wavefronts);
        done = MAX(done, answered);
    }
    if (step->kind == STEP_LOAD && step->insn->access.hints & HINT_ASYNC) {
        f64 *group = &warp->copies_done[warp->copy_group % COPY_GROUPS];
        *group = MAX(*group, done);
        return start;
    }
    if (is_global && step->insn->dst_count)
        await(&warp->memory, done, step);
    return done;
}
