/* Moves one 32-bit word for each lane, by the quickest way that its pattern allows. */
#pragma once

#include "sim/base/alloc.h"
#include "sim/engine/vector/primitives.h"

ALWAYS_INLINE RunOfWords read_run(const Pattern *pattern, const u8 *bytes, u32 run, PatternKind kind) {
    if (kind == PATTERN_BROADCASTS)
        return (RunOfWords){0} + *(const u32 *)(bytes + pattern->run_starts[run]);
    if (kind == PATTERN_RUNS)
        return load_run(bytes + pattern->run_starts[run], (u8)(pattern->lanes >> run * RUN_LANES));
    if (kind == PATTERN_FULL_RUNS)
        return *(const RunOfWords *)(bytes + pattern->run_starts[run]);
    return gather_run(bytes, pattern->offsets + run * RUN_LANES);
}

ALWAYS_INLINE void read_runs(u32 words[WARP_SIZE], const Pattern *pattern, const u8 *bytes, PatternKind kind) {
    put_runs(words, read_run(pattern, bytes, 0, kind), read_run(pattern, bytes, 1, kind));
    put_runs(words + 2 * RUN_LANES, read_run(pattern, bytes, 2, kind), read_run(pattern, bytes, 3, kind));
}

/* The warps that follow are likely to go on where a dense access ends, and an interpreter has too much else in
 * flight for the processor to run ahead to them. */
ALWAYS_INLINE void prefetch_stream(const u8 *bytes) {
    enum { DISTANCE = 8 * WARP_SIZE * sizeof(u32) };
    __builtin_prefetch(bytes + DISTANCE);
    __builtin_prefetch(bytes + DISTANCE + CACHE_LINE);
}

/* False, having done nothing, for a pattern that needs masks or gathers. */
ALWAYS_INLINE bool read_simple_words(u32 words[WARP_SIZE], const Pattern *pattern, PatternKind kind, const u8 *bytes) {
    if (kind == PATTERN_DENSE)
        copy_words(words, bytes);
    else if (kind == PATTERN_BROADCASTS)
        read_runs(words, pattern, bytes, PATTERN_BROADCASTS);
    else if (kind == PATTERN_FULL_RUNS)
        read_runs(words, pattern, bytes, PATTERN_FULL_RUNS);
    else
        return false;
    return true;
}

/* Inactive lanes get anything. */
ALWAYS_INLINE void read_words(u32 words[WARP_SIZE], const Pattern *pattern, const u8 *bytes) {
    if (pattern->kind == PATTERN_RUNS)
        read_runs(words, pattern, bytes, PATTERN_RUNS);
    else if (!read_simple_words(words, pattern, pattern->kind, bytes))
        read_runs(words, pattern, bytes, PATTERN_SCATTERED);
}

/* When lanes store to one address the lowest wins, as on the H100. So the highest goes first. */
#define FOR_EACH_BIT_DOWN(bit, mask)                                                                        \
    for (u32 bit##_left = (mask), bit = 0; bit##_left && (bit = 31 - (u32)__builtin_clz(bit##_left), true); \
         bit##_left ^= 1U << bit)

/* `lanes` are the pattern's, or some of them. */
ALWAYS_INLINE void write_words(const u32 words[WARP_SIZE], const Pattern *pattern, u32 lanes, u8 *bytes) {
    if (pattern->kind == PATTERN_DENSE && lanes == ALL_LANES) {
        copy_words((u32 *)bytes, words);
    } else if (pattern->kind <= PATTERN_FULL_RUNS) {
        for (u32 run = RUN_COUNT; run-- > 0;)
            store_run(bytes + pattern->run_starts[run], words + run * RUN_LANES, (u8)(lanes >> run * RUN_LANES));
    } else {
        FOR_EACH_BIT_DOWN(lane, lanes)
            *(u32 *)(bytes + pattern->offsets[lane]) = words[lane];
    }
}
