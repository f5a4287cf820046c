/* Turns lanes whose pattern is not worth keeping straight into offsets, in the region that the first of them uses. */
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/primitives.h"

#define REACH ((u64)MAX_PATTERN_SPAN / 4)

/* Observers count on the request starting at its lowest address, and ending at its highest. */
static void tighten(Request *request) {
    Pattern *pattern = request->pattern;
    u32 lowest = UINT32_MAX, highest = 0;
    FOR_EACH_LANE(lane) {
        lowest = MIN(lowest, pattern->offsets[lane]);
        highest = MAX(highest, pattern->offsets[lane]);
    }
    FOR_EACH_LANE(lane)
        pattern->offsets[lane] -= lowest;
    pattern->span = highest - lowest + pattern->width;
    request_move(request, lowest);
}

bool spread_request(const Op *op, const u8 *regs, const Warp *warp, Region region, u32 width, Request *request) {
    u32 leader = lowest_bit(warp->lanes), scale = op->scale, steps[WARP_SIZE];
    u64 position = request->address - region.start, first = 0;
    u32 below = (u32)MIN(position, REACH) & -width, above = (u32)MIN(region.size - width - position, REACH);
    if (scale & (scale - 1)) {
        below /= scale;
        above /= scale;
    } else {
        below >>= lowest_bit(scale);
        above >>= lowest_bit(scale);
    }
    if (!take_steps((s32 *)steps, regs + op->a, op->wide, warp->lanes, &first))
        return false;
    if (!op->wide) {
        u32 index = lane_index(op, regs, leader);
        below = MIN(below, index);
        above = MIN(above, ~index);
    }

    Pattern *pattern = request->pattern;
    u32 offsets[WARP_SIZE], wrong[WARP_SIZE];
    FOR_EACH_LANE(lane) {
        offsets[lane] = (steps[lane] + below) * scale;
        wrong[lane] = -(u32)(steps[lane] + below > below + above) | (offsets[lane] & (width - 1));
    }
    request_move(request, -(s64)below * scale);
    if (any_bits(wrong) || request->address & (width - 1))
        return false;
    copy_words(pattern->offsets, offsets);
    pattern->lanes = warp->lanes;
    pattern->span = (below + above) * scale + width;
    pattern->kind = PATTERN_SCATTERED;
    pattern->width = width;
    if (warp->observer)
        tighten(request);
    forget_bank_costs(pattern);
    global_cost_memo(pattern, (u32)request->address & warp->burst_mask)->phase = UNKNOWN_PHASE;
    return true;
}
