/* The instructions that run one lane at a time. Each is a LaneFn, and modifiers.h explains its modifiers. */
#pragma once

#include "sim/isa/lane/modifiers.h"

typedef u64 LaneFunction(const u64 *src, u32 modifiers);

/* float.c: any float format, pairs included, with any rounding. */
LaneFunction float_add, float_sub, float_mul, float_fma, float_div, float_rcp, float_sqrt;
LaneFunction float_neg, float_abs, float_min, float_max, float_test;

/* approximate.c */
LaneFunction half_ex2, half_tanh, double_rsqrt;

/* convert.c */
LaneFunction convert_number, convert_and_pack;

/* integer.c */
LaneFunction integer_add, integer_sub, integer_abs, integer_min, integer_max, integer_div, integer_rem;
LaneFunction integer_mul_high, integer_mul24, integer_sad, integer_dp4a, integer_dp2a;

/* bits.c */
LaneFunction bits_cnot, bits_popc, bits_clz, bits_brev, bits_find, bits_fns, bits_funnel, bits_permute;

/* video.c: the sources are a, b, c and the bits of a VideoSelectors. */
LaneFunction video_add, video_sub, video_absdiff, video_min, video_max, video_average, video_set;
LaneFunction video_shl, video_shr, video_mad;

/* A scalar instruction's part is WHOLE_WORD, FIRST_BYTE + n or FIRST_HALF + n. A SIMD one has an element's number
 * in each hex digit of `a` and `b`, and a mask of elements in `d`. */
enum { WHOLE_WORD, FIRST_BYTE, FIRST_HALF = FIRST_BYTE + 4 };

typedef union {
    u64 bits;
    struct {
        u16 a, b;
        u8 d;
        u8 elements; /* 1, 2 or 4 */
        u8 negate_product, negate_addend;
    };
} VideoSelectors;

/* atomic.c: the sources are those of Access.update. */
LaneFunction atomic_add, atomic_and, atomic_or, atomic_xor, atomic_exchange_value, atomic_compare_and_swap;
LaneFunction atomic_increment, atomic_decrement, atomic_add_f32, atomic_add_f64;
