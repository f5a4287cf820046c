/* The approximate instructions: the special-function unit, and the scaling that ptxas puts around it. */
#pragma once

#include "sim/isa/math/float.h"

/* The unit cuts a function's range into segments and evaluates a quadratic on each (Oberman and Siu, 2005). These are
 * each function's first segment. */
enum {
    SFU_RCP = 0,
    SFU_RSQRT = SFU_RCP + 128,
    SFU_SQRT = SFU_RSQRT + 128,
    SFU_EX2 = SFU_SQRT + 128,
    SFU_LG2 = SFU_EX2 + 64,
    SFU_SIN = SFU_LG2 + 64,
    SFU_TANH = SFU_SIN + 64,
    SFU_SEGMENTS = SFU_TANH + 51
};

/* For each segment: the constant in units of 2^-26, the linear coefficient in 2^-23 and the quadratic in 2^-24. */
extern const s32 SFU_COEFFICIENTS[3 * SFU_SEGMENTS];

enum { FRACTION_32 = 0x7fffff, ONE_32 = 0x3f800000, OFFSET_BITS = 17, OFFSET_MASK = (1 << OFFSET_BITS) - 1 };

ALWAYS_INLINE u32 square_row(u32 x, u32 bit) {
    return ((x & ((1U << bit) - 1)) + (1U << (bit - 1))) >> (18 - bit) & -(x >> bit & 1);
}

/* The top 15 bits of a 17-bit square, from a squarer that leaves out every partial product below them. */
ALWAYS_INLINE u32 truncated_square(u32 x) {
    return square_row(x, 10) + square_row(x, 11) + square_row(x, 12) + square_row(x, 13) + square_row(x, 14) +
           square_row(x, 15) + square_row(x, 16);
}

/* `position` holds a segment's number above a 17-bit offset. `bias` is in units of 2^-40. Every step is exact. */
ALWAYS_INLINE f64 interpolate(s32 first_segment, u32 position, f64 bias) {
    s32 at = 3 * (first_segment + (s32)(position >> OFFSET_BITS)), x = (s32)(position & OFFSET_MASK);
    return SFU_COEFFICIENTS[at] * 0x1p-26 + (f64)SFU_COEFFICIENTS[at + 1] * x * 0x1p-40 +
           (f64)SFU_COEFFICIENTS[at + 2] * (s32)truncated_square((u32)x) * 0x1p-39 + bias * 0x1p-40;
}

ALWAYS_INLINE u32 truncated_bits(f64 value) {
    return f32_bits((f32)as_f64(f64_bits(value) >> 29 << 29));
}

ALWAYS_INLINE s32 exponent_of(f32 x) {
    return (s32)(f32_bits(x) >> 23 & 0xff) - 127;
}

/* The bits of a positive number times 2^exponent; zero if that is subnormal. */
ALWAYS_INLINE u32 times_power_of_two(u32 bits, s32 exponent) {
    u32 scaled = bits + ((u32)exponent << 23);
    return (s32)scaled > FRACTION_32 ? scaled : 0;
}

/* An `if` that the compiler can't turn into a branch around a table read. */
ALWAYS_INLINE u32 choose_word(bool condition, u32 if_so, u32 if_not) {
    return if_not ^ ((if_so ^ if_not) & -(u32)condition);
}

ALWAYS_INLINE f32 choose(bool condition, f32 if_so, f32 if_not) {
    return as_f32(choose_word(condition, f32_bits(if_so), f32_bits(if_not)));
}

ALWAYS_INLINE f32 sfu_rcp(f32 x) {
    u32 fraction = f32_bits(x) & FRACTION_32;
    f32 inverse = choose(fraction == 0, 1, as_f32(truncated_bits(interpolate(SFU_RCP, fraction << 1, 4046))));
    f32 size = choose(fabsf(x) < FLT_MIN, INFINITY, as_f32(times_power_of_two(f32_bits(inverse), -exponent_of(x))));
    return choose(isnan(x), x, copysignf(size, x));
}

/* Where x lies between two powers of four. */
ALWAYS_INLINE u32 root_position(f32 x) {
    return (f32_bits(x) - ONE_32) & (2 * FRACTION_32 + 1);
}

ALWAYS_INLINE f32 sfu_rsqrt(f32 x) {
    u32 position = root_position(x);
    f32 root = choose(position == 0, 1, as_f32(truncated_bits(interpolate(SFU_RSQRT, position, -1))));
    root = choose(x > FLT_MAX, 0, as_f32(times_power_of_two(f32_bits(root), -(exponent_of(x) >> 1))));
    return choose(x >= FLT_MIN, root, choose(x > -FLT_MIN, copysignf(INFINITY, x), NAN));
}

ALWAYS_INLINE f32 sfu_sqrt(f32 x) {
    u32 root = times_power_of_two(truncated_bits(interpolate(SFU_SQRT, root_position(x), -1)), exponent_of(x) >> 1);
    return choose((x >= FLT_MIN) & (x <= FLT_MAX), as_f32(root), choose(x > -FLT_MIN, flush(x), NAN));
}

ALWAYS_INLINE f32 sfu_ex2(f32 x) {
    s32 fixed = (s32)(choose(fabsf(x) < 128, x, 0) * 0x1p23F);
    fixed -= (fixed < 0) & ((fixed & FRACTION_32) != 0);
    u32 power = times_power_of_two(truncated_bits(interpolate(SFU_EX2, fixed & FRACTION_32, 24456)), fixed >> 23);
    return choose(fabsf(x) < 128, as_f32(power), choose(x < 0, 0, x + INFINITY));
}

/* Drops what lies below 2^-36 from a number between 0 and 2. */
ALWAYS_INLINE f64 to_36_bits(f64 value) {
    return as_f64(f64_bits(value + 2) >> 15 << 15) - 2;
}

/* A negative sum is negated by inverting its bits, which loses one unit. */
ALWAYS_INLINE f32 sfu_lg2(f32 x) {
    f64 sum = exponent_of(x) + to_36_bits(interpolate(SFU_LG2, f32_bits(x) & FRACTION_32, 3348));
    f32 logarithm = choose(x == 1, 0, as_f32(truncated_bits(sum + (exponent_of(x) < 0) * 0x1p-36)));
    return choose(x >= FLT_MIN, choose(x > FLT_MAX, x, logarithm), choose(x > -FLT_MIN, -INFINITY, NAN));
}

ALWAYS_INLINE f32 sfu_sine(f32 turns, bool cosine) {
    f32 size = choose(fabsf(turns) < 0x1p24F, fabsf(turns), 0);
    u32 phase = (u32)(s32)((size - (f32)(s32)size) * 0x1p25F) + (cosine << 23);
    u32 position = (phase ^ -(phase >> 23 & 1)) & FRACTION_32;
    u32 sign = (phase << 7 ^ (cosine ? 0 : f32_bits(turns))) & SIGN_32;
    return choose(fabsf(turns) <= FLT_MAX, as_f32(truncated_bits(interpolate(SFU_SIN, position, 0)) | sign), NAN);
}

/* Each binade from 2^-8 to 2^3 has its own number of segments, and the results of those below 1/2 are scaled. */
ALWAYS_INLINE f32 sfu_tanh(f32 x) {
    static const s32 FIRST_SEGMENT[] = {0, 1, 2, 3, 5, 7, 11, 15, 19, 27, 43};
    static const s32 SEGMENT_BITS[] = {0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 3};
    s32 binade = exponent_of(choose(fabsf(x) < 8, choose(fabsf(x) >= 0x1p-8F, x, 1), 1)) + 8;
    u32 position = (f32_bits(x) & FRACTION_32) >> (23 - OFFSET_BITS - SEGMENT_BITS[binade]);
    u32 size = truncated_bits(interpolate(SFU_TANH + FIRST_SEGMENT[binade], position, 0));
    f32 result = choose(fabsf(x) >= 8, 1, as_f32(times_power_of_two(size, MIN(binade - 7, 0))));
    return choose(fabsf(x) >= 0x1p-8F, copysignf(result, x), x);
}

/* For f64, the unit sees only the upper word and gives only that of the result. */
enum { UPPER_FRACTION = 0xfffff, UPPER_ONE = 0x3ff00000, UPPER_INFINITY = 0x7ff00000 };

/* The upper word of `value` times 2^exponent; zero if that is subnormal. */
ALWAYS_INLINE u32 upper_word(f32 value, s32 exponent) {
    u32 word = (f32_bits(value) >> 3) - (ONE_32 >> 3) + UPPER_ONE + ((u32)exponent << 20);
    return (s32)word > UPPER_FRACTION ? word : 0;
}

ALWAYS_INLINE u32 upper_rcp(u32 word) {
    s32 size = (s32)(word & ~SIGN_32), above_one = size - UPPER_ONE;
    u32 inverse = upper_word(sfu_rcp(as_f32(ONE_32 + (above_one & UPPER_FRACTION) * 8)), -(above_one >> 20));
    inverse = choose_word(size <= UPPER_FRACTION, UPPER_INFINITY, inverse);
    return choose_word(size > UPPER_INFINITY, NAN_32, inverse | (word & SIGN_32));
}

ALWAYS_INLINE u32 upper_rsqrt(u32 word) {
    s32 size = (s32)(word & ~SIGN_32), above_one = size - UPPER_ONE;
    u32 root = upper_word(sfu_rsqrt(as_f32(ONE_32 + (above_one & (2 * UPPER_FRACTION + 1)) * 8)), -(above_one >> 21));
    root = choose_word(word < UPPER_INFINITY, root, word == UPPER_INFINITY ? 0 : NAN_32);
    return choose_word(size <= UPPER_FRACTION, UPPER_INFINITY | (word & SIGN_32), root);
}

ALWAYS_INLINE f32 to_turns(f32 radians) {
    f64 exact = (f64)radians * 0x1.45f306p-3;
    return toward_zero((f32)exact, exact - (f32)exact);
}

/* The unit flushes subnormal sources and results, so values near them are scaled first. */
ALWAYS_INLINE f32 scale_for(f32 x, f32 if_subnormal, f32 if_huge) {
    return fabsf(x) < FLT_MIN ? if_subnormal : fabsf(x) > 0x1p126F ? if_huge : 1;
}

ALWAYS_INLINE f32 scaled_rcp(f32 x) {
    f32 scale = scale_for(x, 0x1p24F, 0.25F);
    return sfu_rcp(x * scale) * scale;
}

ALWAYS_INLINE f32 scaled_rsqrt(f32 x) {
    return sfu_rsqrt(x * scale_for(x, 0x1p24F, 1)) * scale_for(x, 0x1p12F, 1);
}

ALWAYS_INLINE f32 scaled_sqrt(f32 x) {
    return sfu_sqrt(x * scale_for(x, 0x1p24F, 1)) * scale_for(x, 0x1p-12F, 1);
}

ALWAYS_INLINE f32 scaled_lg2(f32 x) {
    return sfu_lg2(x * scale_for(x, 0x1p24F, 1)) - (fabsf(x) < FLT_MIN ? 24.0F : 0);
}

ALWAYS_INLINE f32 scaled_ex2(f32 x) {
    f32 power = sfu_ex2(x * (x < -126 ? 0.5F : 1));
    return power * (x < -126 ? power : 1);
}
