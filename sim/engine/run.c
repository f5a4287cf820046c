/* Spreads a launch's blocks over the host's cores so that the outcome is that of one fixed order.
 *
 * In that order, blocks run one at a time by ticket, each until it ends or must wait for another; a waiting block is
 * parked. When the GPU is full of parked blocks, or none is left to start, the parked ones run in rounds. Workers run
 * blocks ahead of that order, but only up to the first operation whose order could show. There a block waits for its
 * turn, which comes when all earlier tickets are done with. */
#include "sim/base/clock.h"
#include "sim/engine/fault.h"
#include "sim/engine/pool.h"
#include "sim/observer.h"

#include <fenv.h>
#include <sched.h>
#include <string.h>

enum {
    FIRST_FUEL = 256,
    FUEL = 4096,
    MAX_BATCH = 32,
    SPINS_BEFORE_YIELD = 2000,
    GRID_WORKSPACE_BYTES = 256,
    /* A loop can hide a count in memory, so a wait counts as stuck only after many looks that showed nothing. */
    STUCK_ROUNDS = 4,
    STUCK_VISITS = 100000,
};

/* Waking the other cores takes about this long, so shorter launches do without. */
#define SOLO_SECONDS 50e-6
#define NO_TICKET UINT64_MAX

static void halt(Run *run) {
    atomic_store(&run->halting, true);
}

static bool is_halting(const Run *run) {
    return atomic_load(&run->halting);
}

static void work(void *context, u32 index);

static void start_helpers(Run *run) {
    if (run->helpers_started || run->worker_count == 1)
        return;
    run->helpers_started = true;
    run->workers[0].exclusive = false;
    pool_start(run->device->pool, run->worker_count, work, run);
}

bool worker_should_halt(Worker *worker) {
    Run *run = worker->run;
    f64 time = clock_seconds();
    worker->fuel = FUEL;
    if (time > run->deadline)
        halt(run);
    else if (worker == run->workers && !run->in_round && time > run->advance_start + SOLO_SECONDS)
        start_helpers(run);
    return is_halting(run);
}

static bool is_oldest(const Run *run, u64 ticket) {
    for (u32 i = 0; i < run->worker_count; i++)
        if (atomic_load(&run->workers[i].oldest_ticket) < ticket)
            return false;
    return true;
}

/* False if the run halts first. Whoever halts it does so before passing the turn on. */
bool block_take_turn(Block *block) {
    Run *run = block->worker->run;
    if (block->has_turn)
        return true;
    for (u32 spins = 0; !is_oldest(run, block->ticket); spins++) {
        if (is_halting(run))
            return false;
        if (spins > SPINS_BEFORE_YIELD)
            sched_yield();
    }
    return block->has_turn = !is_halting(run);
}

static bool claim_tickets(Worker *worker) {
    Run *run = worker->run;
    u64 next = atomic_load(&run->next_ticket), left = run->block_count - MIN(next, run->block_count);
    u64 batch = run->kernel->ordered ? 1 : MIN(MAX(left / (4 * (u64)run->worker_count), 1), MAX_BATCH);
    /* No later block may think itself the oldest while this one is being claimed. */
    atomic_store(&worker->oldest_ticket, next);
    worker->ticket = atomic_fetch_add(&run->next_ticket, batch);
    worker->ticket = MIN(worker->ticket, run->block_count);
    worker->ticket_end = MIN(worker->ticket + batch, run->block_count);
    atomic_store(&worker->oldest_ticket, worker->ticket < worker->ticket_end ? worker->ticket : NO_TICKET);
    return worker->ticket < worker->ticket_end;
}

static void end_with_fault(Run *run, Block *block) {
    FOR_EACH(finding, &block->fault)
        VEC_PUSH(&run->result.findings, *finding);
    block->fault.count = 0;
    run->result.faulted = run->finished = true;
    halt(run);
}

static bool start_block(Worker *worker) {
    if (worker->ticket == worker->ticket_end && !claim_tickets(worker))
        return false;
    if (!worker->block)
        worker->block = block_create(worker);
    if (!worker->block) {
        atomic_store(&worker->run->out_of_memory, true);
        halt(worker->run);
        return false;
    }
    block_start(worker->block, worker->ticket);
    return worker->block_started = true;
}

/* Returns false if the block is still the worker's to deal with. */
static bool retire_block(Worker *worker) {
    Run *run = worker->run;
    Block *block = worker->block;
    if (block->state == BLOCK_PAUSED || (block->state != BLOCK_ENDED && !block_take_turn(block)))
        return false;
    if (block->state == BLOCK_FAULTED)
        end_with_fault(run, block);
    if (block->state == BLOCK_WAITING) {
        VEC_PUSH(&run->parked, block);
        worker->block = NULL;
        if (run->parked.count == run->resident_limit)
            halt(run);
    }
    worker->block_started = false;
    worker->ticket++;
    atomic_store_explicit(&worker->oldest_ticket, worker->ticket < worker->ticket_end ? worker->ticket : NO_TICKET,
                          memory_order_release);
    return true;
}

static void prepare_worker(Worker *worker) {
    const Kernel *kernel = worker->run->kernel;
    if (worker->tallies)
        return;
    worker->tallies = NEW_ARRAY(Tally, kernel->tally_count);
    worker->sites = NEW_ARRAY(Site, kernel->site_count);
    worker->splits = NEW_ARRAY(SplitTally, split_slot_count(kernel));
    worker->spare_frames = NEW_ARRAY(Frame *, kernel->program->function_count);
    worker->fuel = FIRST_FUEL;
}

static void work(void *context, u32 index) {
    Run *run = context;
    Worker *worker = &run->workers[index];
    prepare_worker(worker);
    while (!is_halting(run) && (worker->block_started || start_block(worker))) {
        if (worker->block->state == BLOCK_RUNNING || worker->block->state == BLOCK_PAUSED)
            block_run(worker->block);
        if (!retire_block(worker))
            break;
    }
    worker_flush_sums(worker);
}

static u64 unfinished_tickets(const Run *run) {
    u64 left = run->block_count - MIN(atomic_load(&run->next_ticket), run->block_count);
    for (u32 i = 0; i < run->worker_count; i++)
        left += run->workers[i].ticket_end - run->workers[i].ticket;
    return left;
}

static void run_new_blocks(Run *run) {
    run->helpers_started = false;
    for (u32 i = 1; i < run->worker_count && !run->helpers_started; i++)
        if (run->workers[i].ticket < run->workers[i].ticket_end)
            start_helpers(run);
    work(run, 0);
    if (run->helpers_started)
        pool_wait(run->device->pool);
    run->workers[0].exclusive = true;
    run->quiet_rounds = run->quiet_visits = 0;
}

/* Visits each parked block once, on this thread. Returns false if the time ran out or a block faulted. */
static bool run_round(Run *run) {
    Worker *worker = run->workers;
    run->in_round = true;
    for (; run->next_parked < run->parked.count; run->next_parked++) {
        Block *block = run->parked.items[run->next_parked];
        if (block->worker != worker)
            block_attach(block, worker);
        BlockState state = block_run(block);
        if (state == BLOCK_FAULTED)
            end_with_fault(run, block);
        if (state == BLOCK_FAULTED || state == BLOCK_PAUSED)
            return false;
        run->round_progressed |= block->changed || state == BLOCK_ENDED;
        block->changed = false;
        run->parked.items[run->next_parked] = NULL;
        if (state == BLOCK_ENDED)
            block_destroy(block);
        else
            run->parked.items[run->kept_parked++] = block;
    }
    run->parked.count = run->kept_parked;
    run->quiet_rounds = run->round_progressed ? 0 : run->quiet_rounds + 1;
    run->quiet_visits = run->round_progressed ? 0 : run->quiet_visits + run->parked.count;
    run->next_parked = run->kept_parked = 0;
    run->round_progressed = run->in_round = false;
    return true;
}

static RunState advance(Run *run) {
    while (!run->finished) {
        atomic_store(&run->halting, false);
        if (!run->in_round && run->parked.count < run->resident_limit && unfinished_tickets(run)) {
            run_new_blocks(run);
        } else if (run->parked.count && run_round(run) && run->quiet_rounds) {
            if (run->quiet_rounds >= STUCK_ROUNDS && run->quiet_visits >= STUCK_VISITS)
                return RUN_STUCK;
            if ((run->quiet_rounds & (run->quiet_rounds - 1)) == 0)
                return RUN_POLLING;
        }
        if (atomic_load(&run->out_of_memory) && !run->finished) {
            findings_add(&run->result.findings, FINDING_INVALID_LAUNCH,
                         "the host has no memory left for the registers and shared memory of another block");
            run->result.faulted = run->finished = true;
        }
        run->finished |= !run->parked.count && !unfinished_tickets(run);
        if (!run->finished && clock_seconds() > run->deadline)
            return run->parked.count ? RUN_POLLING : RUN_PAUSED;
    }
    return RUN_FINISHED;
}

RunState run_advance(Run *run, f64 seconds) {
    run->advance_start = clock_seconds();
    run->deadline = run->advance_start + seconds;
    /* Allocations may have come and gone since the last slice. */
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++)
        for (u32 i = 0; worker->sites && i < run->kernel->site_count; i++)
            worker->sites[i].region = (Region){0};
    /* A host program built with fast math flushes subnormals on this thread. */
    femode_t callers;
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    RunState state = advance(run);
    fesetmode(&callers);
    return state;
}

GsStatus run_start(Device *device, const Launch *launch, Run **out, GsError *err) {
    Allocation *workspace = NULL;
    if (launch->cooperative)
        GS_TRY(memory_allocate(device->memory, GRID_WORKSPACE_BYTES, MEMORY_DEVICE, &workspace, err));
    const Program *program = launch->kernel->program;
    u64 block_count = dim3_volume(launch->grid), seed = device->options.seed;
    u32 worker_count = device->observer ? 1 : (u32)MIN(device->options.threads, block_count),
        per_sm = launch_blocks_per_sm(device, launch);
    u32 warps = (u32)round_up(dim3_volume(launch->block), WARP_SIZE) / WARP_SIZE;
    Run *run = *out = must_calloc_aligned(1, sizeof(Run));
    run->device = device;
    run->kernel = launch->kernel;
    run->launch = *launch;
    run->params = NEW_ARRAY(u8, program->param_bytes);
    if (program->param_bytes)
        memcpy(run->params, launch->params, program->param_bytes);
    run->block_count = block_count;
    run->resident_limit = MAX(per_sm, 1) * device->options.gpu.sm_count;
    run->grid_id = ++device->launches;
    run->grid_workspace = workspace;
    run->first_warp = seed ? (u32)(next_random(&seed) % warps) : 0;
    run->workers = must_calloc_aligned(worker_count, sizeof(Worker));
    run->worker_count = worker_count;
    for (u32 i = 0; i < worker_count; i++) {
        run->workers[i].run = run;
        atomic_init(&run->workers[i].oldest_ticket, NO_TICKET);
    }
    if (device->options.maps_splits) {
        run->map = grid_map_of(launch->grid);
        run->split_warps = NEW_ARRAY(_Atomic u64, dim3_volume(run->map.cells));
    }
    prepare_worker(run->workers);
    run->workers[0].exclusive = true;
    run->result = (LaunchResult){.blocks = block_count, .warps = block_count * warps, .blocks_per_sm = per_sm};
    NOTIFY(device->observer, run_started, run);
    return GS_OK;
}

f64 run_progress(const Run *run) {
    return 1 - (f64)(unfinished_tickets(run) + run->parked.count) / (f64)run->block_count;
}

void run_abort(Run *run, FindingKind why) {
    if (run->finished)
        return;
    describe_unfinished(run, why);
    run->result.faulted = run->finished = true;
}

LaunchResult *run_result(Run *run) {
    if (run->result.lines)
        return &run->result;
    FOR_EACH(block, &run->parked)
        if (*block)
            block_finish(*block);
    if (run->workers[0].block)
        block_finish(run->workers[0].block);
    run_tally(run);
    NOTIFY(run->kernel->observer, run_ended, run);
    return &run->result;
}

static void destroy_worker(Worker *worker) {
    block_destroy(worker->block);
    FOR_EACH(frame, &worker->frames)
        free(*frame);
    VEC_FREE(&worker->frames);
    VEC_FREE(&worker->touches);
    free(worker->spare_frames);
    free(worker->tallies);
    free(worker->sites);
    free(worker->splits);
    free(worker->patterns.buckets);
    free(worker->patterns.patterns);
}

void run_destroy(Run *run) {
    if (!run)
        return;
    if (run->kernel->observer)
        run_result(run);
    FOR_EACH(block, &run->parked)
        block_destroy(*block);
    for (u32 i = 0; i < run->worker_count; i++)
        destroy_worker(&run->workers[i]);
    if (run->grid_workspace)
        memory_free(run->device->memory, run->grid_workspace);
    findings_free(&run->result.findings);
    free(run->result.lines);
    free((void *)run->result.branches);
    VEC_FREE(&run->parked);
    VEC_FREE(&run->output);
    free(run->workers);
    free(run->params);
    free((void *)run->split_warps);
    free(run);
}
