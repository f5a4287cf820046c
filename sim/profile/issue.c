/* How a warp gets through its steps: its scheduler, the pipes, and what it must wait for. */
#include "sim/profile/timeline.h"

bool warp_settle(Timeline *timeline, TimedWarp *warp) {
    Counters *lines = timeline->launch.lines;
    f64 until = warp->started;
    warp->global_window = warp->shared_window = (Window){0};
    if (until <= warp->clock)
        return false;
    if (warp->memory.done <= until)
        warp_stall(warp, warp->memory.done, &lines[warp->memory.line].stall_memory);
    if (warp->shared.done <= until)
        warp_stall(warp, warp->shared.done, &lines[warp->shared.line].stall_shared);
    warp_stall(warp, until, &lines[warp->line].stall_dependency);
    return true;
}

/* Code arrives at a steady rate the first time that an SM needs it. */
static void fetch_code(Timeline *timeline, TimedWarp *warp, u32 tally, u64 *stalls) {
    const Stretch *stretch = &timeline->launch.script->stretches[tally];
    const Gpu *gpu = timeline->launch.gpu;
    Sm *sm = warp->block->sm;
    if (UNLIKELY(sm->fetched[tally] == 0))
        sm->fetched[tally] = sm->fetch_clock =
            MAX(sm->fetch_clock, warp->clock) + stretch->code_size * 1000 / (f64)gpu->cold_instructions_per_kilocycle;
    warp_stall(warp, sm->fetched[tally] - stretch->issue, stalls);
    if (warp->falls_to)
        warp_stall(warp,
                   warp->clock + (f64)(warp->falls_to == stretch->first ? gpu->alu_latency : gpu->branch_latency / 2),
                   stalls);
    warp->falls_to = NULL;
}

/* False if the next event is no stretch. */
static bool begin_stretch(Timeline *timeline, TimedWarp *warp, Scheduler *scheduler, f64 *issued) {
    if (!warp_has_event(warp) || warp->events.items[warp->next].kind != EVENT_STRETCH)
        return false;
    u32 tally = warp->events.items[warp->next++].id;
    const Stretch *stretch = &timeline->launch.script->stretches[tally];
    warp->step = stretch->steps;
    if (!stretch->first)
        return true;
    warp->line = stretch->last->line;
    Counters *line = &timeline->launch.lines[stretch->first->line];
    fetch_code(timeline, warp, tally, &line->stall_fetch);
    if (stretch->pipe_cycles > 0) {
        f64 wait = server_take(&scheduler->pipes[stretch->pipe], warp->clock, stretch->pipe_cycles);
        warp_stall(warp, warp->clock + wait + stretch->pipe_cycles - stretch->issue, &line->stall_issue);
    }
    warp->clock += stretch->skipped;
    warp->started += stretch->skipped;
    *issued += stretch->skipped;
    return true;
}

static Window *window_of(TimedWarp *warp, const Step *step) {
    return step->kind != STEP_TEXTURE && step->insn->access.space == SPACE_SHARED ? &warp->shared_window
                                                                                  : &warp->global_window;
}

static u32 words_loaded(const Step *step) {
    return step->kind == STEP_TEXTURE ? 1 : (step->machine->width + 3U) / 4 * step->machine->requests;
}

/* A load can't be hoisted above a store that may alias it, nor without a register to land in. */
static bool stays_behind(const Timeline *timeline, TimedWarp *warp, const Step *step) {
    const Window *window = window_of(warp, step);
    if (window->words && window->words + words_loaded(step) > timeline->launch.load_registers)
        return true;
    if (step->kind == STEP_TEXTURE || step->insn->access.hints & (HINT_READ_ONLY | HINT_ASYNC))
        return false;
    return window->stored == STORED_ANYWHERE ||
           (window->stored == STORED_AT_ONE_BASE && window->store_base != step->machine->base);
}

static void note_store(TimedWarp *warp, const Step *step) {
    Window *window = window_of(warp, step);
    bool same = window->stored == STORED_NOTHING ||
                (window->stored == STORED_AT_ONE_BASE && window->store_base == step->machine->base);
    window->stored = same ? STORED_AT_ONE_BASE : STORED_ANYWHERE;
    window->store_base = step->machine->base;
}

/* It waits for the warp's stores. One that reaches beyond the block also makes the SM forget what it has read. */
static void fence(Timeline *timeline, TimedWarp *warp, const Step *step) {
    if (step->insn->access.scope == SCOPE_BLOCK || step->insn->access.space == SPACE_SHARED)
        return;
    warp->started = MAX(warp->started, warp->stores_done) + (f64)timeline->launch.gpu->fence_latency;
    warp->memory = (Awaited){warp->started, step->insn->line};
    hierarchy_invalidate(timeline->launch.hierarchy, warp->block->sm->index);
}

static void group_copies(TimedWarp *warp, const Insn *insn) {
    f64 latest = warp->copies_done[warp->copy_group % COPY_GROUPS];
    if (insn->copies.commits)
        warp->copies_done[++warp->copy_group % COPY_GROUPS] = latest;
    if (!insn->copies.waits || insn->copies.groups_left >= MIN(warp->copy_group, COPY_GROUPS - 1))
        return;
    f64 done = warp->copies_done[(warp->copy_group - 1 - insn->copies.groups_left) % COPY_GROUPS];
    warp->memory = (Awaited){done, insn->line};
    warp->started = MAX(warp->started, done);
}

/* Any step but STEP_COMPUTE, once its operands are ready at `start`. Returns whether code may move across it. */
static bool perform(Timeline *timeline, TimedWarp *warp, const Step *step, f64 start) {
    const Insn *insn = step->insn;
    f64 *result = &warp->ready[step->result];
    switch (step->kind) {
    case STEP_SHUFFLE: *result = warp_use_banks(timeline, warp, step, start, 1); return true;
    case STEP_LOAD:
    case STEP_TEXTURE:
        *result = warp_access(timeline, warp, step, start);
        window_of(warp, step)->words +=
            step->kind == STEP_LOAD && insn->access.hints & HINT_ASYNC ? 0 : words_loaded(step);
        return true;
    case STEP_STORE:
    case STEP_ATOMIC:
        if (insn->access.order >= ORDER_RELEASE)
            fence(timeline, warp, step);
        *result = warp_access(timeline, warp, step, MAX(start, warp->started - step->issue));
        note_store(warp, step);
        return insn->access.order < ORDER_RELEASE &&
               warp->clock >= warp->stores_done - (f64)timeline->launch.gpu->dram_latency;
    case STEP_UNROLLED_BRANCH:
        if (++warp->iterations % UNROLL_FACTOR)
            return true;
        /* fall through */
    case STEP_BRANCH:
        if (insn->guard.kind != OPERAND_NONE)
            warp->started = MAX(warp->started, start + (f64)timeline->launch.gpu->branch_latency / 2);
        warp->falls_to = insn + 1;
        return false;
    case STEP_SLOW_PATH: warp->started = *result = MAX(warp->started, start + step->latency); return false;
    case STEP_FENCE: fence(timeline, warp, step); return false;
    case STEP_COPY_GROUP: group_copies(warp, insn); return !insn->copies.waits;
    default: *result = warp->started; return false;
    }
}

ALWAYS_INLINE f64 operands_ready(const f64 *ready, const Step *step, f64 clock) {
    f64 first = MAX(ready[step->sources[0]], ready[step->sources[1]]), second = MAX(ready[step->sources[2]], clock);
    return MAX(first, second);
}

ALWAYS_INLINE void compute(TimedWarp *warp, f64 *issued) {
    const Step *step = warp->step;
    f64 *ready = warp->ready, clock = warp->clock, started = warp->started;
    for (; step->kind == STEP_COMPUTE; step++) {
        f64 start = operands_ready(ready, step, clock);
        ready[step->result] = start + step->latency;
        started = MAX(started, start) + step->issue;
        clock += step->issue;
    }
    *issued += clock - warp->clock;
    warp->step = step;
    warp->clock = clock;
    warp->started = started;
}

/* Returns the cycles that it took of its scheduler. */
static f64 issue_until_stalled(Timeline *timeline, TimedWarp *warp, Scheduler *scheduler) {
    f64 issued = 0;
    while (warp->step || begin_stretch(timeline, warp, scheduler, &issued)) {
        compute(warp, &issued);
        const Step *step = warp->step;
        if (step->kind == STEP_END) {
            warp->step = NULL;
            continue;
        }
        if ((step->kind == STEP_LOAD || step->kind == STEP_TEXTURE) && stays_behind(timeline, warp, step) &&
            warp_settle(timeline, warp))
            break;
        f64 start = operands_ready(warp->ready, step, warp->clock);
        warp->started = MAX(warp->started, start) + step->issue;
        warp->clock += step->issue;
        issued += step->issue;
        warp->step++;
        if (!perform(timeline, warp, step, start)) {
            warp->line = step->insn->line;
            warp_settle(timeline, warp);
            warp_stall(warp, warp->stores_done - (f64)timeline->launch.gpu->dram_latency,
                       &timeline->launch.lines[warp->line].stall_queue);
            break;
        }
    }
    warp->step = warp->step && warp->step->kind == STEP_END ? NULL : warp->step;
    return issued;
}

void warp_issue(Timeline *timeline, TimedWarp *warp) {
    Scheduler *scheduler = &warp->block->sm->schedulers[warp->scheduler];
    f64 wait = server_wait(&scheduler->issue, warp->clock);
    warp_stall(warp, warp->clock + wait, &timeline->launch.lines[warp->line].stall_issue);
    f64 issued = issue_until_stalled(timeline, warp, scheduler);
    scheduler->issue.backlog += issued;
    timeline->issued += issued;
}
