/* cvt between any two formats. */
#include "sim/isa/lane/real.h"

enum { TF32_PADDING = 13 };

static u64 float_to_integer(Real x, Format to, Format from, u32 modifiers) {
    if (x.kind == REAL_NAN)
        return from == FORMAT_f64 || LAYOUTS[to].bits == 64 ? sign_bit(to) : 0;
    x = real_integral(x, modifiers & MOD_ROUNDING);
    s128 magnitude = x.kind == REAL_INFINITE || x.exponent > 64 ? (s128)1 << 64 : (s128)(x.significand << x.exponent);
    return (u64)saturated_to(x.negative ? -magnitude : magnitude, to);
}

/* Conversions from or to f64 keep a NaN's sign and the top of its payload. */
static u64 carried_nan(u64 bits, Format to, Format from) {
    u64 payload = bits << (63 - fraction_bits(from)) << 1 | (u64)1 << 63;
    return (bits & sign_bit(from) ? sign_bit(to) : 0) | infinity_bits(to) | payload >> (63 - fraction_bits(to)) >> 1;
}

static u64 convert_element(u64 bits, Format to, Format from, u32 modifiers) {
    /* .ftz concerns f32 alone, and does nothing on the way to f16. */
    u32 result_modifiers = to == FORMAT_f32 ? modifiers : modifiers & ~(u32)MOD_FTZ;
    if (!is_float(from)) {
        s128 value = integer_value(bits, from);
        return is_float(to) ? real_to_bits(real_from_integer(value), to, result_modifiers)
                            : (u64)saturated_to(value, to);
    }
    bool flushes = from == FORMAT_f32 && to != FORMAT_f16 && modifiers & MOD_FTZ;
    Real x = real_from_bits(flushes ? flushed_bits(bits, from) : bits, from);
    if (!is_float(to))
        return float_to_integer(x, to, from, modifiers);
    if (x.kind == REAL_NAN && !(modifiers & MOD_SAT) && (to == FORMAT_f64 || from == FORMAT_f64))
        return carried_nan(bits, to, from);
    /* ptxas does .rna with integer steps, which cut a NaN short, and .satfinite then takes one from it. */
    if (x.kind == REAL_NAN && (modifiers & MOD_ROUNDING) == ROUND_NEAREST_AWAY)
        return ((u32)bits >> TF32_PADDING) - (modifiers & MOD_FINITE ? 1 : 0);
    return real_to_bits(modifiers & MOD_INTEGRAL ? real_integral(x, modifiers & MOD_ROUNDING) : x, to,
                        result_modifiers);
}

u64 convert_number(const u64 *src, u32 modifiers) {
    Format to = format_at(modifiers, 0), from = format_at(modifiers, 1);
    if (!is_pair(to))
        return convert_element(src[0], to, from, modifiers) << (to == FORMAT_tf32 ? TF32_PADDING : 0);
    u64 high = is_pair(from) ? src[0] >> LAYOUTS[from].bits : src[0], low = is_pair(from) ? src[0] : src[1];
    return convert_element(high, element_of(to), element_of(from), modifiers) << LAYOUTS[to].bits |
           convert_element(low, element_of(to), element_of(from), modifiers);
}

u64 convert_and_pack(const u64 *src, u32 modifiers) {
    Format to = format_at(modifiers, 0);
    u32 bits = MIN(LAYOUTS[to].bits, 16);
    u64 packed = bits < 16 ? src[2] : 0;
    for (u32 i = 0; i < 2; i++)
        packed = packed << bits | ((u64)saturated_to((s32)src[i], to) & low_mask(bits));
    return (u32)packed;
}
