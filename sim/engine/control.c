/* Branches, and the operations that let a waiting loop yield. */
#include "sim/engine/fault.h"
#include "sim/engine/handlers.h"
#include "sim/engine/paths.h"
#include "sim/observer.h"

/* There is no timing here. A reading is later than the last by a share of the time so far, so that a loop which
 * waits for the clock ends soon. */
enum { CLOCK_STEP = 32, CLOCK_GROWTH_SHIFT = 12, MAX_CLOCK_GROWTH = 1 << 16 };

const Op *execute_stop(const Op *op, u8 *regs, Warp *warp) {
    (void)op, (void)regs, (void)warp;
    return NULL;
}

HANDLER(execute_jump) {
    count_stretch(op, warp);
    return go_to(op, op->targets[0], regs, warp);
}

const Op *split_at_branch(const Op *op, u8 *regs, Warp *warp, u32 taken) {
    if (op->b)
        count_split(warp, op->b);
    if (op->targets[0] == op->targets[1])
        return go_to(op, op->targets[0], regs, warp);
    bool taken_waits = op->targets[0] > op->targets[1];
    u32 waiting = taken_waits ? taken : warp->lanes ^ taken;
    paths_add(warp, (Path){op->targets[!taken_waits], warp->frame, waiting, PATH_READY});
    paths_keep_running(warp, warp->lanes ^ waiting);
    return go_to(op, op->targets[taken_waits], regs, warp);
}

HANDLER(execute_branch) {
    return branch_on(op, regs, warp, *(const u32 *)(regs + op->a));
}

HANDLER(execute_switch) {
    count_stretch(op, warp);
    const OpDetail *detail = op_detail(warp, op);
    const Op *targets[WARP_SIZE];
    bool splits = false;
    FOR_EACH_BIT(lane, warp->lanes) {
        u32 choice = (u32)slot_read(regs, detail->src[0], lane);
        if (choice >= detail->insn->table.count)
            return warp_fault(warp, op, lane, FINDING_INVALID_OPERAND, "index %u in a branch table of %u entries",
                              choice, detail->insn->table.count);
        targets[lane] = detail->cases[choice];
        splits |= targets[lane] != targets[lowest_bit(warp->lanes)];
    }
    if (splits && op->b)
        count_split(warp, op->b);
    FOR_EACH_BIT(lane, warp->lanes)
        paths_add(warp, (Path){targets[lane], warp->frame, 1U << lane, PATH_READY});
    return paths_next(warp);
}

HANDLER(execute_poll) {
    count_stretch(op, warp);
    const OpDetail *detail = op_detail(warp, op);
    bool repeats = true;
    FOR_EACH_BIT(lane, warp->lanes) {
        u64 digest = 0;
        for (u32 i = 1; i < detail->src_count; i++) {
            digest ^= slot_read(regs, detail->src[i], lane);
            digest = next_random(&digest);
        }
        digest |= 1; /* 0 stands for a loop just entered */
        repeats &= digest == slot_read(regs, detail->src[0], lane);
        slot_write(regs, detail->dst[0], lane, digest);
    }
    warp->block->progressed |= !repeats;
    /* A loop that counts its tries never repeats, and must still let the others run. */
    if (repeats || !warp->polls_left)
        return paths_block(warp, op + 1, PATH_POLLING);
    warp->polls_left--;
    return op + 1;
}

HANDLER(execute_trap) {
    count_stretch(op, warp);
    return warp_fault(warp, op, lowest_bit(warp->lanes), FINDING_TRAP, "the kernel executed a trap instruction");
}

HANDLER(execute_forget) {
    ((Descriptor *)(regs + op->descriptor))->lanes = 0;
    CONTINUE_AT(op + 1, regs, warp);
}

HANDLER(execute_step) {
    return warp->observer->step(warp->observer->self, warp, op + 1);
}

HANDLER(execute_watched_step) {
    if (UNLIKELY(warp->watched))
        return execute_step(op, regs, warp);
    CONTINUE_AT(op + 1, regs, warp);
}

HANDLER(execute_line_up) {
    warp->block->lined_up |= 1U << warp->index;
    warp->op = op + 1;
    return NULL;
}

/* Blocks are ordered by their turns. This is for host threads that share memory with the kernel. */
HANDLER(execute_fence) {
    if (op_detail(warp, op)->insn->access.scope == SCOPE_SYSTEM)
        __sync_synchronize();
    return op + 1;
}

HANDLER(execute_clock) {
    const OpDetail *detail = op_detail(warp, op);
    warp->clock += CLOCK_STEP + MIN(warp->clock >> CLOCK_GROWTH_SHIFT, MAX_CLOCK_GROWTH);
    if (detail->src_count)
        warp->clock += (u32)slot_read(regs, detail->src[0], lowest_bit(warp->lanes));
    FOR_EACH_BIT(lane, detail->dst_count ? warp->lanes : 0)
        slot_write(regs, detail->dst[0], lane, warp->clock);
    return op + 1;
}
