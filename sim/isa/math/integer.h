/* Integer arithmetic and bit operations, free of branches. */
#pragma once

#include "sim/isa/math/float.h"

/* Of a + b + c, where c is 0 or 1. */
#define CARRY_OUT(a, b, c) ((u32)(((a) + (b) < (a)) | ((a) + (b) + (c) < (c))))

/* Vector units don't divide integers, but an f64 quotient of 32-bit numbers truncates to the exact one. The GPU
 * gives all ones for a quotient or remainder by zero. */
ALWAYS_INLINE u32 quotient_u32(u32 a, u32 b) {
    u32 small = (u32)(s32)(u32_to_f64(a) / u32_to_f64(MAX(b, 2)));
    return b == 0 ? UINT32_MAX : b == 1 ? a : small;
}

ALWAYS_INLINE u32 quotient_s32(s32 a, s32 b) {
    u32 usual = (u32)(s32)((f64)a / ((u32)b + 1 < 2 ? 1 : b));
    return b == 0 ? UINT32_MAX : b == -1 ? -usual : usual;
}

ALWAYS_INLINE u32 remainder_u32(u32 a, u32 b) {
    return (a - quotient_u32(a, b) * b) | -(u32)(b == 0);
}

ALWAYS_INLINE u32 remainder_s32(s32 a, s32 b) {
    return ((u32)a - quotient_s32(a, b) * (u32)b) | -(u32)(b == 0);
}

ALWAYS_INLINE u64 high_product(u64 a, u64 b) {
    u64 a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
    u64 first = a_high * b_low + (a_low * b_low >> 32);
    u64 second = a_low * b_high + (first & UINT32_MAX);
    return a_high * b_high + (first >> 32) + (second >> 32);
}

ALWAYS_INLINE u64 signed_high_product(u64 a, u64 b) {
    return high_product(a, b) - (-(a >> 63) & b) - (-(b >> 63) & a);
}

ALWAYS_INLINE s32 signed_byte(u32 word, u32 index) {
    return (s32)(word << (24 - 8 * index)) >> 24;
}

ALWAYS_INLINE u32 dot_signed_bytes(u32 a, u32 b) {
    return (u32)(signed_byte(a, 0) * signed_byte(b, 0) + signed_byte(a, 1) * signed_byte(b, 1) +
                 signed_byte(a, 2) * signed_byte(b, 2) + signed_byte(a, 3) * signed_byte(b, 3));
}

/* An arithmetic shift, which AVX2 lacks for 64 bits. */
ALWAYS_INLINE u64 shift_in_sign(u64 value, u64 count) {
    u64 sign = -(value >> 63);
    return ((value ^ sign) >> count) ^ sign;
}

/* `count` is below 32. */
ALWAYS_INLINE u32 funnel_left(u32 low, u32 high, u32 count) {
    return high << count | low >> 1 >> (31 - count);
}

ALWAYS_INLINE u32 funnel_right(u32 low, u32 high, u32 count) {
    return low >> count | high << 1 << (31 - count);
}

/* The selector's low 3 bits pick one of 8 bytes, and its fourth asks for that byte's sign instead. */
ALWAYS_INLINE u32 select_byte(u32 low, u32 high, u32 selector) {
    u32 byte = (selector & 4 ? high : low) >> (selector & 3) * 8;
    return (selector & 8 ? -(byte >> 7 & 1) : byte) & 0xff;
}

ALWAYS_INLINE u32 permute_bytes(u32 low, u32 high, u32 selectors) {
    return select_byte(low, high, selectors) | select_byte(low, high, selectors >> 4) << 8 |
           select_byte(low, high, selectors >> 8) << 16 | select_byte(low, high, selectors >> 12) << 24;
}

/* Ends with shifts: a compiler would take the usual multiplication for a scalar popcount. */
ALWAYS_INLINE u32 count_ones(u32 value) {
    value -= value >> 1 & 0x55555555;
    value = (value & 0x33333333) + (value >> 2 & 0x33333333);
    value = (value + (value >> 4)) & 0x0f0f0f0f;
    value += value >> 8;
    return (value + (value >> 16)) & 63;
}

/* Reads the exponent of the value as a float. Clearing the bit below the top one keeps it from rounding up. */
ALWAYS_INLINE u32 count_leading_zeros(u32 value) {
    u32 exponent = f32_bits((f32)(s32)(value & ~(value >> 1))) >> 23;
    return (s32)value < 0 ? 0 : MIN(158 - exponent, 32);
}

ALWAYS_INLINE u32 swap_bit_groups(u32 value, u32 low_groups, u32 width) {
    return (value & low_groups) << width | (value >> width & low_groups);
}

ALWAYS_INLINE u32 reverse_bits(u32 value) {
    value = swap_bit_groups(swap_bit_groups(value, 0x55555555, 1), 0x33333333, 2);
    return __builtin_bswap32(swap_bit_groups(value, 0x0f0f0f0f, 4));
}
