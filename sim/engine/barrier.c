/* Block barriers. As on the hardware they count warps, and a warp arrives once all its unfinished lanes have. */
#include "sim/engine/fault.h"
#include "sim/engine/handlers.h"
#include "sim/engine/paths.h"
#include "sim/observer.h"

static void release(Block *block, Barrier *barrier) {
    NOTIFY(block->observer, barrier_released, block, (u32)(barrier - block->barriers), barrier->waiters);
    FOR_EACH_BIT(index, barrier->reduces ? barrier->waiters : 0) {
        block->warps[index].barrier_yes = barrier->yes;
        block->warps[index].barrier_threads = barrier->threads;
    }
    block->ready |= barrier->waiters;
    *barrier = (Barrier){0};
}

static bool is_complete(const Block *block, const Barrier *barrier) {
    return barrier->arrived >= (barrier->expected ? barrier->expected : block->alive_count);
}

ALWAYS_INLINE void arrive(Warp *warp, BarrierKind kind, u32 number, u32 threads, u32 lanes) {
    Block *block = warp->block;
    Barrier *barrier = &block->barriers[number];
    NOTIFY(block->observer, barrier_reached, warp, number, kind, lanes);
    barrier->arrived++;
    barrier->expected = (threads + WARP_SIZE - 1) / WARP_SIZE;
    barrier->waiters |= (u32)(kind != BARRIER_ARRIVE) << warp->index;
    if (kind > BARRIER_ARRIVE) {
        barrier->reduces = true;
        barrier->yes += bit_count(warp->votes);
        barrier->threads += bit_count(lanes);
        warp->votes = 0;
    }
    block->used_barriers |= 1U << number;
    if (is_complete(block, barrier))
        release(block, barrier);
}

/* A barrier for the whole block stops waiting for a warp that ends. */
void barriers_recheck(Block *block) {
    FOR_EACH_BIT(number, block->used_barriers)
        if (block->barriers[number].arrived && is_complete(block, &block->barriers[number]))
            release(block, &block->barriers[number]);
}

/* For a warp with no ready lanes. Returns whether that has changed. */
bool warp_reach_barrier(Warp *warp) {
    const OpDetail *detail = NULL;
    u32 number = 0, threads = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state != PATH_AT_BARRIER)
            return false;
        const OpDetail *own = op_detail(warp, path->op - 1);
        u32 lane = lowest_bit(path->lanes), own_number = (u32)path_read(warp, path, own->src[0], lane);
        if (detail && own_number != number)
            return false;
        if (!detail || detail->insn->barrier == BARRIER_ARRIVE)
            detail = own;
        number = own_number;
        threads = (u32)path_read(warp, path, own->src[1], lane);
    }
    if (!detail)
        return false;
    arrive(warp, detail->insn->barrier, number % BARRIER_COUNT_PER_BLOCK, threads, warp->live);
    if (detail->insn->barrier != BARRIER_ARRIVE)
        return false;
    paths_wake(warp, PATH_AT_BARRIER, ALL_LANES);
    return true;
}

HANDLER(execute_barrier) {
    count_stretch(op, warp);
    const OpDetail *detail = op_detail(warp, op);
    BarrierKind kind = detail->insn->barrier;
    u32 lane = lowest_bit(warp->lanes);
    u32 number = (u32)slot_read(regs, detail->src[0], lane), threads = (u32)slot_read(regs, detail->src[1], lane);
    if (number >= BARRIER_COUNT_PER_BLOCK)
        return warp_fault(warp, op, lane, FINDING_INVALID_OPERAND, "barrier %u does not exist: a block has %d", number,
                          BARRIER_COUNT_PER_BLOCK);
    if (kind > BARRIER_ARRIVE)
        warp->votes |= *(const u32 *)(regs + op->c) & warp->lanes;
    if (warp->path_count && paths_busy_lanes(warp))
        return paths_block(warp, op + 1, PATH_AT_BARRIER);
    warp->op = op + 1;
    arrive(warp, kind, number, threads, warp->lanes);
    return kind == BARRIER_ARRIVE ? op + 1 : NULL;
}

/* __syncthreads, and nothing else. */
HANDLER(execute_block_barrier) {
    if (UNLIKELY(warp->path_count))
        return execute_barrier(op, regs, warp);
    count_stretch(op, warp);
    warp->op = op + 1;
    arrive(warp, BARRIER_SYNC, 0, 0, warp->lanes);
    return NULL;
}

HANDLER(execute_barrier_result) {
    const OpDetail *detail = op_detail(warp, op);
    BarrierKind kind = detail->insn->barrier;
    u32 yes = warp->barrier_yes;
    FOR_EACH_BIT(lane, warp->lanes)
        slot_write(regs, detail->dst[0], lane,
                   kind == BARRIER_COUNT ? yes
                   : kind == BARRIER_ANY ? yes > 0
                                         : yes == warp->barrier_threads);
    return op + 1;
}
