#include "sim/isa/collective.h"

#include "sim/isa/clones.h"
#include "sim/isa/lane_bits.h"

#include <string.h>

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEXED } ShuffleMode;

ALWAYS_INLINE void shuffle(const WarpCall *call, ShuffleMode mode) {
    const u32 *b = call->src[2]->b32, *c = call->src[3]->b32, *values = call->src[1]->b32;
    u32 from[WARP_SIZE], active_values[WARP_SIZE], in_range = 0;
    for (s32 lane = 0; lane < WARP_SIZE; lane++) {
        s32 operand = (s32)b[lane] & 31, segment = (s32)(c[lane] >> 8) & 31, first = lane & segment;
        s32 bound = first | ((s32)c[lane] & 31 & ~segment);
        s32 other = mode == SHUFFLE_UP          ? lane - operand
                    : mode == SHUFFLE_DOWN      ? lane + operand
                    : mode == SHUFFLE_BUTTERFLY ? lane ^ operand
                                                : first | (operand & ~segment);
        s32 valid = -(mode == SHUFFLE_UP ? other >= bound : other <= bound);
        from[lane] = (u32)((other & valid) | (lane & ~valid));
        in_range |= lane_bits[lane] & (u32)valid;
    }
    if (call->active != ALL_LANES) {
        for (u32 lane = 0; lane < WARP_SIZE; lane++)
            active_values[lane] = values[lane] & -(u32)((call->active & lane_bits[lane]) != 0);
        values = active_values;
    }
    u32 *restrict out = call->dst[0].b32;
#pragma GCC unroll 32
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        out[lane] = values[from[lane]];
    if (call->dst_count > 1)
        call->dst[1].mask = in_range;
}

VECTOR_CLONES void shuffle_up(const WarpCall *call) {
    shuffle(call, SHUFFLE_UP);
}

VECTOR_CLONES void shuffle_down(const WarpCall *call) {
    shuffle(call, SHUFFLE_DOWN);
}

VECTOR_CLONES void shuffle_butterfly(const WarpCall *call) {
    shuffle(call, SHUFFLE_BUTTERFLY);
}

VECTOR_CLONES void shuffle_indexed(const WarpCall *call) {
    shuffle(call, SHUFFLE_INDEXED);
}

VECTOR_CLONES void vote_ballot(const WarpCall *call) {
    const u32 *members = call->src[0]->b32;
    u32 votes = call->src[1]->mask & call->active, ballots[WARP_SIZE];
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        ballots[lane] = members[lane] & votes;
    memcpy(call->dst[0].b32, ballots, sizeof ballots);
}

/* The lanes that have one of `voters` among their members. */
ALWAYS_INLINE u32 lanes_that_see(const WarpCall *call, u32 voters) {
    const u32 *members = call->src[0]->b32;
    u32 lanes = 0;
    voters &= call->active;
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        lanes |= lane_bits[lane] & -(u32)((members[lane] & voters) != 0);
    return lanes;
}

VECTOR_CLONES void vote_all(const WarpCall *call) {
    call->dst[0].mask = ~lanes_that_see(call, ~call->src[1]->mask);
}

VECTOR_CLONES void vote_any(const WarpCall *call) {
    call->dst[0].mask = lanes_that_see(call, call->src[1]->mask);
}

VECTOR_CLONES void vote_uniform(const WarpCall *call) {
    call->dst[0].mask = ~(lanes_that_see(call, call->src[1]->mask) & lanes_that_see(call, ~call->src[1]->mask));
}

/* The lowest of the lanes `left`, and those among them that it names as members. */
static u32 first_group(const WarpCall *call, u32 left) {
    return (call->src[0]->b32[lowest_bit(left)] & left) | lane_bits[lowest_bit(left)];
}

#define FOR_EACH_GROUP(group, call) \
    for (u32 left = (call)->active, group = 0; left && (group = first_group((call), left)); left &= ~group)

static void give(Lanes *dst, u32 lanes, u32 value) {
    FOR_EACH_BIT(lane, lanes)
        dst->b32[lane] = value;
}

/* The lanes whose value equals that of the lowest of `lanes`. */
ALWAYS_INLINE u32 same_as_first(const Lanes *values, u32 lanes) {
    u64 value = values->b64[lowest_bit(lanes)];
    u32 same = 0;
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        same |= lane_bits[lane] & -(u32)(values->b64[lane] == value);
    return same & lanes;
}

VECTOR_CLONES void match_any(const WarpCall *call) {
    FOR_EACH_GROUP(group, call)
        for (u32 unmatched = group; unmatched;) {
            u32 same = same_as_first(call->src[1], unmatched);
            give(&call->dst[0], same, same);
            unmatched &= ~same;
        }
}

void match_all(const WarpCall *call) {
    u32 agreed = 0;
    FOR_EACH_GROUP(group, call) {
        u32 result = same_as_first(call->src[1], group) == group ? group : 0;
        give(&call->dst[0], group, result);
        agreed |= result;
    }
    if (call->dst_count > 1)
        call->dst[1].mask = agreed;
}

static u32 combine(Reduction reduction, u32 a, u32 b) {
    switch (reduction) {
    case REDUCE_AND: return a & b;
    case REDUCE_OR: return a | b;
    case REDUCE_XOR: return a ^ b;
    case REDUCE_ADD: return a + b;
    case REDUCE_MIN_UNSIGNED: return MIN(a, b);
    case REDUCE_MAX_UNSIGNED: return MAX(a, b);
    case REDUCE_MIN_SIGNED: return (u32)MIN((s32)a, (s32)b);
    default: return (u32)MAX((s32)a, (s32)b);
    }
}

void reduce_lanes(const WarpCall *call) {
    const u32 *values = call->src[1]->b32;
    FOR_EACH_GROUP(group, call) {
        u32 result = values[lowest_bit(group)];
        FOR_EACH_BIT(lane, group & (group - 1))
            result = combine((Reduction)call->modifiers, result, values[lane]);
        give(&call->dst[0], group, result);
    }
}

void elect_leader(const WarpCall *call) {
    call->dst[1].mask = 0;
    FOR_EACH_GROUP(group, call) {
        give(&call->dst[0], group, lowest_bit(group));
        call->dst[1].mask |= lane_bits[lowest_bit(group)];
    }
}

void active_lanes(const WarpCall *call) {
    u32 active = call->active, *out = call->dst[0].b32;
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        out[lane] = active;
}

void warp_sync(const WarpCall *call) {
    (void)call;
}
