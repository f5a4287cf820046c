/* Integers of any width, and pairs of elements. */
#pragma once

#include "sim/isa/lane/lane.h"

typedef __int128 s128;
typedef unsigned __int128 u128;

static inline u64 low_mask(u32 bits) {
    return bits < 64 ? ((u64)1 << bits) - 1 : UINT64_MAX;
}

/* The value of the lowest `bits` bits; there is at least one. */
static inline s128 extended(u64 raw, u32 bits, bool is_signed) {
    u64 value = raw & low_mask(bits);
    return is_signed && value >> (bits - 1) ? (s128)value - ((s128)1 << bits) : (s128)value;
}

static inline s128 saturated(s128 value, u32 bits, bool is_signed) {
    s128 highest = low_mask(bits - is_signed), lowest = is_signed ? -highest - 1 : 0;
    return MIN(MAX(value, lowest), highest);
}

static inline s128 integer_value(u64 raw, Format format) {
    return extended(raw, LAYOUTS[format].bits, LAYOUTS[format].is_signed);
}

static inline s128 saturated_to(s128 value, Format format) {
    return saturated(value, LAYOUTS[format].bits, LAYOUTS[format].is_signed);
}

typedef u64 ElementFn(const u64 *src, Format format, u32 modifiers);

/* Applies `fn` to sources of the instruction's first format: once, or to each half of a pair. */
ALWAYS_INLINE u64 on_elements(ElementFn *fn, u32 source_count, const u64 *src, u32 modifiers) {
    Format format = format_at(modifiers, 0);
    u32 bits = LAYOUTS[format].bits;
    u64 result = 0;
    for (u32 element = 0; element <= is_pair(format); element++) {
        u64 parts[3] = {0};
        for (u32 i = 0; i < source_count; i++)
            parts[i] = src[i] >> element * bits & low_mask(bits);
        result |= (fn(parts, element_of(format), modifiers) & low_mask(bits)) << element * bits;
    }
    return result;
}

/* Defines the LaneFunction `name` by the body of an ElementFn. */
#define ELEMENTWISE(name, source_count)                                   \
    static ElementFn name##_element;                                      \
    u64 name(const u64 *src, u32 modifiers) {                             \
        return on_elements(name##_element, source_count, src, modifiers); \
    }                                                                     \
    static u64 name##_element(const u64 *src, UNUSED Format format, UNUSED u32 modifiers)
