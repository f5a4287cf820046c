/* Integer arithmetic of any width. */
#include "sim/isa/lane/element.h"

static u64 finished(s128 value, Format format, u32 modifiers) {
    if (modifiers & MOD_RELU)
        value = MAX(value, 0);
    return (u64)(modifiers & MOD_SAT ? saturated_to(value, format) : value);
}

ELEMENTWISE(integer_add, 2) {
    return finished(integer_value(src[0], format) + integer_value(src[1], format), format, modifiers);
}

ELEMENTWISE(integer_sub, 2) {
    return finished(integer_value(src[0], format) - integer_value(src[1], format), format, modifiers);
}

ELEMENTWISE(integer_abs, 1) {
    return integer_value(src[0], format) < 0 ? -src[0] : src[0];
}

ELEMENTWISE(integer_min, 2) {
    return finished(MIN(integer_value(src[0], format), integer_value(src[1], format)), format, modifiers);
}

ELEMENTWISE(integer_max, 2) {
    return finished(MAX(integer_value(src[0], format), integer_value(src[1], format)), format, modifiers);
}

/* For 64 bits. */
u64 integer_div(const u64 *src, u32 modifiers) {
    if (src[1] == 0)
        return UINT64_MAX;
    if (format_at(modifiers, 0) == FORMAT_u64)
        return src[0] / src[1];
    return src[1] == UINT64_MAX ? -src[0] : (u64)((s64)src[0] / (s64)src[1]);
}

u64 integer_rem(const u64 *src, u32 modifiers) {
    return src[1] == 0 ? UINT64_MAX : src[0] - integer_div(src, modifiers) * src[1];
}

/* For 16 bits. */
ELEMENTWISE(integer_mul_high, 2) {
    return (u64)(integer_value(src[0], format) * integer_value(src[1], format) >> LAYOUTS[format].bits);
}

ELEMENTWISE(integer_mul24, 2) {
    bool is_signed = LAYOUTS[format].is_signed;
    return (u64)(extended(src[0], 24, is_signed) * extended(src[1], 24, is_signed) >> (modifiers & MOD_HIGH ? 16 : 0));
}

ELEMENTWISE(integer_sad, 3) {
    bool less = integer_value(src[0], format) < integer_value(src[1], format);
    return src[2] + (less ? src[1] - src[0] : src[0] - src[1]);
}

/* a's elements times as many bytes of b. */
static u32 dot_product(u64 a, u32 a_bits, u64 b, u32 modifiers) {
    bool a_signed = LAYOUTS[format_at(modifiers, 0)].is_signed, b_signed = LAYOUTS[format_at(modifiers, 1)].is_signed;
    u32 sum = 0;
    for (u32 i = 0; i < 32 / a_bits; i++)
        sum += (u32)extended(a >> i * a_bits, a_bits, a_signed) * (u32)extended(b >> i * 8, 8, b_signed);
    return sum;
}

u64 integer_dp4a(const u64 *src, u32 modifiers) {
    return (u32)src[2] + dot_product(src[0], 8, src[1], modifiers);
}

u64 integer_dp2a(const u64 *src, u32 modifiers) {
    return (u32)src[2] + dot_product(src[0], 16, modifiers & MOD_HIGH ? src[1] >> 16 : src[1], modifiers);
}
