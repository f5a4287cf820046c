/* Float arithmetic in any format, with any rounding and modifiers. */
#include "sim/isa/math/float.h"

#include "sim/isa/lane/real.h"

static u64 source_bits(u64 bits, Format format, u32 modifiers) {
    return modifiers & MOD_FTZ ? flushed_bits(bits, format) : bits;
}

static Real source(u64 bits, Format format, u32 modifiers) {
    return real_from_bits(source_bits(bits, format, modifiers), format);
}

static Real negated_if(bool condition, Real x) {
    x.negative ^= condition;
    return x;
}

/* Only f64 hands on a source's NaN: the first among `first`, `second` and `third`. */
static u64 result(Real x, Format format, u32 modifiers, u64 first, u64 second, u64 third) {
    u64 candidate = is_nan_bits(first, format) ? first : is_nan_bits(second, format) ? second : third;
    if (format == FORMAT_f64 && is_nan_bits(candidate, format))
        return candidate | QUIET_64;
    return real_to_bits(x, format, modifiers);
}

static u64 sum_or_difference(const u64 *src, Format format, u32 modifiers, bool subtract) {
    Real a = source(src[0], format, modifiers), b = negated_if(subtract, source(src[1], format, modifiers));
    return result(real_sum(a, b, modifiers & MOD_ROUNDING), format, modifiers, src[1], src[0], 0);
}

ELEMENTWISE(float_add, 2) {
    return sum_or_difference(src, format, modifiers, false);
}

ELEMENTWISE(float_sub, 2) {
    return sum_or_difference(src, format, modifiers, true);
}

ELEMENTWISE(float_mul, 2) {
    Real product = real_product(source(src[0], format, modifiers), source(src[1], format, modifiers));
    return result(product, format, modifiers, src[1], src[0], 0);
}

ELEMENTWISE(float_fma, 3) {
    Real product = real_product(source(src[0], format, modifiers), source(src[1], format, modifiers));
    Real addend = negated_if(mode_of(modifiers) & FMA_NEGATE_ADDEND, source(src[2], format, modifiers));
    Real sum = real_sum(negated_if(mode_of(modifiers) & FMA_NEGATE_PRODUCT, product), addend, modifiers & MOD_ROUNDING);
    return result(sum, format, modifiers, src[1], src[2], src[0]);
}

ELEMENTWISE(float_div, 2) {
    Real quotient = real_quotient(source(src[0], format, modifiers), source(src[1], format, modifiers));
    return result(quotient, format, modifiers, src[0], src[1], 0);
}

ELEMENTWISE(float_rcp, 1) {
    return float_div_element((u64[]){one_bits(format), src[0]}, format, modifiers);
}

ELEMENTWISE(float_sqrt, 1) {
    return result(real_root(source(src[0], format, modifiers)), format, modifiers, src[0], 0, 0);
}

/* These two are for 16 bits. */
ELEMENTWISE(float_neg, 1) {
    return is_nan_bits(src[0], format) ? default_nan(format)
                                       : source_bits(src[0], format, modifiers) ^ sign_bit(format);
}

ELEMENTWISE(float_abs, 1) {
    return is_nan_bits(src[0], format) ? default_nan(format)
                                       : source_bits(src[0], format, modifiers) & ~sign_bit(format);
}

/* Orders numbers as floats, with -0 below +0. */
static s64 order_key(u64 bits, Format format) {
    return bits & sign_bit(format) ? ~(s64)(bits ^ sign_bit(format)) : (s64)bits;
}

static u64 extreme(const u64 *src, Format format, u32 modifiers, bool larger) {
    u64 signs = modifiers & MOD_XOR_SIGN ? sign_bit(format) : 0;
    u64 a = source_bits(src[0], format, modifiers) & ~signs, b = source_bits(src[1], format, modifiers) & ~signs;
    bool a_nan = is_nan_bits(a, format), b_nan = is_nan_bits(b, format);
    if (modifiers & MOD_KEEP_NAN ? a_nan || b_nan : a_nan && b_nan)
        return default_nan(format);
    bool take_a = b_nan || (!a_nan && (order_key(a, format) > order_key(b, format)) == larger);
    return (take_a ? a : b) | ((src[0] ^ src[1]) & signs);
}

ELEMENTWISE(float_min, 2) {
    return extreme(src, format, modifiers, false);
}

ELEMENTWISE(float_max, 2) {
    return extreme(src, format, modifiers, true);
}

ELEMENTWISE(float_test, 1) {
    u64 magnitude = src[0] & ~sign_bit(format);
    u32 kind = is_nan_bits(magnitude, format)       ? CLASS_NAN
               : magnitude == infinity_bits(format) ? CLASS_INFINITE
               : magnitude & infinity_bits(format)  ? CLASS_NORMAL
               : magnitude                          ? CLASS_SUBNORMAL
                                                    : CLASS_ZERO;
    return (mode_of(modifiers) & kind) != 0;
}
