/* f16 and bf16, rounded to nearest and free of branches. The arithmetic is done in f32, which is wide enough that
 * rounding a sum or product twice changes nothing. */
#pragma once

#include "sim/isa/math/float.h"

enum { NAN_16 = 0x7fff };

/* Applies half_OPERATION to the lower and to the upper halves of three words. */
#define ON_HALVES(type, operation, a, b, c) \
    pack_halves(ON_HALF(type, operation, a, b, c), ON_HALF(type, operation, (a) >> 16, (b) >> 16, (c) >> 16))
#define ON_HALF(type, operation, a, b, c) \
    f32_to_##type(half_##operation(type##_to_f32(a), type##_to_f32(b), type##_to_f32(c)))

#define half_add(a, b, c) ((a) + (b))
#define half_sub(a, b, c) ((a) - (b))
#define half_mul(a, b, c) ((a) * (b))
#define half_max(a, b, c) (-smaller_f32(-(a), -(b)))

ALWAYS_INLINE u32 pack_halves(u32 low, u32 high) {
    return (low & 0xffff) | high << 16;
}

ALWAYS_INLINE f32 f16_to_f32(u32 half) {
    s32 shifted = (s32)(half & 0x7fff) << 13;
    u32 subnormal = f32_bits(as_f32(shifted + (113 << 23)) - 0x1p-14F);
    u32 others = shifted + (shifted >= 31 << 23 ? 224 << 23 : 112 << 23);
    return as_f32((shifted < 1 << 23 ? subnormal : others) | (half << 16 & SIGN_32));
}

ALWAYS_INLINE u32 f32_to_f16(f32 value) {
    f32 size = fabsf(value);
    u32 bits = f32_bits(size);
    u32 subnormal = f32_bits(size + 0.5F) - f32_bits(0.5F); /* the sum's last bit is worth 2^-24 */
    u32 normal = MIN((bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13, 0x7c00);
    return isnan(value) ? NAN_16 : (size < 0x1p-14F ? subnormal : normal) | (f32_bits(value) >> 16 & 0x8000);
}

ALWAYS_INLINE f32 bf16_to_f32(u32 half) {
    return as_f32(half << 16);
}

ALWAYS_INLINE u32 f32_to_bf16(f32 value) {
    u32 bits = f32_bits(value);
    return isnan(value) ? NAN_16 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Truncates, and marks an inexact result in the last bit: rounding that again equals rounding once. */
ALWAYS_INLINE f32 round_to_odd(f32 nearest, u32 above, u32 below) {
    u32 bits = f32_bits(nearest), inexact = above | below;
    return as_f32((bits - (inexact & (below ^ bits >> 31))) | inexact);
}

/* For f16, whose products are exact in f32. */
ALWAYS_INLINE f32 half_fma(f32 a, f32 b, f32 c) {
    f32 product = a * b, sum = product + c, error = SUM_ERROR(product, c, sum);
    return round_to_odd(sum, error > 0, error < 0);
}

/* For bf16, whose products can leave f32's range. */
ALWAYS_INLINE f32 half_wide_fma(f32 a, f32 b, f32 c) {
    f32 nearest = fmaf(a, b, c);
    f64 error = fma_error(a, b, c, nearest);
    return round_to_odd(nearest, error > 0, error < 0);
}
