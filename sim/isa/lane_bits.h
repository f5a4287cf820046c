/* Each lane's bit of a mask, as a table: the baseline's vectors can't shift each lane by its own count. */
#pragma once

#include "sim/base/types.h"

#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const _Alignas(64) u32 lane_bits[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                                      FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

ALWAYS_INLINE bool has_lane(u32 mask, u32 lane) {
    return (mask & lane_bits[lane]) == lane_bits[lane];
}
