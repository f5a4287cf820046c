/* Checks that threads meet where they should: at one barrier, or at the instruction whose mask names them.
 *
 * A thread that has exited need not come, and so a kernel may return early. One that went round the meeting, and
 * carried on with the code behind it, is a fault. */
#include "sim/check/state.h"
#include "sim/engine/paths.h"

#include <string.h>

enum { AFTER = 1, BEFORE = 2 };

void convergence_note_write(Warp *warp, const Op *op, u32 lanes) {
    WarpCheck *own = warp_check(warp);
    if (lanes == warp->launched) {
        own->last_write = op;
        own->wrote_apart = 0;
        return;
    }
    own->wrote_apart |= lanes;
    FOR_EACH_BIT(lane, lanes)
        own->lane_writes[lane] = op;
}

static u32 successors_of(const Kernel *kernel, const Op *op, const Op *const **targets) {
    const OpDetail *detail = &kernel->details[op - kernel->ops];
    *targets = detail->kind == NODE_SWITCH ? detail->cases : op->targets;
    switch (detail->kind) {
    case NODE_JUMP: return 1;
    case NODE_BRANCH: return 2;
    case NODE_SWITCH: return detail->insn->table.count;
    default: return 0;
    }
}

/* Spreads the marks along each way from one operation to the next: AFTER forward, and BEFORE back. */
static bool spread_marks(const Kernel *kernel, u32 from, u8 *marks) {
    const Op *next = &kernel->ops[from + 1], *const *targets = &next;
    u32 count = kernel->details[from].kind < NODE_JUMP ? 1 : successors_of(kernel, &kernel->ops[from], &targets);
    bool changed = false;
    for (u32 i = 0; i < count; i++) {
        u8 *to = &marks[targets[i] - kernel->ops];
        changed |= (marks[from] & ~*to & AFTER) || (*to & ~marks[from] & BEFORE);
        *to |= marks[from] & AFTER;
        marks[from] |= *to & BEFORE;
    }
    return changed;
}

/* For each operation, whether it can come after the meeting in its function, and before it. */
static const u8 *marks_around(const Warp *warp, const Op *meeting) {
    const Kernel *kernel = warp_kernel(warp);
    u64 index = (u64)(meeting - kernel->ops);
    u8 *marks = store_obtain(&block_check(warp)->operation->bypasses, index, kernel->op_count);
    for (bool changed = !marks[index]; changed;) {
        marks[index] = AFTER | BEFORE;
        changed = false;
        for (u32 i = 0; i < kernel->op_count; i++) {
            changed |= spread_marks(kernel, i, marks);
            changed |= spread_marks(kernel, kernel->op_count - 1 - i, marks);
        }
    }
    return marks;
}

static bool lies_behind(const Warp *warp, const Op *meeting, const Op *op) {
    return marks_around(warp, meeting)[op - warp_kernel(warp)->ops] == AFTER;
}

bool convergence_is_in_loop(const Warp *warp, const Op *meeting) {
    return !lies_behind(warp, meeting, meeting + 1);
}

static const Op *last_write(const Warp *warp, u32 lane) {
    const WarpCheck *own = warp_check(warp);
    return own->wrote_apart >> lane & 1 ? own->lane_writes[lane] : own->last_write;
}

u32 convergence_gone_past(const Warp *warp, const Op *meeting, u32 absent) {
    u32 lanes = 0;
    FOR_EACH_BIT(lane, absent)
        lanes |= (u32)(last_write(warp, lane) && lies_behind(warp, meeting, last_write(warp, lane))) << lane;
    return lanes;
}

/* One thread's place. */
typedef struct {
    const Warp *warp;
    const Op *op;
    u32 lane;
    const char *doing;
} Stand;

static void report(FindingKind kind, Stand one, Stand other, u32 threads, const char *message) {
    const SourceLine *first = line_of(one.warp, one.op), *second = line_of(other.warp, other.op);
    Finding *finding = case_count(block_check(one.warp)->operation, kind, first, second, 0, threads);
    if (!finding)
        return;
    finding->message = must_strdup(message);
    finding->hint = must_strdup(kind == FINDING_BARRIER_DIVERGENCE
                                    ? "Move the barrier out of the condition, or give every thread of the block the "
                                      "same number of turns in the loop and guard only the work."
                                    : "Name only the lanes that take this branch, with a mask from __ballot_sync "
                                      "before it, or move the call out of the branch.");
    bool swapped = second->line < first->line;
    for (u32 i = 0; i < 2; i++) {
        const Stand *stand = i == swapped ? &one : &other;
        add_lane_place(finding, stand->warp, stand->op, stand->lane, must_strdup(stand->doing));
    }
}

static Stand first_waiter(const BlockCheck *block, const Gathering *gathering) {
    return (Stand){&block->block->warps[gathering->thread / WARP_SIZE], gathering->op, gathering->thread % WARP_SIZE,
                   "waits at this barrier"};
}

void convergence_arrive(Warp *warp, const Op *op, u32 number, u32 lanes) {
    BlockCheck *block = block_check(warp);
    Gathering *gathering = &block->gatherings[0];
    if (number)
        return;
    u32 *arrived = &block->warps[warp->index].arrived;
    *arrived = lanes | (gathering->warps >> warp->index & 1 ? *arrived : 0);
    gathering->complete |= (u32)(*arrived == warp->launched) << warp->index;
    gathering->warps |= 1U << warp->index;
    if (op == gathering->op || block->out_of_step)
        return;
    if (!is_syncthreads(op_detail(warp, op)->insn)) {
        gathering->mixed = true;
    } else if (!gathering->op) {
        gathering->op = op;
        gathering->thread = thread_of(warp, lowest_bit(lanes));
    } else {
        gathering->diverged = true;
        report(FINDING_BARRIER_DIVERGENCE, first_waiter(block, gathering),
               (Stand){warp, op, lowest_bit(lanes), "waits at this barrier"}, bit_count(lanes),
               "threads of one block wait at different barriers, and each takes the other's for its own");
    }
}

static void check_absent(const BlockCheck *block, const Gathering *gathering, u32 index) {
    const Warp *warp = &block->block->warps[index];
    u32 present = gathering->warps >> index & 1 ? block->warps[index].arrived : 0;
    u32 past = convergence_gone_past(warp, gathering->op, warp->launched & ~present);
    if (past)
        report(FINDING_BARRIER_DIVERGENCE, first_waiter(block, gathering),
               (Stand){warp, last_write(warp, lowest_bit(past)), lowest_bit(past), "has gone on without it"},
               bit_count(past), "only some threads of the block reach a barrier, while others go round it");
}

void convergence_pass_barrier(BlockCheck *block, u32 number) {
    Gathering *gathering = &block->gatherings[0];
    if (number)
        return;
    u32 all = ALL_LANES >> (MAX_WARPS - block->block->warp_count);
    FOR_EACH_BIT(index, gathering->op && !gathering->mixed ? all & ~gathering->complete : 0)
        check_absent(block, gathering, index);
    block->out_of_step |= gathering->diverged;
    convergence_reset(block);
}

void convergence_reset(BlockCheck *block) {
    Gathering *gathering = &block->gatherings[0];
    gathering->op = NULL;
    gathering->warps = gathering->complete = 0;
    gathering->mixed = gathering->diverged = false;
}

static void report_mask(const Warp *warp, const Op *op, u32 lane, u32 mask, const char *fault, const char *fix) {
    Finding *finding = case_count(block_check(warp)->operation, FINDING_BAD_WARP_MASK, line_of(warp, op), NULL, 1, 1);
    if (!finding)
        return;
    finding->message = must_format("lane %u passes the mask 0x%08x, which %s", lane, mask, fault);
    finding->hint = must_strdup(fix);
    add_lane_place(finding, warp, op, lane, must_format("is lane %u", lane));
}

static bool masks_are_full(const u32 member_masks[WARP_SIZE]) {
    u32 common = ALL_LANES;
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        common &= member_masks[lane];
    return common == ALL_LANES;
}

void convergence_check_masks(Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]) {
    if (lanes == ALL_LANES && masks_are_full(member_masks))
        return;
    u32 named = 0, first = lowest_bit(lanes);
    FOR_EACH_BIT(lane, lanes) {
        u32 mask = member_masks[lane];
        named |= mask;
        if (!(mask >> lane & 1))
            report_mask(warp, op, lane, mask, "leaves out that lane itself",
                        "A mask has one bit for each of the 32 lanes: 0xffffffff names a whole warp.");
        else if (member_masks[lowest_bit(mask & lanes)] != mask)
            report_mask(warp, op, lane, mask, "differs from that of another lane that it names",
                        "All lanes that take part must pass the same mask.");
    }
    u32 past = convergence_gone_past(warp, op, named & warp->launched & ~lanes);
    if (past)
        report(FINDING_BAD_WARP_MASK, (Stand){warp, op, first, "waits here for the lanes of its mask"},
               (Stand){warp, last_write(warp, lowest_bit(past)), lowest_bit(past), "has gone on without it"},
               bit_count(past), "a mask names lanes that go round the call");
}

static const Path *path_in(const Warp *warp, PathState state, u32 lanes) {
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == state && path->lanes & lanes)
            return path;
    return NULL;
}

/* Explains a deadlock in which a mask names lanes that wait for something else. */
void convergence_check_unfinished(BlockCheck *block) {
    FOR_EACH_BIT(index, block->block->state == BLOCK_WAITING ? block->block->alive : 0) {
        const Warp *warp = &block->block->warps[index];
        const Path *meeting = path_in(warp, PATH_MEETING, ALL_LANES);
        if (!meeting)
            continue;
        u32 lane = lowest_bit(meeting->lanes);
        u32 mask = (u32)path_read(warp, meeting, op_detail(warp, meeting->op)->src[0], lane);
        if (!path_in(warp, PATH_POLLING, mask) && !path_in(warp, PATH_READY, mask))
            report_mask(warp, meeting->op, lane, mask, "names lanes that wait elsewhere and never come",
                        "Name only the lanes that take this branch, or move the call out of the branch.");
    }
}
