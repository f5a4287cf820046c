/* Sized types and small bit helpers, named as in PTX. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef float f32;
typedef double f64;

enum { WARP_SIZE = 32 };
#define ALL_LANES 0xffffffffU
#define NO_INDEX UINT32_MAX

typedef struct {
    u32 x, y, z;
} Dim3;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Visits the set bits of a 32-bit mask, lowest first. */
#define FOR_EACH_BIT(bit, mask)                                                                \
    for (u32 bit##_left = (mask), bit = 0; bit##_left && (bit = lowest_bit(bit##_left), true); \
         bit##_left &= bit##_left - 1)

ALWAYS_INLINE u32 lowest_bit(u32 mask) {
    return (u32)__builtin_ctz(mask);
}

ALWAYS_INLINE u32 bit_count(u32 mask) {
    return (u32)__builtin_popcount(mask);
}

static inline u64 round_up(u64 value, u64 multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline u64 dim3_volume(Dim3 dim) {
    return (u64)dim.x * dim.y * dim.z;
}

/* The position of element `index` in a shape whose x runs fastest. */
static inline Dim3 dim3_position(Dim3 shape, u64 index) {
    return (Dim3){(u32)(index % shape.x), (u32)(index / shape.x % shape.y), (u32)(index / shape.x / shape.y)};
}

/* SplitMix64: the seeded generator behind schedules, typed traces and tests. */
static inline u64 next_random(u64 *state) {
    u64 mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}
