/* The video instructions: arithmetic on selected bytes and halves, as one scalar or as 2 or 4 elements. */
#include "sim/isa/lane/element.h"

typedef s128 Operation(s128 a, s128 b, u32 modifiers);

typedef struct {
    bool d, a, b;
} Signs;

static Signs signs_of(u32 modifiers) {
    return (Signs){LAYOUTS[format_at(modifiers, 0)].is_signed, LAYOUTS[format_at(modifiers, 1)].is_signed,
                   LAYOUTS[format_at(modifiers, 2)].is_signed};
}

static u32 part_bits(u32 part) {
    return part >= FIRST_HALF ? 16 : part >= FIRST_BYTE ? 8 : 32;
}

static u32 part_start(u32 part) {
    return part >= FIRST_HALF ? (part - FIRST_HALF) * 16 : part >= FIRST_BYTE ? (part - FIRST_BYTE) * 8 : 0;
}

static s128 part_value(u64 word, u32 part, bool is_signed) {
    return extended(word >> part_start(part), part_bits(part), is_signed);
}

static u32 merged(u64 word, s128 value, u32 start, u32 bits) {
    u64 field = low_mask(bits) << start;
    return (u32)((word & ~field) | ((u64)value << start & field));
}

static u32 scalar(Operation *operation, const u64 *src, u32 modifiers, Signs signs) {
    VideoSelectors select = {src[3]};
    s128 value = operation(part_value(src[0], select.a, signs.a), part_value(src[1], select.b, signs.b), modifiers);
    if (modifiers & MOD_SAT)
        value = saturated(value, 32, signs.d);
    s128 c = extended(src[2], 32, signs.d);
    switch (mode_of(modifiers) & THEN_MAX) {
    case THEN_ADD: return (u32)(value + c);
    case THEN_MIN: return (u32)MIN(value, c);
    case THEN_MAX: return (u32)MAX(value, c);
    default: return merged(src[2], value, part_start(select.d), part_bits(select.d));
    }
}

static u32 simd(Operation *operation, const u64 *src, u32 modifiers, Signs signs) {
    VideoSelectors select = {src[3]};
    u32 bits = 32U / select.elements, result = (u32)src[2];
    u64 both = src[1] << 32 | (u32)src[0];
    FOR_EACH_BIT(i, select.d) {
        s128 value = operation(extended(both >> (select.a >> 4 * i & 7) * bits, bits, signs.a),
                               extended(both >> (select.b >> 4 * i & 7) * bits, bits, signs.b), modifiers);
        if (modifiers & MOD_SAT)
            value = saturated(value, bits, signs.d);
        result = mode_of(modifiers) & THEN_ADD ? result + (u32)value : merged(result, value, i * bits, bits);
    }
    return result;
}

static u32 video(Operation *operation, const u64 *src, u32 modifiers, Signs signs) {
    return ((VideoSelectors){src[3]}.elements == 1 ? scalar : simd)(operation, src, modifiers, signs);
}

#define VIDEO(name, expression)                                              \
    static s128 name##_operation(s128 a, s128 b, UNUSED u32 modifiers) {     \
        return (expression);                                                 \
    }                                                                        \
    u64 name(const u64 *src, u32 modifiers) {                                \
        return video(name##_operation, src, modifiers, signs_of(modifiers)); \
    }

static u32 shift_count(s128 count, u32 modifiers) {
    return (u32)(modifiers & MOD_CLAMP ? MIN(count, 32) : count & 31);
}

// clang-format off
VIDEO(video_add,     a + b)
VIDEO(video_sub,     a - b)
VIDEO(video_absdiff, MAX(a - b, b - a))
VIDEO(video_min,     MIN(a, b))
VIDEO(video_max,     MAX(a, b))
VIDEO(video_average, (a + b + (a + b >= 0)) >> 1)
VIDEO(video_shl,     a * ((s128)1 << shift_count(b, modifiers)))
VIDEO(video_shr,     a >> shift_count(b, modifiers))
// clang-format on

static s128 compare(s128 a, s128 b, u32 modifiers) {
    return (mode_of(modifiers) & (a < b ? IS_LESS : a == b ? IS_EQUAL : IS_GREATER)) != 0;
}

/* It names only its sources' types. */
u64 video_set(const u64 *src, u32 modifiers) {
    Signs named = signs_of(modifiers);
    return video(compare, src, modifiers, (Signs){false, named.d, named.a});
}

/* ptxas multiplies and adds whole words as signed numbers, whatever their types. */
u64 video_mad(const u64 *src, u32 modifiers) {
    VideoSelectors select = {src[3]};
    Signs signs = signs_of(modifiers);
    u32 mode = mode_of(modifiers);
    bool is_signed = signs.a || signs.b || select.negate_product || select.negate_addend;
    s64 product = (s64)(s32)part_value(src[0], select.a, signs.a) * (s32)part_value(src[1], select.b, signs.b);
    s64 addend = (s32)src[2];
    s64 sum = (select.negate_product ? -product : product) + (select.negate_addend ? -addend : addend) +
              (mode & VMAD_PLUS_ONE);
    u32 shift = mode & VMAD_SHIFT_7 ? 7 : mode & VMAD_SHIFT_15 ? 15 : 0;
    s128 scaled = extended((u64)sum, 64, is_signed || shift == 0) >> shift;
    return (u32)(modifiers & MOD_SAT ? saturated(scaled, 32, is_signed) : scaled);
}
