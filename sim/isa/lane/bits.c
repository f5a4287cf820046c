/* Bit operations. */
#include "sim/isa/lane/element.h"
#include "sim/isa/math/integer.h"

ELEMENTWISE(bits_cnot, 1) {
    return src[0] == 0;
}

/* These three are for 64 bits. */
u64 bits_popc(const u64 *src, UNUSED u32 modifiers) {
    return (u64)__builtin_popcountll(src[0]);
}

u64 bits_clz(const u64 *src, UNUSED u32 modifiers) {
    return src[0] ? (u64)__builtin_clzll(src[0]) : 64;
}

u64 bits_brev(const u64 *src, UNUSED u32 modifiers) {
    return (u64)reverse_bits((u32)src[0]) << 32 | reverse_bits((u32)(src[0] >> 32));
}

u64 bits_find(const u64 *src, u32 modifiers) {
    s128 value = integer_value(src[0], format_at(modifiers, 0));
    u64 unlike_sign = (u64)(value < 0 ? ~value : value);
    if (unlike_sign == 0)
        return UINT32_MAX;
    u32 position = 63 - (u32)__builtin_clzll(unlike_sign);
    return mode_of(modifiers) == FIND_SHIFT_AMOUNT ? LAYOUTS[format_at(modifiers, 0)].bits - 1U - position : position;
}

/* The position of the offset-th set bit from the base, counting downward for a negative offset. */
u64 bits_fns(const u64 *src, UNUSED u32 modifiers) {
    u32 mask = (u32)src[0], base = (u32)src[1];
    s64 offset = (s32)src[2], left = MAX(offset, -offset);
    if (offset == INT32_MIN)
        return 0;
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    for (u32 position = base; position<32; position += offset> 0 ? 1 : UINT32_MAX)
        if (mask >> position & 1 && --left == 0)
            return position;
    return UINT32_MAX;
}

/* With .clamp. */
u64 bits_funnel(const u64 *src, u32 modifiers) {
    u64 both = src[1] << 32 | (u32)src[0];
    u32 count = MIN((u32)src[2], 32);
    return (u32)(both >> (mode_of(modifiers) == FUNNEL_LEFT ? 32 - count : count));
}

u64 bits_permute(const u64 *src, u32 modifiers) {
    static const u16 SELECTORS[][4] = {
        [PERMUTE_F4E] = {0x3210, 0x4321, 0x5432, 0x6543}, [PERMUTE_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
        [PERMUTE_RC8] = {0x0000, 0x1111, 0x2222, 0x3333}, [PERMUTE_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
        [PERMUTE_ECR] = {0x0000, 0x1110, 0x2210, 0x3210}, [PERMUTE_RC16] = {0x1010, 0x3232, 0x1010, 0x3232},
    };
    return permute_bytes((u32)src[0], (u32)src[1], SELECTORS[mode_of(modifiers)][src[2] & 3]);
}
