/* Where an address leads, and a request that has been checked against it. */
#pragma once

#include "sim/engine/state.h"

/* Lanes of one instruction that all access one region. */
typedef struct {
    Space space; /* not generic; constant memory counts as global here */
    u64 address; /* the lowest */
    u8 *bytes;   /* behind it; for local memory, the warp's */
    const Allocation *allocation;
    Pattern *pattern;
} Request;

ALWAYS_INLINE u64 uniform_at(const u8 *regs, u32 offset) {
    return *(const u64 *)(regs + offset);
}

ALWAYS_INLINE void request_move(Request *request, s64 distance) {
    request->address += (u64)distance;
    request->bytes += request->space == SPACE_LOCAL ? 0 : distance;
}

/* See Op for how an address is made up. */
ALWAYS_INLINE u32 lane_index(const Op *op, const u8 *regs, u32 lane) {
    return ((const u32 *)(regs + op->a))[lane] + *(const u32 *)(regs + op->b) + (op->biased ? SIGNED_INDEX_BIAS : 0);
}

ALWAYS_INLINE u64 lane_address(const Op *op, const u8 *regs, u32 lane) {
    u64 own = op->wide ? ((const u64 *)(regs + op->a))[lane] : (u64)lane_index(op, regs, lane) * op->scale;
    return own + uniform_at(regs, op->c) + op->offset;
}

/* Turns `*address` into an address in the space that is returned. */
ALWAYS_INLINE Space resolve_space(Space space, u64 *address) {
    if (space == SPACE_GENERIC) {
        u64 window = *address & ~(WINDOW_BYTES - 1);
        space = window == SHARED_WINDOW  ? SPACE_SHARED
                : window == LOCAL_WINDOW ? SPACE_LOCAL
                : window == PARAM_WINDOW ? SPACE_PARAM
                                         : SPACE_GLOBAL;
    }
    if (space == SPACE_GLOBAL || space == SPACE_CONSTANT)
        return SPACE_GLOBAL;
    *address = (u32)*address;
    return space;
}

ALWAYS_INLINE bool region_holds(Region region, u64 address, u64 size) {
    u64 offset = address - region.start, end = offset + size;
    return end <= region.size && end >= offset;
}

static inline Region allocation_region(const Allocation *allocation) {
    return allocation ? (Region){allocation->address, allocation->size, allocation->bytes} : (Region){0};
}

/* All of a space other than the global one. */
static inline Region small_region(const Warp *warp, Space space) {
    if (space == SPACE_SHARED)
        return warp->shared;
    if (space == SPACE_LOCAL)
        return (Region){0, warp->frame->local_end, warp->local};
    return (Region){0, warp_kernel(warp)->program->param_bytes, warp->block->worker->run->params};
}

ALWAYS_INLINE u32 local_offset(u32 address, u32 lane) {
    return (address / 4 * WARP_SIZE + lane) * 4 + address % 4;
}

ALWAYS_INLINE u64 read_element(const u8 *at, u32 bytes) {
    return bytes == 4 ? *(const u32 *)at : bytes == 8 ? *(const u64 *)at : bytes == 2 ? *(const u16 *)at : *at;
}

ALWAYS_INLINE void write_element(u8 *at, u32 bytes, u64 bits) {
    if (bytes == 4)
        *(u32 *)at = (u32)bits;
    else if (bytes == 8)
        *(u64 *)at = bits;
    else if (bytes == 2)
        *(u16 *)at = (u16)bits;
    else
        *at = (u8)bits;
}

/* Makes the allocation at `address` the site's region, or leaves the site without one. */
void site_look_up(Warp *warp, const Op *op, u64 address);

/* For each request of an asynchronous copy that goes past L1, once its usual cost is counted. */
void count_direct_copy(Warp *warp, const Op *op, const Request *request);

/* Before the worker uses an allocation for anything but 32-bit sums. */
void worker_stop_pooling(Worker *worker, const Allocation *allocation);

/* Applies an atomic for each lane of the request, lowest first. Returns whether memory changed. */
bool apply_atomic(const Warp *warp, const OpDetail *detail, u8 *regs, const Request *request);
