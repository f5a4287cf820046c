/* Makes frames, and fills in what they hold before any code runs. */
#include "sim/engine/state.h"

#include <string.h>

void slot_copy(const Warp *warp, u8 *to_regs, Slot to, const u8 *from_regs, Slot from, u32 lanes) {
    if (to.reg_class == REG_PRED)
        *(u32 *)(to_regs + to.offset) ^=
            (*(u32 *)(to_regs + to.offset) ^ *(const u32 *)(from_regs + from.offset)) & lanes;
    else
        warp->kernel->level->copy_lanes(to_regs + to.offset, from_regs + from.offset, from, lanes);
}

static void run_prologue(Warp *warp, Frame *frame, const Op *op) {
    u32 lanes = warp->lanes;
    warp->lanes = ALL_LANES;
    while (op)
        op = op->run(op, frame_regs(frame), warp);
    warp->lanes = lanes;
}

static u32 component(Dim3 dim, u32 axis) {
    return axis == 0 ? dim.x : axis == 1 ? dim.y : dim.z;
}

/* For lane 0. Blocks go to the SMs in turn, each taking the next of its SM's places. */
static u64 special_value(const Warp *warp, const Frame *frame, Special special) {
    const Block *block = warp->block;
    const Run *run = block->worker->run;
    const Gpu *gpu = &run->device->options.gpu;
    switch (special) {
    case SPECIAL_THREAD_X:
    case SPECIAL_THREAD_Y:
    case SPECIAL_THREAD_Z: return component(warp_thread(warp, 0), special - SPECIAL_THREAD_X);
    case SPECIAL_LANE: return 0;
    case SPECIAL_WARP: return block->ticket % run->resident_limit / gpu->sm_count * block->warp_count + warp->index;
    case SPECIAL_BLOCK_X: return block->index.x;
    case SPECIAL_BLOCK_Y: return block->index.y;
    case SPECIAL_BLOCK_Z: return block->index.z;
    case SPECIAL_SM: return block->ticket % gpu->sm_count;
    case SPECIAL_BLOCK_DIM_X:
    case SPECIAL_BLOCK_DIM_Y:
    case SPECIAL_BLOCK_DIM_Z: return component(run->launch.block, special - SPECIAL_BLOCK_DIM_X);
    case SPECIAL_GRID_DIM_X:
    case SPECIAL_GRID_DIM_Y:
    case SPECIAL_GRID_DIM_Z: return component(run->launch.grid, special - SPECIAL_GRID_DIM_X);
    case SPECIAL_SM_COUNT: return gpu->sm_count;
    case SPECIAL_WARPS_PER_SM: return gpu->threads_per_sm / WARP_SIZE;
    case SPECIAL_DYNAMIC_SHARED_BYTES: return run->launch.dynamic_shared_bytes;
    case SPECIAL_GRID_ID: return run->grid_id;
    case SPECIAL_GRID_WORKSPACE: return run->grid_workspace ? run->grid_workspace->address : 0;
    case SPECIAL_LOCAL_BASE: return frame->local_start;
    case SPECIAL_COUNT: break;
    }
    return 0;
}

static u64 source_value(const Warp *warp, const Frame *frame, Source source) {
    if (source.kind == SOURCE_SPECIAL)
        return special_value(warp, frame, (Special)source.value);
    if (source.kind == SOURCE_IMMEDIATE)
        return source.value;
    u64 bits = 0;
    memcpy(&bits, warp->block->worker->run->params + source.value, source.param_bytes);
    return source.param_signed ? sign_extended(bits, source.param_bytes) : bits;
}

static void set_thread_indices(const Warp *warp, u32 *indices, u32 axis) {
    Dim3 shape = warp->block->worker->run->launch.block, thread = warp_thread(warp, 0);
    for (u32 lane = 0; lane < WARP_SIZE; lane++) {
        indices[lane] = component(thread, axis);
        thread.x = thread.x + 1 == shape.x ? 0 : thread.x + 1;
        thread.y += thread.x == 0;
        thread.z += thread.y == shape.y;
        thread.y = thread.y == shape.y ? 0 : thread.y;
    }
}

static void set_preset(const Warp *warp, Frame *frame, const Preset *preset) {
    u8 *regs = frame_regs(frame);
    Source source = preset->source;
    if (source.kind == SOURCE_SPECIAL && source.value <= SPECIAL_THREAD_Z)
        return set_thread_indices(warp, (u32 *)(regs + preset->slot.offset), source.value - SPECIAL_THREAD_X);
    u64 bits = source_value(warp, frame, source), step = source.kind == SOURCE_SPECIAL && source.value == SPECIAL_LANE;
    for (u32 lane = 0; lane < (preset->slot.uniform ? 1 : WARP_SIZE); lane++)
        slot_write(regs, preset->slot, lane, bits + lane * step);
}

/* A kernel's frame is its warp's to free. The worker keeps any other until the run ends. */
Frame *frame_create(Warp *warp, const Routine *routine) {
    Frame *frame = calloc_aligned(sizeof(Frame) + routine->frame_bytes);
    if (!frame)
        return NULL;
    frame->routine = routine;
    if (routine != warp_kernel(warp)->routines)
        VEC_PUSH(&warp->block->worker->frames, frame);
    FOR_EACH(preset, &routine->lasting)
        set_preset(warp, frame, preset);
    run_prologue(warp, frame, routine->launch_prologue);
    return frame;
}

void frame_set_passing(Warp *warp, Frame *frame) {
    const Routine *routine = frame->routine;
    FOR_EACH(preset, &routine->passing)
        set_preset(warp, frame, preset);
    memset(frame_regs(frame) + routine->descriptors_start, 0, routine->descriptors_end - routine->descriptors_start);
}

/* The kernel's passing values are uniform, and all but the warp's number are the same throughout a block. */
void block_set_passing(Block *block) {
    Warp *warps = block->warps;
    const Routine *routine = warps->frame->routine;
    FOR_EACH(preset, &routine->passing)
        if (preset->source.kind == SOURCE_SPECIAL)
            set_preset(warps, warps->frame, preset);
    run_prologue(warps, warps->frame, routine->block_prologue);
    FOR_EACH(preset, &routine->passing) {
        u32 offset = preset->slot.offset, count = block->warp_count;
        u64 bits = *(const u64 *)(warps->regs + offset), step = preset->source.value == SPECIAL_WARP;
        for (u32 index = 1; index < count; index++)
            *(u64 *)(warps[index].regs + offset) = bits + index * step;
    }
}

static bool reserve_local(Warp *warp, u32 bytes) {
    Block *block = warp->block;
    if (!warp->local) {
        warp->local = block->spare_local;
        warp->local_capacity = block->spare_local_capacity;
        block->spare_local = NULL;
        block->spare_local_capacity = 0;
    }
    if (bytes <= warp->local_capacity)
        return true;
    u32 capacity = MAX(bytes, 2 * warp->local_capacity);
    u8 *grown = realloc(warp->local, (size_t)capacity * WARP_SIZE);
    if (!grown)
        return false;
    warp->local = grown;
    warp->local_capacity = capacity;
    return true;
}

/* Local memory starts as zeros, so that a program which reads it first gets the same on every run. */
bool warp_claim_local(Warp *warp, const Frame *frame, u32 lanes) {
    u32 start = frame->caller ? (u32)round_up(frame->caller->local_end, sizeof(u32)) : 0;
    u32 end = (u32)round_up(frame->local_end, sizeof(u32));
    if (end <= start)
        return true;
    if (!reserve_local(warp, end))
        return false;
    u32 *words = (u32 *)warp->local;
    if (lanes == warp->live)
        memset(warp->local + (size_t)start * WARP_SIZE, 0, (size_t)(end - start) * WARP_SIZE);
    else
        for (u32 row = start / sizeof(u32); row < end / sizeof(u32); row++)
            FOR_EACH_BIT(lane, lanes)
                words[row * WARP_SIZE + lane] = 0;
    return true;
}
