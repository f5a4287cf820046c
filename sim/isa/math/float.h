/* f32 and f64 arithmetic where the GPU's differs from C's, free of branches. */
#pragma once

#include "sim/base/types.h"

#include <float.h>
#include <math.h>

#define SIGN_32 0x80000000U
#define SIGN_64 0x8000000000000000U
#define NAN_32 0x7fffffffU         /* the one NaN that f32 arithmetic gives */
#define NAN_64 0xfff8000000000000U /* what f64 arithmetic gives when no source is a NaN */
#define QUIET_64 0x0008000000000000U

typedef union {
    u32 bits;
    f32 value;
} Pun32;

typedef union {
    u64 bits;
    f64 value;
} Pun64;

ALWAYS_INLINE u32 f32_bits(f32 value) {
    return (Pun32){.value = value}.bits;
}

ALWAYS_INLINE f32 as_f32(u32 bits) {
    return (Pun32){.bits = bits}.value;
}

ALWAYS_INLINE u64 f64_bits(f64 value) {
    return (Pun64){.value = value}.bits;
}

ALWAYS_INLINE f64 as_f64(u64 bits) {
    return (Pun64){.bits = bits}.value;
}

ALWAYS_INLINE u32 canonical_bits(f32 value) {
    return isnan(value) ? NAN_32 : f32_bits(value);
}

ALWAYS_INLINE f32 flush(f32 value) {
    return as_f32(f32_bits(value) & (fabsf(value) < FLT_MIN ? SIGN_32 : UINT32_MAX));
}

ALWAYS_INLINE f32 add_flushed(f32 a, f32 b) {
    return flush(flush(a) + flush(b));
}

/* A result is flushed if it would be subnormal when rounded to 24 bits, which twice the result shows. */
ALWAYS_INLINE f32 unless_tiny(f32 result, f32 twice) {
    return as_f32(f32_bits(result) & (fabsf(twice) < 2 * FLT_MIN ? SIGN_32 : UINT32_MAX));
}

ALWAYS_INLINE f32 mul_flushed(f32 a, f32 b) {
    return unless_tiny(flush(a) * flush(b), 2 * flush(a) * flush(b));
}

ALWAYS_INLINE f32 fma_flushed(f32 a, f32 b, f32 c) {
    return unless_tiny(fmaf(flush(a), flush(b), flush(c)), fmaf(2 * flush(a), flush(b), 2 * flush(c)));
}

/* What rounding took away from a + b = sum (Knuth's two-sum). */
#define SUM_ERROR(a, b, sum) (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))

/* Has the sign of a * b + c - rounded, and is zero or NaN if nothing was lost. */
ALWAYS_INLINE f64 fma_error(f32 a, f32 b, f32 c, f32 rounded) {
    f64 product = (f64)a * b, sum = product + c;
    return sum - rounded + SUM_ERROR(product, c, sum);
}

/* Minus the negated sum rounded up, so that an exact zero gets the sign that rounding down gives it. */
ALWAYS_INLINE f32 fma_down(f32 a, f32 b, f32 c) {
    f32 negated = fmaf(-a, b, -c);
    u32 bits = f32_bits(negated), next_up = bits + ((s32)bits < 0 ? UINT32_MAX : 1);
    return as_f32((fma_error(-a, b, -c, negated) > 0 ? next_up : bits) ^ SIGN_32);
}

/* `error` has the sign of what rounding took away. */
ALWAYS_INLINE f32 toward_zero(f32 nearest, f64 error) {
    return as_f32(f32_bits(nearest) - (error * nearest < 0));
}

ALWAYS_INLINE f32 add_toward_zero(f32 a, f32 b) {
    return toward_zero(a + b, fma_error(a, 1, b, a + b));
}

/* A NaN loses, and -0 is below +0. */
ALWAYS_INLINE f32 smaller_f32(f32 a, f32 b) {
    f32 smaller = ((a < b) | isnan(b)) ? a : b;
    return as_f32(f32_bits(smaller) | (a == b ? f32_bits(a) : 0));
}

/* The host, like the GPU, hands on an f64 NaN; but of two, it keeps whichever its compiler put first. So the one
 * that the GPU drops is replaced by zero. */
ALWAYS_INLINE f64 unless_nan(f64 value, f64 other) {
    return as_f64(f64_bits(value) & (isnan(other) ? 0 : UINT64_MAX));
}

ALWAYS_INLINE f64 fma_ordered(f64 a, f64 b, f64 c) {
    return fma(unless_nan(unless_nan(a, b), c), b, unless_nan(c, b));
}

ALWAYS_INLINE f64 unless_own_nan(f64 result, f64 source) {
    return as_f64(isnan(source) ? f64_bits(source) | QUIET_64 : f64_bits(result));
}

/* A NaN keeps its sign. */
ALWAYS_INLINE f64 negate(f64 value) {
    return as_f64(f64_bits(value) ^ (isnan(value) ? 0 : SIGN_64));
}

ALWAYS_INLINE f64 extreme_f64(f64 a, f64 b, bool larger) {
    f64 first = isnan(a) ? b : a, second = isnan(b) ? first : b;
    u64 one_way = f64_bits(larger ? MAX(first, second) : MIN(first, second));
    u64 other_way = f64_bits(larger ? MAX(second, first) : MIN(second, first));
    return unless_own_nan(as_f64(larger ? one_way & other_way : one_way | other_way), first);
}

ALWAYS_INLINE f64 u32_to_f64(u32 value) {
    return (f64)(s32)(value ^ SIGN_32) + 0x1p31;
}

/* Conversions to integers truncate and saturate. */
ALWAYS_INLINE s32 f32_to_s32(f32 value) {
    s32 truncated = (s32)(fabsf(value) < 0x1p31F ? value : 0);
    return value >= 0x1p31F ? INT32_MAX : value <= -0x1p31F ? INT32_MIN : truncated;
}

ALWAYS_INLINE u32 f32_to_u32(f32 value) {
    u32 truncated = (u32)(((value > 0) & (value < 0x1p32F)) ? value : 0);
    return value >= 0x1p32F ? UINT32_MAX : truncated;
}

ALWAYS_INLINE s32 f64_to_s32(f64 value) {
    return (s32)MIN(MAX(value, -0x1p31), 0x1p31 - 1);
}
