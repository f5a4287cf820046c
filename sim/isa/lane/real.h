/* Floating point in integers: one arithmetic for every format and rounding, with no host state involved. */
#pragma once

#include "sim/isa/lane/element.h"

typedef enum { REAL_FINITE, REAL_INFINITE, REAL_NAN } RealKind;

/* significand * 2^exponent. An inexact value has over 56 significant bits, of which the last is set. */
typedef struct {
    RealKind kind;
    bool negative;
    s32 exponent;
    u128 significand;
} Real;

static inline u32 fraction_bits(Format format) {
    return LAYOUTS[format].bits - 1U - LAYOUTS[format].exponent_bits;
}

static inline u64 sign_bit(Format format) {
    return (u64)1 << (LAYOUTS[format].bits - 1);
}

static inline u64 infinity_bits(Format format) {
    return low_mask(LAYOUTS[format].exponent_bits) << fraction_bits(format);
}

static inline u64 one_bits(Format format) {
    return low_mask(LAYOUTS[format].exponent_bits - 1U) << fraction_bits(format);
}

/* e4m3 has no infinity and one NaN of each sign. */
static inline u64 largest_finite_bits(Format format) {
    return format == FORMAT_e4m3 ? 0x7e : infinity_bits(format) - 1;
}

static inline bool is_nan_bits(u64 bits, Format format) {
    return (bits & (sign_bit(format) - 1)) > largest_finite_bits(format) + (format != FORMAT_e4m3);
}

/* The NaN that an invalid operation gives. */
u64 default_nan(Format format);
u64 flushed_bits(u64 bits, Format format);

Real real_from_bits(u64 bits, Format format);
Real real_from_integer(s128 value);

/* Rounds, and applies .ftz, .sat, .relu and .satfinite. */
u64 real_to_bits(Real x, Format format, u32 modifiers);

/* A finite value rounded to an integer. */
Real real_integral(Real x, Rounding rounding);

/* Sources have at most 53 significant bits, but a sum's may be products. `rounding` decides the sign of a zero. */
Real real_sum(Real a, Real b, Rounding rounding);
Real real_product(Real a, Real b);
Real real_quotient(Real a, Real b);
Real real_root(Real x);
