/* A block's life, and the order in which its warps run: each goes on until it blocks. */
#include "sim/engine/fault.h"
#include "sim/engine/paths.h"
#include "sim/observer.h"

#include <string.h>

enum {
    WAKES_PER_VISIT = 64,
    POLLS_PER_VISIT = 256,
    POLL_ROUNDS_PER_VISIT = 16, /* before other blocks get their turn */
};

Dim3 warp_thread(const Warp *warp, u32 lane) {
    Dim3 shape = warp->block->worker->run->launch.block;
    u32 thread = warp->index * WARP_SIZE + lane;
    if (thread < shape.x)
        return (Dim3){thread, 0, 0};
    return (Dim3){thread % shape.x, thread / shape.x % shape.y, thread / shape.x / shape.y};
}

void block_attach(Block *block, Worker *worker) {
    block->worker = worker;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        warp->tallies = worker->tallies;
        warp->sites = worker->sites;
    }
}

static bool create_warps(Block *block, u32 threads) {
    const Kernel *kernel = block->worker->run->kernel;
    for (u32 index = 0; index < block->warp_count; index++) {
        Warp *warp = &block->warps[index];
        warp->block = block;
        warp->kernel = kernel;
        warp->observer = kernel->observer;
        warp->index = (u8)index;
        warp->shared = block->shared;
        warp->burst_mask = block->worker->run->device->options.burst_bytes - 1;
        warp->launched = ALL_LANES >> (WARP_SIZE - MIN(threads - index * WARP_SIZE, WARP_SIZE));
        warp->kernel_frame = frame_create(warp, kernel->routines);
        if (!warp->kernel_frame)
            return false;
        warp->kernel_frame->local_end = kernel->program->functions[0].local_bytes;
    }
    return true;
}

/* NULL if the host has no memory for it. */
Block *block_create(Worker *worker) {
    const Run *run = worker->run;
    const Program *program = run->kernel->program;
    u32 threads = (u32)dim3_volume(run->launch.block), warp_count = (threads + WARP_SIZE - 1) / WARP_SIZE;
    u64 shared_bytes = program->dynamic_shared_start - program->shared_start + run->launch.dynamic_shared_bytes;
    Block *block = NEW(Block);
    block->shared = (Region){program->shared_start, shared_bytes, calloc_aligned(shared_bytes)};
    block->split_warps = NEW_ARRAY(u32, split_slot_count(run->kernel));
    block->warps = calloc_aligned(warp_count * sizeof(Warp));
    block->warp_count = block->warps ? warp_count : 0;
    block_attach(block, worker);
    if (block->warps && block->shared.bytes && create_warps(block, threads))
        return block;
    block_destroy(block);
    return NULL;
}

void block_destroy(Block *block) {
    if (!block)
        return;
    for (u32 index = 0; index < block->warp_count; index++) {
        free(block->warps[index].kernel_frame);
        free(block->warps[index].local);
        free(block->warps[index].regroupings);
        free(block->warps[index].saved_uniforms);
    }
    findings_free(&block->fault);
    free(block->warps);
    free(block->shared.bytes);
    free(block->spare_local);
    free(block->split_warps);
    free(block);
}

static u64 greatest_common_divisor(u64 a, u64 b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* A seed reorders only blocks that are on the GPU together: programs count on earlier waves having started. */
static u64 block_number(const Run *run, u64 ticket) {
    u64 seed = run->device->options.seed;
    if (!seed)
        return ticket;
    u64 wave_start = ticket - ticket % run->resident_limit,
        size = MIN(run->resident_limit, run->block_count - wave_start);
    u64 stride = next_random(&seed) % size, shift = next_random(&seed) % size;
    while (greatest_common_divisor(stride, size) != 1)
        stride++;
    return wave_start + ((ticket - wave_start) * stride + shift) % size;
}

static void start_warp(Warp *warp) {
    Frame *frame = warp->frame = warp->kernel_frame;
    warp->regs = frame_regs(frame);
    warp->op = frame->routine->entry;
    warp->lanes = warp->live = warp->launched;
    warp->lane_count = warp->launched == ALL_LANES ? WARP_SIZE : bit_count(warp->launched);
    warp->care = CARE_ALWAYS;
    warp->loose = warp->watched = false;
    warp->next_waiting = NOBODY_WAITING;
    warp->wakes_left = WAKES_PER_VISIT;
    warp->polls_left = POLLS_PER_VISIT;
    warp->was_polling = 0;
    warp->clock = 0;
}

/* Shared memory starts as zeros, so that a program which reads it first gets the same on every run. */
void block_start(Block *block, u64 ticket) {
    const Run *run = block->worker->run;
    block->state = BLOCK_RUNNING;
    block->ticket = ticket;
    block->number = block_number(run, ticket);
    block->index = dim3_position(run->launch.grid, block->number);
    block->has_turn = run->kernel->observer != NULL;
    block->progressed = false;
    block->alive_count = block->warp_count;
    block->ready = block->alive = ALL_LANES >> (MAX_WARPS - block->warp_count);
    block->without_local = run->kernel->program->functions[0].local_bytes ? block->alive : 0;
    FOR_EACH_BIT(number, block->used_barriers)
        block->barriers[number] = (Barrier){0};
    block->used_barriers = 0;
    if (block->shared.size)
        memset(block->shared.bytes, 0, block->shared.size);
    if (block->has_split)
        memset(block->split_warps, 0, split_slot_count(run->kernel) * sizeof *block->split_warps);
    block->has_split = false;
    for (u32 index = 0; index < block->warp_count; index++)
        start_warp(&block->warps[index]);
    block_set_passing(block);
    block->observer = run->kernel->observer;
    NOTIFY(block->observer, block_started, block);
}

void block_finish(Block *block) {
    NOTIFY(block->observer, block_ended, block);
    block->observer = NULL;
}

const Op *warp_yield(Warp *warp, const Op *op) {
    warp->op = op;
    warp->block->yielded |= 1U << warp->index;
    warp->block->changed = true;
    return NULL;
}

/* The other warps first get as far as they can, so that little of the block runs in its turn. */
const Op *warp_await_turn(Warp *warp, const Op *op) {
    warp->op = op;
    warp->block->awaiting_turn |= 1U << warp->index;
    return NULL;
}

const Op *warp_pause(Warp *warp, const Op *op) {
    warp->op = op;
    warp->block->paused = warp;
    warp->block->state = BLOCK_PAUSED;
    return NULL;
}

void warp_end(Warp *warp) {
    Block *block = warp->block;
    block->alive &= ~(1U << warp->index);
    block->alive_count--;
    block->progressed = true;
    if (warp->local && !block->spare_local) {
        block->spare_local = warp->local;
        block->spare_local_capacity = warp->local_capacity;
        warp->local = NULL;
    }
    if (block->used_barriers)
        barriers_recheck(block);
}

/* Warps without barriers run one after another, and so share one stack. */
static __attribute__((noinline)) const Op *begin_with_local(Warp *warp) {
    warp->block->without_local &= ~(1U << warp->index);
    if (warp->frame->local_end <= MAX_LOCAL_BYTES && warp_claim_local(warp, warp->frame, warp->live))
        return warp->op;
    return warp_fault(warp, warp->op, 0, FINDING_STACK_OVERFLOW,
                      "there is no room for %u bytes of local memory in each thread; the limit is %d",
                      warp->frame->local_end, MAX_LOCAL_BYTES);
}

static __attribute__((noinline)) const Op *resume_paths(Warp *warp) {
    u32 polling = paths_lanes_in(warp, PATH_POLLING);
    if (polling) {
        warp->block->progressed |= polling != warp->was_polling;
        warp->was_polling = polling;
        warp->wakes_left = WAKES_PER_VISIT;
        warp->polls_left = POLLS_PER_VISIT;
    }
    paths_wake(warp, polling ? PATH_POLLING : PATH_AT_BARRIER, ALL_LANES);
    return paths_next(warp);
}

ALWAYS_INLINE void run_warp(Worker *worker, Warp *warp, const Op *op) {
    while (op) {
        if (UNLIKELY(--worker->fuel == 0) && worker_should_halt(worker)) {
            warp_pause(warp, op);
            return;
        }
        op = op->run(op, warp->regs, warp);
    }
}

static void run_ready_warps(Block *block) {
    Worker *worker = block->worker;
    u32 preferred = ALL_LANES << worker->run->first_warp;
    while (block->ready && block->state == BLOCK_RUNNING) {
        u32 index = lowest_bit(block->ready & preferred ? block->ready & preferred : block->ready);
        Warp *warp = &block->warps[index];
        block->ready &= ~(1U << index);
        const Op *op = warp->op;
        if (UNLIKELY(block->without_local >> index & 1))
            op = begin_with_local(warp);
        else if (UNLIKELY(!op))
            op = resume_paths(warp);
        run_warp(worker, warp, op);
    }
}

/* Goes on where it paused, or lets its polling lanes look again. */
BlockState block_run(Block *block) {
    BlockState before = block->state;
    block->state = BLOCK_RUNNING;
    if (before == BLOCK_PAUSED && block->paused) {
        run_warp(block->worker, block->paused, block->paused->op);
    } else if (before != BLOCK_PAUSED) {
        block->poll_rounds = 0;
        block->ready |= block->polling | block->yielded;
        block->polling = block->yielded = 0;
    }
    for (;;) {
        run_ready_warps(block);
        if (block->state != BLOCK_RUNNING)
            return block->state;
        if (block->lined_up) {
            block->ready = block->lined_up;
            block->lined_up = 0;
            continue;
        }
        if (block->awaiting_turn) {
            block->paused = NULL;
            if (!block_take_turn(block))
                return block->state = BLOCK_PAUSED;
            block->ready = block->awaiting_turn;
            block->awaiting_turn = 0;
            continue;
        }
        if (!block->alive) {
            block_finish(block);
            return block->state = BLOCK_ENDED;
        }
        block->changed |= block->progressed;
        bool look_again = block->progressed && block->polling && ++block->poll_rounds < POLL_ROUNDS_PER_VISIT;
        block->progressed = false;
        if (!look_again)
            return block->state = BLOCK_WAITING;
        block->ready = block->polling;
        block->polling = 0;
    }
}
