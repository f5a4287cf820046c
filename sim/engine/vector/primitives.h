/* The few vector operations that compilers don't find in plain loops. All intrinsics are here. */
#pragma once

#include "sim/engine/pattern.h"
#include "sim/isa/lane_bits.h"

#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define FOR_EACH_LANE(lane) for (u32 lane = 0; lane < WARP_SIZE; lane++)

/* Before a loop in which each lane may overwrite its own source, but no other's. */
#ifdef __clang__
#define INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

/* Each flag is all ones or all zeros. */
ALWAYS_INLINE u32 pack_flags(const u32 flags[WARP_SIZE]) {
    u32 mask = 0;
#if defined(__AVX512F__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += 16)
        mask |= (u32)_mm512_movepi32_mask(_mm512_loadu_si512(flags + lane)) << lane;
#elif defined(__AVX2__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += 8)
        mask |= (u32)_mm256_movemask_ps(_mm256_loadu_ps((const f32 *)flags + lane)) << lane;
#elif defined(__SSE2__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += 4)
        mask |= (u32)_mm_movemask_ps(_mm_loadu_ps((const f32 *)flags + lane)) << lane;
#else
    FOR_EACH_LANE(lane)
        mask |= flags[lane] & lane_bits[lane];
#endif
    return mask;
}

ALWAYS_INLINE u32 pack_wide_flags(const u64 flags[WARP_SIZE]) {
    u32 mask = 0;
#if defined(__AVX512F__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += 8)
        mask |= (u32)_mm512_movepi64_mask(_mm512_loadu_si512(flags + lane)) << lane;
#elif defined(__AVX2__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += 4)
        mask |= (u32)_mm256_movemask_pd(_mm256_loadu_pd((const f64 *)flags + lane)) << lane;
#else
    FOR_EACH_LANE(lane)
        mask |= (u32)flags[lane] & lane_bits[lane];
#endif
    return mask;
}

ALWAYS_INLINE bool any_bits(const u32 words[WARP_SIZE]) {
#if defined(__AVX512F__)
    __m512i all = _mm512_loadu_si512(words) | _mm512_loadu_si512(words + 16);
    return _mm512_test_epi32_mask(all, all);
#elif defined(__AVX2__)
    const __m256i_u *runs = (const __m256i_u *)words;
    __m256i all = runs[0] | runs[1] | runs[2] | runs[3];
    return !_mm256_testz_si256(all, all);
#else
    u32 all = 0;
    FOR_EACH_LANE(lane)
        all |= words[lane];
    return all;
#endif
}

ALWAYS_INLINE bool any_nan(const f32 values[WARP_SIZE]) {
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(_mm512_loadu_ps(values), _mm512_loadu_ps(values + 16), _CMP_UNORD_Q);
#elif defined(__AVX2__)
    const __m256_u *runs = (const __m256_u *)values;
    return _mm256_movemask_ps(
        _mm256_or_ps(_mm256_cmp_ps(runs[0], runs[1], _CMP_UNORD_Q), _mm256_cmp_ps(runs[2], runs[3], _CMP_UNORD_Q)));
#else
    u32 found = 0;
    FOR_EACH_LANE(lane)
        found |= values[lane] != values[lane];
    return found;
#endif
}

/* A full store of a blend, unlike a masked store, is forwarded to the next instruction's load. */
ALWAYS_INLINE void blend32(u32 *restrict to, const u32 *restrict from, u32 mask) {
    FOR_EACH_LANE(lane)
        to[lane] ^= (to[lane] ^ from[lane]) & -(u32)has_lane(mask, lane);
}

ALWAYS_INLINE void blend64(u64 *restrict to, const u64 *restrict from, u32 mask) {
    FOR_EACH_LANE(lane)
        to[lane] ^= (to[lane] ^ from[lane]) & (u64)(s64) - (s32)has_lane(mask, lane);
}

typedef u32 RunOfWords __attribute__((vector_size(RUN_LANES * sizeof(u32)), aligned(sizeof(u32))));

/* The words of inactive lanes may lie outside the allocation, so these don't touch them. */
ALWAYS_INLINE RunOfWords load_run(const u8 *from, u8 mask) {
#if defined(__AVX512F__)
    return (RunOfWords)_mm256_maskz_loadu_epi32(mask, from);
#elif defined(__AVX2__)
    RunOfWords bits = *(const RunOfWords *)lane_bits;
    return (RunOfWords)_mm256_maskload_epi32((const int *)from, (__m256i)((bits & mask) == bits));
#else
    RunOfWords words = {0};
    FOR_EACH_BIT(lane, mask)
        words[lane] = ((const u32 *)from)[lane];
    return words;
#endif
}

ALWAYS_INLINE void store_run(u8 *to, const u32 *words, u8 mask) {
#if defined(__AVX512F__)
    _mm256_mask_storeu_epi32(to, mask, _mm256_loadu_si256((const __m256i *)words));
#else
    if (mask == 0xff)
        *(RunOfWords *)to = *(const RunOfWords *)words;
    else
        FOR_EACH_BIT(lane, mask)
            ((u32 *)to)[lane] = words[lane];
#endif
}

/* Stores are as wide as the loads that will follow, so that they are forwarded. */
ALWAYS_INLINE void put_runs(u32 *to, RunOfWords first, RunOfWords second) {
#if defined(__AVX512F__)
    _mm512_storeu_si512(to, _mm512_inserti64x4(_mm512_castsi256_si512((__m256i)first), (__m256i)second, 1));
#else
    *(RunOfWords *)to = first;
    *(RunOfWords *)(to + RUN_LANES) = second;
#endif
}

ALWAYS_INLINE void copy_words(u32 *to, const void *from) {
#if defined(__AVX512F__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += 16)
        _mm512_storeu_si512(to + lane, _mm512_loadu_si512((const u32 *)from + lane));
#elif defined(__AVX2__)
    for (u32 lane = 0; lane < WARP_SIZE; lane += RUN_LANES)
        _mm256_storeu_si256((__m256i *)(to + lane), _mm256_loadu_si256((const __m256i *)((const u32 *)from + lane)));
#else
    for (u32 lane = 0; lane < WARP_SIZE; lane += RUN_LANES)
        *(RunOfWords *)(to + lane) = *(const RunOfWords *)((const u32 *)from + lane);
#endif
}

ALWAYS_INLINE RunOfWords least_of(RunOfWords a, RunOfWords b) {
#if defined(__AVX2__)
    return (RunOfWords)_mm256_min_epu32((__m256i)a, (__m256i)b);
#else
    return b ^ ((a ^ b) & (RunOfWords)(a < b));
#endif
}

ALWAYS_INLINE RunOfWords gather_run(const u8 *from, const u32 *offsets) {
#if defined(__AVX512F__)
    return (RunOfWords)_mm256_i32gather_epi32((const int *)from, _mm256_loadu_si256((const __m256i *)offsets), 1);
#else
#define WORD(lane) *(const u32 *)(from + offsets[lane])
    return (RunOfWords){WORD(0), WORD(1), WORD(2), WORD(3), WORD(4), WORD(5), WORD(6), WORD(7)};
#undef WORD
#endif
}

ALWAYS_INLINE void gather_words(u32 words[WARP_SIZE], const u8 *from, const u32 offsets[WARP_SIZE]) {
    for (u32 lane = 0; lane < WARP_SIZE; lane += 2 * RUN_LANES)
        put_runs(words + lane, gather_run(from, offsets + lane), gather_run(from, offsets + lane + RUN_LANES));
}

/* Each active lane's value less the first one's, and 0 for the others. False if a step doesn't fit 32 bits. */
ALWAYS_INLINE bool take_steps(s32 steps[WARP_SIZE], const void *values, bool wide, u32 lanes, u64 *first) {
    if (!wide) {
        u32 start = ((const u32 *)values)[lowest_bit(lanes)];
        FOR_EACH_LANE(lane)
            steps[lane] = (s32)((((const u32 *)values)[lane] - start) & -(u32)has_lane(lanes, lane));
        *first = start;
        return true;
    }
    u64 start = *first = ((const u64 *)values)[lowest_bit(lanes)];
    u32 too_far[WARP_SIZE];
    FOR_EACH_LANE(lane) {
        u64 step = ((const u64 *)values)[lane] - start;
        u32 active = -(u32)has_lane(lanes, lane);
        too_far[lane] = ((u32)(step >> 32) ^ (u32)((s32)step >> 31)) & active;
        steps[lane] = (s32)((u32)step & active);
    }
    return !any_bits(too_far);
}
