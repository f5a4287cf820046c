/* Runs the instructions that are plain functions: of one lane, or of the lanes of a warp together. */
#include "sim/engine/access.h"
#include "sim/engine/fault.h"
#include "sim/engine/handlers.h"
#include "sim/engine/paths.h"
#include "sim/observer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Text past this is dropped, with a line that says so. CUDA keeps the last megabyte. */
enum { MAX_OUTPUT_BYTES = 256 << 20 };

/* Inlined where the slot's kind is known, so that the loop doesn't ask. */
ALWAYS_INLINE void read_source(u64 (*restrict sources)[MAX_LANE_SOURCES], u32 position, const u8 *regs, Slot slot,
                               u32 end) {
#pragma GCC unroll 4
    for (u32 lane = 0; lane < end; lane++)
        sources[lane][position] = slot_read(regs, slot, slot.uniform ? 0 : lane);
}

HANDLER(execute_lane_function) {
    const OpDetail *detail = op_detail(warp, op);
    u64 sources[WARP_SIZE][MAX_LANE_SOURCES];
    u32 lanes = detail->dst[0].uniform ? 1 : warp->lanes, end = detail->dst[0].uniform ? 1 : WARP_SIZE;
    for (u32 i = 0; i < detail->src_count; i++) {
        Slot slot = detail->src[i];
        if (slot.uniform)
            read_source(sources, i, regs, (Slot){slot.offset, slot.reg_class, true}, end);
        else if (slot.reg_class == REG_32)
            read_source(sources, i, regs, (Slot){slot.offset, REG_32, false}, end);
        else
            read_source(sources, i, regs, slot, end);
    }
    LaneFn function = detail->insn->lane.fn;
    u32 modifiers = detail->insn->lane.modifiers;
    Slot dst = detail->dst[0];
    FOR_EACH_BIT(lane, lanes)
        slot_write(regs, dst, lane, function(sources[lane], modifiers));
    return op + 1;
}

static void call_function(Warp *warp, const Op *op, u32 lanes, const Lanes *const *sources, Lanes *results) {
    const OpDetail *detail = op_detail(warp, op);
    if (detail->src_count && detail->insn->traits & TRAIT_MEMBER_MASK)
        NOTIFY(warp->observer, lanes_met, warp, op, lanes, sources[0]->b32);
    warp->op = op;
    detail->insn->warp.fn(&(WarpCall){.active = lanes,
                                      .modifiers = detail->insn->warp.modifiers,
                                      .dst_count = detail->dst_count,
                                      .src_count = detail->src_count,
                                      .src = sources,
                                      .dst = results,
                                      .device = warp->block->worker->run->device,
                                      .warp = warp});
}

/* The same register in a scratch Lanes. */
static Slot in_scratch(Slot slot) {
    return (Slot){.reg_class = slot.reg_class};
}

static void deliver(const Warp *warp, const OpDetail *detail, u8 *regs, const Lanes *results, u32 lanes) {
    for (u32 i = 0; i < detail->dst_count; i++)
        slot_copy(warp, regs, detail->dst[i], (const u8 *)&results[i], in_scratch(detail->dst[i]), lanes);
}

static bool needs_absent_lanes(const Warp *warp, const u32 *member_masks) {
    u32 busy = paths_busy_lanes(warp);
    FOR_EACH_BIT(lane, busy ? warp->lanes : 0)
        if (member_masks[lane] & busy)
            return true;
    return false;
}

HANDLER(execute_warp_function) {
    const OpDetail *detail = op_detail(warp, op);
    if (detail->ordered && !warp->block->has_turn)
        return warp_await_turn(warp, op);
    if (detail->insn->traits & TRAIT_MEMBER_MASK) {
        count_stretch(op, warp);
        if (warp->path_count && needs_absent_lanes(warp, (const u32 *)(regs + op->a)))
            return paths_block(warp, op, PATH_MEETING);
    }
    const Lanes *sources[MAX_WARP_OPERANDS];
    Lanes results[MAX_WARP_OPERANDS];
    for (u32 i = 0; i < detail->src_count; i++)
        sources[i] = (const Lanes *)(regs + detail->src[i].offset);
    call_function(warp, op, warp->lanes, sources, results);
    deliver(warp, detail, regs, results, op->care & warp->care ? warp->lanes : ALL_LANES);
    return warp->block->state == BLOCK_FAULTED ? NULL : op + 1;
}

/* Lanes can meet at different instructions, as long as these do the same thing. */
static bool can_meet(const Warp *warp, const Path *path, const OpDetail *wanted) {
    const OpDetail *own = op_detail(warp, path->op);
    return path->state == PATH_MEETING && own->insn->warp.fn == wanted->insn->warp.fn &&
           own->insn->warp.modifiers == wanted->insn->warp.modifiers && own->src_count == wanted->src_count &&
           own->dst_count == wanted->dst_count;
}

/* Those of the meeting lanes whose whole group has come, with the same mask. */
static u32 complete_groups(const Warp *warp, u32 present, const u32 *member_masks) {
    u32 complete = 0, busy = paths_busy_lanes(warp);
    FOR_EACH_BIT(lane, present) {
        u32 group = 0;
        FOR_EACH_BIT(other, present)
            group |= (u32)(member_masks[other] == member_masks[lane]) << other;
        complete |= (u32) !(member_masks[lane] & busy & ~group) << lane;
    }
    return complete;
}

static bool hold_meeting(Warp *warp, const Op *op) {
    const OpDetail *detail = op_detail(warp, op);
    const Path *end = warp->paths + warp->path_count;
    Lanes gathered[MAX_WARP_OPERANDS], results[MAX_WARP_OPERANDS];
    const Lanes *sources[MAX_WARP_OPERANDS] = {gathered};
    memset(gathered, 0, MAX(detail->src_count, 1) * sizeof *gathered);
    u32 present = 0;
    for (const Path *path = warp->paths; path < end; path++) {
        if (!can_meet(warp, path, detail))
            continue;
        present |= path->lanes;
        for (u32 i = 0; i < detail->src_count; i++) {
            Slot from = op_detail(warp, path->op)->src[i];
            slot_copy(warp, (u8 *)&gathered[i], in_scratch(from), frame_regs(path->frame), from, path->lanes);
            sources[i] = &gathered[i];
        }
    }
    u32 lanes = complete_groups(warp, present, gathered[0].b32);
    if (!lanes)
        return false;
    call_function(warp, op, lanes, sources, results);
    for (const Path *path = warp->paths; path < end; path++)
        if (path->lanes & lanes)
            deliver(warp, op_detail(warp, path->op), frame_regs(path->frame), results, path->lanes & lanes);
    paths_wake(warp, PATH_MEETING, lanes);
    return true;
}

/* For a warp with no ready lanes. Returns whether that has changed. */
bool warp_hold_meetings(Warp *warp) {
    for (u32 i = warp->path_count; i-- > 0;)
        if (warp->paths[i].state == PATH_MEETING && hold_meeting(warp, warp->paths[i].op))
            return warp->block->state != BLOCK_FAULTED;
    return false;
}

bool warp_call_read(const WarpCall *call, u32 lane, u64 address, void *out, size_t size) {
    Space space = resolve_space(SPACE_GENERIC, &address);
    const Allocation *allocation = space == SPACE_GLOBAL ? memory_find(call->device->memory, address) : NULL;
    Region region = space == SPACE_GLOBAL ? allocation_region(allocation) : small_region(call->warp, space);
    if (!region.bytes || !region_holds(region, address, size))
        return false;
    for (size_t i = 0; i < size; i++)
        ((u8 *)out)[i] =
            region.bytes[space == SPACE_LOCAL ? local_offset((u32)(address + i), lane) : address - region.start + i];
    return true;
}

void warp_call_note_texel(const WarpCall *call, const TexelPlace *place) {
    NOTIFY(call->warp->observer, texel_read, call->warp, place);
}

void warp_call_print(const WarpCall *call, const char *text, size_t length) {
    static const char notice[] = "\n[gpusim: the rest of this launch's output is dropped, past 256 MiB]\n";
    Run *run = call->warp->block->worker->run;
    if (run->output.count > MAX_OUTPUT_BYTES)
        return;
    for (size_t i = 0; i < length; i++)
        VEC_PUSH(&run->output, text[i]);
    for (size_t i = 0; run->output.count > MAX_OUTPUT_BYTES && notice[i]; i++)
        VEC_PUSH(&run->output, notice[i]);
}

void warp_call_fault(const WarpCall *call, u32 lane, FindingKind kind, const char *format, ...) {
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    warp_fault(call->warp, call->warp->op, lane, kind, "%s", message);
}

Dim3 warp_call_block(const WarpCall *call) {
    return call->warp->block->index;
}

Dim3 warp_call_thread(const WarpCall *call, u32 lane) {
    return warp_thread(call->warp, lane);
}
