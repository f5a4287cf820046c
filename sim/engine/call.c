/* Calls, returns and exits. */
#include "sim/engine/fault.h"
#include "sim/engine/handlers.h"
#include "sim/engine/paths.h"

#include <inttypes.h>

static Frame **spare_frames(const Warp *warp, const Routine *routine) {
    return &warp->block->worker->spare_frames[routine - warp_kernel(warp)->routines];
}

static Frame *acquire_frame(Warp *warp, const Routine *routine) {
    Frame **spare = spare_frames(warp, routine), *frame = *spare;
    if (!frame)
        return frame_create(warp, routine);
    *spare = frame->caller;
    return frame;
}

/* Returns the caller's frame. */
static Frame *leave_frame(Warp *warp, Frame *frame) {
    Frame *caller = frame->caller;
    frame->lanes &= ~warp->lanes;
    if (!frame->lanes) {
        frame->caller = *spare_frames(warp, frame->routine);
        *spare_frames(warp, frame->routine) = frame;
    }
    return caller;
}

static bool enter(const Op *op, Warp *warp, const Routine *routine, u32 lanes) {
    const Function *function = routine->function;
    u64 local_start = round_up(warp->frame->local_end, MAX(function->local_alignment, MAX_ACCESS_BYTES));
    u64 local_end = function->local_bytes ? local_start + function->local_bytes : warp->frame->local_end;
    Frame *frame =
        warp->frame->depth < MAX_CALL_DEPTH && local_end <= MAX_LOCAL_BYTES ? acquire_frame(warp, routine) : NULL;
    if (frame)
        *frame = (Frame){warp->frame,      routine,       op, lanes, warp->frame->depth + 1, ++warp->frames_made,
                         (u32)local_start, (u32)local_end};
    if (!frame || !warp_claim_local(warp, frame, lanes))
        return warp_fault(warp, op, lowest_bit(lanes), FINDING_STACK_OVERFLOW,
                          "the stack is full at a call of %s, %u calls deep with %" PRIu64
                          " bytes of local memory (the limits are %d calls and %d bytes)",
                          function->name, warp->frame->depth, local_end, MAX_CALL_DEPTH, MAX_LOCAL_BYTES);
    frame_set_passing(warp, frame);
    const OpDetail *detail = op_detail(warp, op);
    for (u32 i = 0; i < function->param_count; i++)
        slot_copy(warp, frame_regs(frame), routine->params[i], warp->regs, detail->src[i], ALL_LANES);
    paths_add(warp, (Path){routine->entry, frame, lanes, PATH_READY});
    return true;
}

static bool same_classes(const Slot *slots, u32 slot_count, const Operand *operands, u32 count) {
    for (u32 i = 0; i < count && count == slot_count; i++)
        if (slots[i].reg_class != operands[i].reg_class)
            return false;
    return count == slot_count;
}

static const Routine *routine_at(const Kernel *kernel, const OpDetail *call, u64 address) {
    for (u32 i = 1; address && i < kernel->program->function_count; i++) {
        const Function *function = &kernel->program->functions[i];
        if (function->address == address &&
            same_classes(call->src, call->src_count - 1, function->params, function->param_count) &&
            same_classes(call->dst, call->dst_count, function->results, function->result_count))
            return &kernel->routines[i];
    }
    return NULL;
}

HANDLER(execute_call) {
    count_stretch(op, warp);
    const Kernel *kernel = warp_kernel(warp);
    const OpDetail *detail = op_detail(warp, op);
    if (detail->insn->callee != NO_INDEX)
        return enter(op, warp, &kernel->routines[detail->insn->callee], warp->lanes) ? paths_next(warp) : NULL;

    Slot pointer = detail->src[detail->src_count - 1];
    for (u32 left = warp->lanes; left;) {
        u64 address = slot_read(regs, pointer, lowest_bit(left));
        const Routine *routine = routine_at(kernel, detail, address);
        if (!routine)
            return warp_fault(warp, op, lowest_bit(left), FINDING_INVALID_CALL,
                              "call through 0x%" PRIx64 ", which is no device function of the expected type", address);
        u32 lanes = 0;
        FOR_EACH_BIT(lane, left)
            lanes |= (u32)(slot_read(regs, pointer, lane) == address) << lane;
        if (!enter(op, warp, routine, lanes))
            return NULL;
        left &= ~lanes;
    }
    return paths_next(warp);
}

HANDLER(execute_return) {
    count_stretch(op, warp);
    const Op *call = warp->frame->call;
    const OpDetail *results = op_detail(warp, op), *wanted = op_detail(warp, call);
    for (u32 i = 0; i < wanted->dst_count; i++)
        slot_copy(warp, frame_regs(warp->frame->caller), wanted->dst[i], regs, results->src[i], warp->lanes);
    paths_add(warp, (Path){call + 1, leave_frame(warp, warp->frame), warp->lanes, PATH_READY});
    return paths_next(warp);
}

HANDLER(execute_exit) {
    count_stretch(op, warp);
    for (Frame *frame = warp->frame; frame != warp->kernel_frame;)
        frame = leave_frame(warp, frame);
    warp->live &= ~warp->lanes;
    if (warp->live)
        return paths_next(warp);
    warp_end(warp);
    return NULL;
}
