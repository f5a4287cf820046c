/* Writes down what each warp does, for the timeline to replay, and holds the engine back when it gets too far ahead. */
#include "sim/profile/profiler.h"

#include "sim/profile/flops.h"
#include "sim/profile/timeline.h"

#include <string.h>

enum {
    EVENT_BUDGET = 4 << 20, /* for all resident warps together */
    MAX_WARP_EVENTS = 1 << 14,
    MIN_WARP_EVENTS = 64,
    POLL_REACH = 64, /* stretches after a poll for which a warp counts as polling */
    USUAL_REGISTERS = 32,
    WORKING_REGISTERS = 14, /* that hold addresses, counts and sums */
    MIN_LOAD_REGISTERS = 4,
};

typedef struct {
    Observer observer;
    const Gpu *gpu;
    Hierarchy *spare; /* its caches are slow to make */
} Profiler;

typedef struct {
    Script script;
    Timeline timeline;
    u32 events_per_warp;
    u64 stretches; /* written down so far */
    Footprint footprint;
    const Insn *sampling; /* the instruction whose texels the footprint is gathering, or NULL */
    Census *census;       /* may be NULL */
} Profile;

typedef struct {
    u64 yielded_at; /* Profile.stretches at the time */
    u32 polling;    /* counts down from POLL_REACH */
} Pace;

typedef struct {
    TimedBlock *timed;
    Pace paces[MAX_WARPS];
} Followed;

static Profile *profile_of(const Block *block) {
    return block->worker->run->observed;
}

static TimedWarp *timed_warp(const Block *block, u32 index) {
    return &((Followed *)block->observed)->timed->warps[index];
}

/* A warp's events end with room for the next heading, since a stretch is known only after its accesses. */
static void publish(TimedWarp *warp, Event heading) {
    warp->events.items[warp->published] = heading;
    warp->published = warp->events.count;
    VEC_PUSH(&warp->events, (Event){0});
    if (warp->asleep)
        timeline_wake(warp);
}

static void add_footprint(TimedWarp *warp, const Footprint *footprint, const Insn *insn, EventKind kind) {
    VEC_PUSH(&warp->events, (Event){{insn_tag(insn), (u8)kind, (u8)footprint->wavefronts, (u16)footprint->count}});
    for (u32 i = 0; i < footprint->count; i++) {
        VEC_PUSH(&warp->events, (Event){.line = footprint->lines[i]});
        if (insn->opcode != OP_STORE || !footprint->lines[i].partial)
            continue;
        for (u32 k = 0; k < MASK_EVENTS; k++)
            VEC_PUSH(&warp->events, (Event){0});
        memcpy(&warp->events.items[warp->events.count - MASK_EVENTS], &footprint->masks[i], sizeof(ByteMask));
    }
}

static void finish_sampling(Profile *profile, TimedWarp *warp) {
    if (LIKELY(!profile->sampling))
        return;
    add_footprint(warp, &profile->footprint, profile->sampling, EVENT_GLOBAL);
    profile->sampling = NULL;
}

static void texel_read(UNUSED void *self, Warp *warp, const TexelPlace *place) {
    Profile *profile = profile_of(warp->block);
    const Insn *insn = op_detail(warp, warp->op)->insn;
    while (profile->sampling != insn || !footprint_add_texel(&profile->footprint, place)) {
        finish_sampling(profile, timed_warp(warp->block, warp->index));
        profile->sampling = insn;
        profile->footprint.count = 0;
    }
}

static void before_access(UNUSED void *self, Warp *warp, const Op *op, const Request *request) {
    Profile *profile = profile_of(warp->block);
    const MachineInsn *machine = profile->script.sites[op->index];
    const Insn *insn = op_detail(warp, op)->insn;
    const Pattern *pattern = request->pattern;
    if (profile->census)
        census_count(profile->census, warp, op, request);
    if (!machine->code.count || insn->access.space == SPACE_PARAM || request->space == SPACE_PARAM)
        return;
    TimedWarp *timed = timed_warp(warp->block, warp->index);
    finish_sampling(profile, timed);
    if (request->space == SPACE_SHARED || insn->access.space == SPACE_CONSTANT) {
        /* Constant memory serves one address at a time. */
        u32 wavefronts = request->space == SPACE_SHARED
                             ? pattern->bank_costs[machine->banking].wavefronts * machine->passes
                             : bit_count(pattern->lanes) - pattern->collisions;
        VEC_PUSH(&timed->events, (Event){{insn_tag(insn), EVENT_SHARED, (u8)wavefronts, 0}});
        return;
    }
    footprint_of(&profile->footprint, request);
    if (insn->opcode == OP_ATOMIC && !machine->one_lane)
        footprint_count_passes(&profile->footprint, request);
    add_footprint(timed, &profile->footprint, insn, request->space == SPACE_LOCAL ? EVENT_LOCAL : EVENT_GLOBAL);
}

static bool has_room(const Profile *profile, const TimedWarp *warp) {
    return warp->block->sm && warp->published <= profile->events_per_warp;
}

static void replay(Profile *profile, TimedWarp *warp, bool patient) {
    timeline_advance(&profile->timeline, patient);
    if (warp->next < warp->published / 2)
        return;
    warp->events.count -= warp->next;
    warp->published -= warp->next;
    memmove(warp->events.items, warp->events.items + warp->next, warp->events.count * sizeof(Event));
    warp->next = 0;
}

/* False if the warp must yield until others have caught up. It doesn't when that has not helped, nor while it
 * polls, which would hide a deadlock from the engine. */
static bool make_room(Profile *profile, TimedWarp *warp, Pace *pace) {
    replay(profile, warp, true);
    if (has_room(profile, warp))
        return true;
    if (pace->polling || pace->yielded_at == profile->stretches) {
        replay(profile, warp, false);
        return true;
    }
    pace->yielded_at = profile->stretches;
    return false;
}

static StepInterest wants_step(UNUSED void *self, UNUSED NodeKind kind, UNUSED const Insn *insn, bool ends_stretch) {
    return ends_stretch ? STEP_ALWAYS : STEP_NEVER;
}

static const Op *step(UNUSED void *self, Warp *warp, const Op *op) {
    Profile *profile = profile_of(warp->block);
    TimedWarp *timed = timed_warp(warp->block, warp->index);
    Pace *pace = &((Followed *)warp->block->observed)->paces[warp->index];
    finish_sampling(profile, timed);
    NodeKind kind = op_detail(warp, op)->kind;
    pace->polling = kind == NODE_POLL ? POLL_REACH : pace->polling - (pace->polling > 0);
    if (UNLIKELY(!has_room(profile, timed)) && !make_room(profile, timed, pace))
        return warp_yield(warp, op - 1);
    profile->stretches++;
    timed->ended = kind == NODE_EXIT && warp->lanes == warp->live;
    publish(timed, (Event){{op->index, EVENT_STRETCH, 0, 0}});
    return op;
}

static void barrier_reached(UNUSED void *self, Warp *warp, UNUSED u32 number, BarrierKind kind, UNUSED u32 lanes) {
    timed_warp(warp->block, warp->index)->at_barrier = kind != BARRIER_ARRIVE;
}

static void barrier_released(UNUSED void *self, Block *block, u32 number, u32 waiters) {
    FOR_EACH_BIT(index, waiters) {
        TimedWarp *warp = timed_warp(block, index);
        warp->at_barrier = false;
        publish(warp, (Event){{waiters, EVENT_BARRIER, 0, (u16)number}});
    }
}

static void block_started(UNUSED void *self, Block *block) {
    Timeline *timeline = &profile_of(block)->timeline;
    Followed *followed = block->observed = NEW(Followed);
    followed->timed = timeline_add_block(timeline);
    for (u32 i = 0; i < block->warp_count; i++) {
        VEC_PUSH(&followed->timed->warps[i].events, (Event){0});
        followed->paces[i].yielded_at = UINT64_MAX;
    }
    timeline_advance(timeline, true);
}

static void block_ended(UNUSED void *self, Block *block) {
    for (u32 i = 0; i < block->warp_count; i++) {
        timed_warp(block, i)->ended = true;
        timeline_wake(timed_warp(block, i));
    }
    free(block->observed);
    profile_of(block)->sampling = NULL;
    timeline_advance(&profile_of(block)->timeline, true);
}

static void run_started(void *self, Run *run) {
    Profiler *profiler = self;
    const Gpu *gpu = profiler->gpu;
    const Program *program = run->kernel->program;
    Profile *profile = run->observed = NEW(Profile);
    profile->script = script_build(run->kernel, gpu);
    u32 warps = (u32)(run->result.warps / run->block_count);
    u32 registers = program->registers_per_thread ? program->registers_per_thread : USUAL_REGISTERS;
    timeline_start(
        &profile->timeline,
        (TimedLaunch){.gpu = gpu,
                      .script = &profile->script,
                      .hierarchy = profiler->spare ? profiler->spare : hierarchy_create(gpu),
                      .lines = NEW_ARRAY(Counters, program->line_count),
                      .blocks = run->block_count,
                      .warps_per_block = warps,
                      .blocks_per_sm = MAX(run->result.blocks_per_sm, 1),
                      .shared_bytes = program->static_shared_bytes + run->launch.dynamic_shared_bytes +
                                      gpu->shared_bytes_reserved_per_block,
                      .load_registers = MAX(registers, WORKING_REGISTERS + MIN_LOAD_REGISTERS) - WORKING_REGISTERS});
    profiler->spare = NULL;
    u64 share = EVENT_BUDGET / (profile->timeline.slot_count * warps);
    profile->events_per_warp = (u32)MIN(MAX(share, MIN_WARP_EVENTS), MAX_WARP_EVENTS);
}

static void run_ended(void *self, Run *run) {
    Profiler *profiler = self;
    Profile *profile = run->observed;
    Timeline *timeline = &profile->timeline;
    timeline_advance(timeline, false);
    count_flops(run, timeline->launch.lines);
    LaunchResult *result = &run->result;
    for (u32 i = 0; i < run->kernel->program->line_count; i++) {
        counters_add(&result->lines[i], &timeline->launch.lines[i]);
        counters_add(&result->total, &timeline->launch.lines[i]);
    }
    result->total.cycles = profiler->gpu->launch_cycles + (u64)timeline->end;
    result->total.machine_instructions = (u64)timeline->issued;

    hierarchy_destroy(profiler->spare);
    profiler->spare = timeline->launch.hierarchy;
    free(timeline->launch.lines);
    timeline_free(timeline);
    arena_free(&profile->script.arena);
    free(profile);
}

Observer *profiler_create(const Gpu *gpu) {
    Profiler *profiler = NEW(Profiler);
    profiler->gpu = gpu;
    profiler->observer = (Observer){.self = profiler,
                                    .wants_step = wants_step,
                                    .step = step,
                                    .run_started = run_started,
                                    .block_started = block_started,
                                    .block_ended = block_ended,
                                    .run_ended = run_ended,
                                    .before_access = before_access,
                                    .texel_read = texel_read,
                                    .barrier_reached = barrier_reached,
                                    .barrier_released = barrier_released};
    return &profiler->observer;
}

void profiler_feed(Run *run, Census *census) {
    ((Profile *)run->observed)->census = census;
}

void profiler_destroy(Observer *observer) {
    if (!observer)
        return;
    Profiler *profiler = observer->self;
    hierarchy_destroy(profiler->spare);
    free(profiler);
}
