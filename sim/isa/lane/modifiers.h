/* What the `modifiers` of a per-lane instruction hold. */
#pragma once

#include "sim/base/types.h"

// clang-format off
#define FORMATS(X) /* name, bits of one element, exponent bits, is signed, the element if it is a pair */ \
    X(u32, 32, 0, false, u32) X(s32, 32, 0, true, s32) X(u64, 64, 0, false, u64) X(s64, 64, 0, true, s64) \
    X(u16, 16, 0, false, u16) X(s16, 16, 0, true, s16) X(u8,  8,  0, false, u8)  X(s8,  8,  0, true, s8) \
    X(u4,  4,  0, false, u4)  X(s4,  4,  0, true, s4)  X(u2,  2,  0, false, u2)  X(s2,  2,  0, true, s2) \
    X(f64, 64, 11, true, f64) X(f32, 32, 8, true, f32) X(f16, 16, 5, true, f16)  X(bf16, 16, 8, true, bf16) \
    X(tf32, 19, 8, true, tf32)      X(e4m3, 8, 4, true, e4m3)       X(e5m2, 8, 5, true, e5m2) \
    X(u16x2, 16, 0, false, u16)     X(s16x2, 16, 0, true, s16)      X(f16x2, 16, 5, true, f16) \
    X(bf16x2, 16, 8, true, bf16)    X(e4m3x2, 8, 4, true, e4m3)     X(e5m2x2, 8, 5, true, e5m2)
// clang-format on

typedef enum {
#define X(name, ...) FORMAT_##name,
    FORMATS(X)
#undef X
} Format;

typedef struct {
    u8 bits, exponent_bits;
    bool is_signed;
    u8 element;
} FormatLayout;

static const FormatLayout LAYOUTS[] = {
#define X(name, bits, exponent_bits, is_signed, element) {bits, exponent_bits, is_signed, FORMAT_##element},
    FORMATS(X)
#undef X
};

typedef enum { ROUND_NEAREST_EVEN, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP, ROUND_NEAREST_AWAY } Rounding;

/* From the lowest bit: a Rounding, flags, a mode whose meaning depends on the instruction, and up to three Formats
 * in the order that PTX writes them. */
enum {
    MOD_ROUNDING = 7,
    MOD_INTEGRAL = 1 << 3,
    MOD_FTZ = 1 << 4,
    MOD_SAT = 1 << 5,
    MOD_RELU = 1 << 6,
    MOD_FINITE = 1 << 7,
    MOD_KEEP_NAN = 1 << 8,
    MOD_XOR_SIGN = 1 << 9,
    MOD_HIGH = 1 << 10,
    MOD_CLAMP = 1 << 11,
    MODE_SHIFT = 12,
    FORMAT_SHIFT = 17,
    FIELD_BITS = 5,
    MAX_FORMATS = 3
};

#define MODE(mode) ((u32)(mode) << MODE_SHIFT)

/* The modes. */
enum { FMA_NEGATE_PRODUCT = 1, FMA_NEGATE_ADDEND = 2 };
enum { CLASS_ZERO = 1, CLASS_SUBNORMAL = 2, CLASS_NORMAL = 4, CLASS_INFINITE = 8, CLASS_NAN = 16 };
enum { PERMUTE_F4E, PERMUTE_B4E, PERMUTE_RC8, PERMUTE_ECL, PERMUTE_ECR, PERMUTE_RC16 };
enum { FIND_SHIFT_AMOUNT = 1 };
enum { FUNNEL_LEFT = 1 };
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, THEN_ADD = 8, THEN_MIN = 16, THEN_MAX = 24 };
enum { VMAD_PLUS_ONE = 1, VMAD_SHIFT_7 = 2, VMAD_SHIFT_15 = 4 };

static inline u32 mode_of(u32 modifiers) {
    return modifiers >> MODE_SHIFT & ((1U << FIELD_BITS) - 1);
}

static inline u32 format_modifier(Format format, u32 position) {
    return (u32)format << (FORMAT_SHIFT + FIELD_BITS * position);
}

static inline Format format_at(u32 modifiers, u32 position) {
    return modifiers >> (FORMAT_SHIFT + FIELD_BITS * position) & ((1U << FIELD_BITS) - 1);
}

static inline Format element_of(Format format) {
    return LAYOUTS[format].element;
}

static inline bool is_pair(Format format) {
    return element_of(format) != format;
}

static inline bool is_float(Format format) {
    return LAYOUTS[format].exponent_bits != 0;
}
