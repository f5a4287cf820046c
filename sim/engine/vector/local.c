/* Words of local memory. Each lane has a column of its own, so lanes never collide and cost nothing to count. */
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/primitives.h"

typedef enum { LANES_ASTRAY, LANES_IN_ONE_ROW, LANES_SCATTERED } Placement;

/* Inactive lanes get their word in the first active lane's row. */
ALWAYS_INLINE Placement place_lanes(const Op *op, const u8 *regs, const Warp *warp, u32 offsets[WARP_SIZE]) {
    u32 lanes = warp->lanes, leader = lowest_bit(lanes), words = warp->frame->local_end / sizeof(u32);
    u32 first = (u32)lane_address(op, regs, leader), scale = op->scale, steps[WARP_SIZE], wrong[WARP_SIZE];
    if (op->wide)
        FOR_EACH_LANE(lane)
            steps[lane] = (u32)((const u64 *)(regs + op->a))[lane];
    else
        copy_words(steps, regs + op->a);
    u32 start = op->wide ? (u32)((const u64 *)(regs + op->a))[leader] : ((const u32 *)(regs + op->a))[leader];
    FOR_EACH_LANE(lane) {
        steps[lane] = (steps[lane] - start) & -(u32)has_lane(lanes, lane);
        u32 address = first + steps[lane] * scale;
        wrong[lane] = address % sizeof(u32) | -(u32)(address / (u32)sizeof(u32) >= words);
        offsets[lane] = address * WARP_SIZE + lane * (u32)sizeof(u32);
    }
    return any_bits(wrong) ? LANES_ASTRAY : any_bits(steps) ? LANES_SCATTERED : LANES_IN_ONE_ROW;
}

HANDLER(load_local_word) {
    u32 offsets[WARP_SIZE];
    Placement placement = place_lanes(op, regs, warp, offsets);
    if (UNLIKELY(placement == LANES_ASTRAY))
        return access_lanes_singly(op, regs, warp);
    bool careful = op->care & warp->care;
    u32 *words = result_place(op, regs, warp, careful);
    if (placement == LANES_IN_ONE_ROW)
        copy_words(words, warp->local + offsets[0]);
    else
        gather_words(words, warp->local, offsets);
    if (careful)
        return finish_words(op, regs, warp);
    CONTINUE_AT(op + 1, regs, warp);
}

HANDLER(store_local_word) {
    u32 offsets[WARP_SIZE];
    Placement placement = place_lanes(op, regs, warp, offsets);
    if (UNLIKELY(placement == LANES_ASTRAY))
        return access_lanes_singly(op, regs, warp);
    const u32 *words = (const u32 *)(regs + op->dst);
    u8 *local = warp->local;
    if (placement == LANES_IN_ONE_ROW)
        blend32((u32 *)(local + offsets[0]), words, warp->lanes);
    else
        FOR_EACH_BIT(lane, warp->lanes)
            *(u32 *)(local + offsets[lane]) = words[lane];
    CONTINUE_AT(op + 1, regs, warp);
}
