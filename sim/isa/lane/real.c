#include "sim/isa/lane/real.h"

#include "sim/isa/math/float.h"

static const Real NOT_A_NUMBER = {.kind = REAL_NAN};

static bool is_zero(Real x) {
    return x.kind == REAL_FINITE && x.significand == 0;
}

static s32 bit_length(u128 value) {
    u64 high = (u64)(value >> 64), low = (u64)value;
    return high ? 128 - __builtin_clzll(high) : low ? 64 - __builtin_clzll(low) : 0;
}

static Real widened(Real x, s32 length) {
    s32 shift = length - bit_length(x.significand);
    return (Real){x.kind, x.negative, x.exponent - shift, x.significand << shift};
}

/* The exponent of a subnormal's last bit. */
static s32 least_exponent(Format format) {
    return 2 - (1 << (LAYOUTS[format].exponent_bits - 1)) - (s32)fraction_bits(format);
}

static u128 shift_right_sticky(u128 value, s32 count) {
    return count > 127 ? value != 0 : value >> count | (value >> count << count != value);
}

static bool rounds_outward(Rounding rounding, bool negative) {
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

static bool rounds_to_nearest(Rounding rounding) {
    return rounding == ROUND_NEAREST_EVEN || rounding == ROUND_NEAREST_AWAY;
}

/* The magnitude of x as a count of 2^exponent. */
static u128 rounded_units(Real x, s32 exponent, Rounding rounding) {
    s32 dropped = exponent - x.exponent;
    if (dropped <= 0)
        return x.significand << -dropped;
    u128 quarters = dropped == 1 ? x.significand << 1 : shift_right_sticky(x.significand, dropped - 2);
    if (rounding == ROUND_NEAREST_EVEN)
        return (quarters + 1 + (quarters >> 2 & 1)) >> 2;
    return (quarters + (rounding == ROUND_NEAREST_AWAY ? 2 : rounds_outward(rounding, x.negative) ? 3 : 0)) >> 2;
}

u64 default_nan(Format format) {
    return format == FORMAT_f64 ? NAN_64 : sign_bit(format) - 1;
}

u64 flushed_bits(u64 bits, Format format) {
    return bits & infinity_bits(format) ? bits : bits & sign_bit(format);
}

Real real_from_bits(u64 bits, Format format) {
    Real x = {.negative = bits & sign_bit(format), .exponent = least_exponent(format)};
    u64 magnitude = bits & (sign_bit(format) - 1), biased = magnitude >> fraction_bits(format);
    if (magnitude > largest_finite_bits(format)) {
        x.kind = is_nan_bits(bits, format) ? REAL_NAN : REAL_INFINITE;
        return x;
    }
    u64 above_subnormal = biased ? biased - 1 : 0;
    x.exponent += (s32)above_subnormal;
    x.significand = magnitude - (above_subnormal << fraction_bits(format));
    return x;
}

Real real_from_integer(s128 value) {
    return (Real){REAL_FINITE, value < 0, 0, (u128)(value < 0 ? -value : value)};
}

static u64 rounded_magnitude(Real x, Format format, u32 modifiers) {
    if (x.kind == REAL_INFINITE)
        return largest_finite_bits(format) + 1;
    if (x.significand == 0)
        return 0;
    Rounding rounding = modifiers & MOD_ROUNDING;
    s32 last_bit = x.exponent + bit_length(x.significand) - 1 - (s32)fraction_bits(format);
    /* .ftz looks at the value rounded as if the exponent had no lower limit. */
    if (modifiers & MOD_FTZ && last_bit < least_exponent(format) &&
        (last_bit + 1 < least_exponent(format) ||
         rounded_units(x, last_bit, rounding) >> (fraction_bits(format) + 1) == 0))
        return 0;
    last_bit = MAX(last_bit, least_exponent(format));
    u128 magnitude = ((u128)(last_bit - least_exponent(format)) << fraction_bits(format));
    magnitude += rounded_units(x, last_bit, rounding);
    if (magnitude > largest_finite_bits(format))
        return largest_finite_bits(format) + (rounds_to_nearest(rounding) || rounds_outward(rounding, x.negative));
    return (u64)magnitude;
}

u64 real_to_bits(Real x, Format format, u32 modifiers) {
    if (x.kind == REAL_NAN)
        return modifiers & MOD_SAT ? 0 : default_nan(format);
    if (x.negative && modifiers & (MOD_SAT | MOD_RELU))
        return 0;
    u64 magnitude = rounded_magnitude(x, format, modifiers);
    if (modifiers & MOD_SAT)
        magnitude = MIN(magnitude, one_bits(format));
    if (modifiers & MOD_FINITE)
        magnitude = MIN(magnitude, largest_finite_bits(format));
    return magnitude | (x.negative ? sign_bit(format) : 0);
}

Real real_integral(Real x, Rounding rounding) {
    if (x.kind != REAL_FINITE || x.exponent >= 0)
        return x;
    return (Real){REAL_FINITE, x.negative, 0, rounded_units(x, 0, rounding)};
}

static Real nonzero_sum(Real a, Real b) {
    a = widened(a, 126);
    b = widened(b, 126);
    bool swap = b.exponent > a.exponent || (b.exponent == a.exponent && b.significand > a.significand);
    Real large = swap ? b : a, small = swap ? a : b;
    u128 aligned = shift_right_sticky(small.significand, large.exponent - small.exponent);
    large.significand += a.negative == b.negative ? aligned : -aligned;
    return large;
}

Real real_sum(Real a, Real b, Rounding rounding) {
    if (a.kind == REAL_INFINITE && b.kind == REAL_INFINITE && a.negative != b.negative)
        return NOT_A_NUMBER;
    if (a.kind != REAL_FINITE || b.kind != REAL_FINITE)
        return a.kind > b.kind ? a : b;
    Real sum = is_zero(a) ? b : is_zero(b) ? a : nonzero_sum(a, b);
    if (is_zero(sum) && a.negative != b.negative)
        sum.negative = rounding == ROUND_DOWN;
    return sum;
}

Real real_product(Real a, Real b) {
    RealKind kind = MAX(a.kind, b.kind);
    if (kind == REAL_INFINITE && (is_zero(a) || is_zero(b)))
        return NOT_A_NUMBER;
    return (Real){kind, a.negative != b.negative, a.exponent + b.exponent, a.significand * b.significand};
}

Real real_quotient(Real a, Real b) {
    bool negative = a.negative != b.negative;
    if (a.kind == REAL_NAN || b.kind == REAL_NAN || (a.kind == REAL_INFINITE && b.kind == REAL_INFINITE) ||
        (is_zero(a) && is_zero(b)))
        return NOT_A_NUMBER;
    if (is_zero(a) || b.kind == REAL_INFINITE)
        return (Real){.negative = negative};
    if (a.kind == REAL_INFINITE || b.significand == 0)
        return (Real){.kind = REAL_INFINITE, .negative = negative};
    a = widened(a, 126);
    u128 quotient = a.significand / b.significand;
    return (Real){REAL_FINITE, negative, a.exponent - b.exponent,
                  quotient | (quotient * b.significand != a.significand)};
}

Real real_root(Real x) {
    if (x.negative && !is_zero(x))
        return NOT_A_NUMBER;
    if (x.kind != REAL_FINITE || is_zero(x))
        return x;
    x = widened(x, 120 + ((x.exponent + bit_length(x.significand)) & 1));
    /* One Newton step from the host's estimate lands on the root or one above it. */
    u128 root = (u64)sqrt((f64)x.significand) | 1;
    root = (root + x.significand / root) / 2;
    root -= root * root > x.significand;
    return (Real){REAL_FINITE, false, x.exponent / 2, root | (root * root != x.significand)};
}
