/* The engine counts instructions by the stretch, so steps are made a stretch at a time and agree with the counters.
 * Its operations then fill in their values. */
#include "sim/steps/warp_log.h"

#include "sim/engine/old_values.h"
#include "sim/flow.h"
#include "sim/observer.h"

#include <string.h>

/* Lanes that have set out on an operation. They may have to wait for others before it has its results. */
typedef struct {
    const Op *op;
    const Frame *frame;
    u32 lanes, step;
} Pending;

struct WarpLog {
    Observer observer;
    Kernel *kernel;
    Run *run;
    WarpChoice choice;
    Indices *stretches;          /* for each tally, its instructions as positions in their function */
    u32 stretch;                 /* the tally of the one under way, or NO_INDEX */
    u32 reached;                 /* how many steps have begun to execute */
    u64 fetched, fetched_before; /* the second without that stretch */
    WarpSteps steps;
    VEC(Pending) pending;
    bool rehearsing;
    OldValues old_values; /* that the rehearsal changed */
};

static StepInterest wants_step(void *self UNUSED, NodeKind kind UNUSED, const Insn *insn UNUSED, bool ends UNUSED) {
    return STEP_WHEN_WATCHED;
}

static void block_started(void *self, Block *block) {
    const WarpLog *log = self;
    if (memcmp(&block->index, &log->choice.block, sizeof(Dim3)) == 0)
        block->warps[log->choice.warp].watched = true;
}

static bool ends_stretch(const OpDetail *detail) {
    return detail->kind >= NODE_POLL || detail->kind == NODE_BARRIER ||
           (detail->kind == NODE_WARP && detail->insn->traits & TRAIT_MEMBER_MASK);
}

static void begin_stretch(WarpLog *log, const Warp *warp, const Op *op) {
    while (!ends_stretch(op_detail(warp, op)))
        op++;
    log->stretch = op->index;
    log->fetched_before = log->fetched;
    FOR_EACH(position, &log->stretches[log->stretch])
        if (log->fetched++ - log->choice.skip < log->choice.count)
            VEC_PUSH(&log->steps, (WarpStep){&warp->frame->routine->function->insns[*position], .lanes = warp->lanes});
}

/* NO_INDEX for an operation that only helps the engine, or whose instruction was not chosen. */
static u32 step_of(const WarpLog *log, const Warp *warp, const Op *op) {
    const Routine *routine = warp->frame->routine;
    const Insn *insn = op_detail(warp, op)->insn;
    if (log->fetched_before > log->choice.skip + log->choice.count ||
        routine->tallies[insn - routine->function->insns].executed != log->stretch)
        return NO_INDEX;
    while (!insn->weight && insn > routine->function->insns && insn[-1].text == insn->text)
        insn--;
    /* What an instruction does behind a guard comes in a stretch after its own. */
    u64 number = log->fetched_before - 1;
    const Indices *positions = &log->stretches[log->stretch];
    for (u32 i = 0; i < positions->count && log->fetched > log->choice.skip; i++)
        if (&routine->function->insns[positions->items[i]] == insn)
            number = log->fetched_before + i;
    u64 index = number - log->choice.skip;
    return index < log->steps.count && log->steps.items[index].insn == insn ? (u32)index : NO_INDEX;
}

static void take_values(WarpStep *step, const u8 *regs, const Slot *slots, u32 count, u32 lanes) {
    step->operand_count = MIN(count, MAX_LOGGED_OPERANDS);
    for (u32 i = 0; i < step->operand_count; i++) {
        LaneValues *operand = &step->operands[i];
        operand->lanes |= lanes;
        operand->reg_class = slots[i].reg_class;
        FOR_EACH_BIT(lane, lanes)
            operand->values[lane] = slot_read(regs, slots[i], lane);
    }
}

static void take_results(WarpLog *log, const Warp *warp, const Op *previous) {
    u32 kept = 0;
    FOR_EACH(pending, &log->pending) {
        const OpDetail *detail = op_detail(warp, pending->op);
        if (pending->op == previous && pending->frame == warp->frame) {
            take_values(&log->steps.items[pending->step], warp->regs, detail->dst, detail->dst_count,
                        pending->lanes & warp->lanes);
            pending->lanes &= ~warp->lanes;
        }
        if (pending->lanes)
            log->pending.items[kept++] = *pending;
    }
    log->pending.count = kept;
}

static void note_operation(WarpLog *log, const Warp *warp, const Op *op, u32 index) {
    const OpDetail *detail = op_detail(warp, op);
    WarpStep *step = &log->steps.items[index];
    log->reached = MAX(log->reached, index + 1);
    if (detail->kind == NODE_STORE)
        take_values(step, warp->regs, detail->src + ACCESS_DATA, detail->src_count - ACCESS_DATA, warp->lanes);
    else if (detail->kind == NODE_BRANCH && detail->insn->opcode == OP_BRANCH)
        take_values(step, warp->regs, detail->src, 1, warp->lanes);
    else if (detail->dst_count && detail->insn->dst_count && detail->kind != NODE_POLL &&
             (detail->kind != NODE_SPREAD || detail->insn->opcode <= OP_LANE || detail->insn->opcode == OP_LOAD))
        VEC_PUSH(&log->pending, (Pending){op, warp->frame, warp->lanes, index});
}

static const Op *step(void *self, Warp *warp, const Op *op) {
    WarpLog *log = self;
    take_results(log, warp, op - 2); /* a step lies between */
    if (log->stretch == NO_INDEX)
        begin_stretch(log, warp, op);
    u32 index = step_of(log, warp, op);
    if (index != NO_INDEX)
        note_operation(log, warp, op, index);
    if (ends_stretch(op_detail(warp, op)))
        log->stretch = NO_INDEX;
    return op;
}

static void before_access(void *self, Warp *warp, const Op *op, const Request *request) {
    WarpLog *log = self;
    const Insn *insn = op_detail(warp, op)->insn;
    bool to_undo = log->rehearsing && insn->opcode != OP_LOAD && request->space == SPACE_GLOBAL;
    FOR_EACH_BIT(lane, to_undo ? request->pattern->lanes : 0)
        for (u32 at = 0; at < access_width(&insn->access); at += insn->access.element_bytes)
            old_values_keep(&log->old_values, request->bytes + request->pattern->offsets[lane] + at,
                            insn->access.element_bytes);
    u32 index = warp->watched ? step_of(log, warp, op) : NO_INDEX;
    FOR_EACH_BIT(lane, index == NO_INDEX ? 0 : request->pattern->lanes) {
        WarpStep *logged = &log->steps.items[index];
        logged->access = &insn->access;
        logged->addresses.lanes |= 1U << lane;
        logged->addresses.values[lane] = request->address + request->pattern->offsets[lane];
        logged->spaces[lane] = (u8)request->space;
    }
}

static Indices *list_stretches(const Kernel *kernel) {
    Indices *stretches = NEW_ARRAY(Indices, kernel->tally_count);
    for (const Routine *routine = kernel->routines; routine < kernel->routines + kernel->program->function_count;
         routine++)
        for (u32 i = 0; i < routine->function->insn_count; i++)
            if (routine->function->insns[i].weight && routine->tallies[i].reached != NO_INDEX)
                VEC_PUSH(&stretches[routine->tallies[i].reached], i);
    return stretches;
}

/* Whether a block does the same on its own as among the others. */
static bool blocks_are_independent(const Kernel *kernel) {
    for (u32 i = 0; i < kernel->op_count; i++)
        if (kernel->details[i].insn->unit == UNIT_TEXTURE && kernel->details[i].insn->traits & TRAIT_EFFECT)
            return false;
    return !kernel->ordered;
}

/* Runs the chosen block alone, and takes back what it did. */
static void rehearse(WarpLog *log, Dim3 grid) {
    Run *run = log->run;
    Dim3 block = log->choice.block;
    run->block_count = ((u64)block.z * grid.y + block.y) * grid.x + block.x + 1;
    atomic_store(&run->next_ticket, run->block_count - 1);
    while (run_advance(run, 1) == RUN_PAUSED)
        ;
    run_destroy(run);
    log->run = NULL;
    old_values_restore(&log->old_values);
}

/* The observed code does without optimisation, so that every result is in a register. It is slow, so in a large launch
 * only a rehearsal uses it where that shows the same. */
static GsStatus start_observed(WarpLog *log, Device *device, Launch launch, GsError *err) {
    enum { SMALL_GRID = 16 };
    device->observer = &log->observer;
    device->options.plain = true;
    GS_TRY(kernel_compile(device, launch.kernel->program, &log->kernel, err));
    launch.kernel = log->kernel;
    log->stretches = list_stretches(log->kernel);
    log->rehearsing = dim3_volume(launch.grid) > SMALL_GRID && blocks_are_independent(log->kernel);
    device->options.seed = log->rehearsing ? 0 : device->options.seed;
    GS_TRY(run_start(device, &launch, &log->run, err));
    if (log->rehearsing) {
        rehearse(log, launch.grid);
        device->launches--;
    }
    return GS_OK;
}

GsStatus warp_log_start(Device *device, const Launch *launch, WarpChoice choice, WarpLog **out, GsError *err) {
    WarpLog *log = NEW(WarpLog);
    *log =
        (WarpLog){.observer = {log, wants_step, step, .block_started = block_started, .before_access = before_access},
                  .choice = choice,
                  .stretch = NO_INDEX};
    Device usual = *device;
    GsStatus status = start_observed(log, device, *launch, err);
    device->observer = usual.observer;
    device->options = usual.options;
    if (status == GS_OK && log->rehearsing)
        status = run_start(device, launch, &log->run, err);
    if (status == GS_OK)
        *out = log;
    else
        warp_log_destroy(log);
    return status;
}

Run *warp_log_run(const WarpLog *log) {
    return log->run;
}

const WarpSteps *warp_log_steps(WarpLog *log, u64 *fetched) {
    /* A fault leaves the rest of its stretch undone. */
    if (log->stretch != NO_INDEX && log->fetched <= log->choice.skip + log->choice.count && log->reached) {
        log->fetched -= log->steps.count - log->reached;
        log->steps.count = log->reached;
    }
    *fetched = log->fetched;
    return &log->steps;
}

void warp_log_destroy(WarpLog *log) {
    if (!log)
        return;
    run_destroy(log->run);
    for (u32 i = 0; log->stretches && i < log->kernel->tally_count; i++)
        VEC_FREE(&log->stretches[i]);
    free(log->stretches);
    kernel_destroy(log->kernel);
    VEC_FREE(&log->steps);
    VEC_FREE(&log->pending);
    VEC_FREE(&log->old_values);
    free(log);
}
