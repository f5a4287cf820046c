/* Recognises the pattern in a register of addresses or indices. */
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/primitives.h"

static bool every_run(Pattern *pattern, u32 stride) {
    u32 differences = 0;
    for (u32 run = 0; run < RUN_COUNT; run++) {
        u32 first = run * RUN_LANES, active = (u8)(pattern->lanes >> first), leader = active ? lowest_bit(active) : 0;
        u32 start = pattern->offsets[first + leader] - leader * stride;
        pattern->run_starts[run] = (s32)start;
        for (u32 lane = 0; lane < RUN_LANES; lane++)
            differences |= (pattern->offsets[first + lane] - lane * stride - start) & -(u32)has_lane(active, lane);
    }
    return !differences;
}

static PatternKind classify(Pattern *pattern) {
    u32 differences = ~pattern->lanes;
    FOR_EACH_LANE(lane)
        differences |= pattern->offsets[lane] ^ lane * pattern->width;
    if (pattern->width != sizeof(u32))
        return differences ? PATTERN_SCATTERED : PATTERN_DENSE;
    if (every_run(pattern, 0))
        return PATTERN_BROADCASTS;
    if (!every_run(pattern, sizeof(u32)))
        return PATTERN_SCATTERED;
    return !differences ? PATTERN_DENSE : pattern->lanes == ALL_LANES ? PATTERN_FULL_RUNS : PATTERN_RUNS;
}

/* The pattern is scattered until classified. False if it would span too much. */
bool pattern_from_steps(Pattern *pattern, const s32 steps[WARP_SIZE], u32 lanes, u32 width, u32 scale) {
    s32 lowest = 0, highest = 0;
    FOR_EACH_LANE(lane) {
        lowest = MIN(lowest, steps[lane]);
        highest = MAX(highest, steps[lane]);
    }
    u64 span = (u64)((s64)highest - lowest) * scale + width;
    if (span > MAX_PATTERN_SPAN)
        return false;
    u32 low_bits = 0, offsets[WARP_SIZE];
    FOR_EACH_LANE(lane) {
        offsets[lane] = (u32)(steps[lane] - lowest) * scale;
        low_bits |= offsets[lane];
    }
    copy_words(pattern->offsets, offsets);
    copy_words((u32 *)pattern->steps, steps);
    memset(pattern->global_costs, 0xff, sizeof pattern->global_costs);
    forget_bank_costs(pattern);
    pattern->lanes = lanes;
    pattern->span = (u32)span;
    pattern->kind = PATTERN_SCATTERED;
    pattern->width = width;
    pattern->scale = scale;
    pattern->lowest_step = lowest;
    pattern->misaligned = low_bits & (width - 1);
    return true;
}

ALWAYS_INLINE bool matches(const Pattern *pattern, const s32 steps[WARP_SIZE], u32 lanes) {
    u32 differences[WARP_SIZE];
    FOR_EACH_LANE(lane)
        differences[lane] = (u32)(pattern->steps[lane] ^ steps[lane]);
    return pattern->lanes == lanes && !any_bits(differences);
}

static u32 hash_of(const s32 steps[WARP_SIZE], u32 lanes, u32 width, u32 scale) {
    u32 sum = 0;
    FOR_EACH_LANE(lane)
        sum += (u32)steps[lane] * ((lane * lane * 0x9e3779b1U + lane) * 0x85ebca6bU | 1);
    return (u32)((sum + ((u64)lanes * 0xc2b2ae35U + scale * MAX_ACCESS_BYTES + width) * 0x27d4eb2fU) *
                     0x9e3779b97f4a7c15U >>
                 32);
}

/* Patterns are never dropped, since descriptors point at them. A full table just keeps no more. */
static Pattern *kept_pattern(PatternTable *table, const s32 steps[WARP_SIZE], u32 lanes, u32 width, u32 scale) {
    if (!table->buckets) {
        table->buckets = NEW_ARRAY(PatternBucket, PATTERN_BUCKETS);
        table->patterns = aligned_alloc(CACHE_LINE, MAX_PATTERNS * sizeof(Pattern));
    }
    u32 hash = hash_of(steps, lanes, width, scale);
    PatternBucket *bucket = &table->buckets[hash % PATTERN_BUCKETS];
    for (u32 probe = hash; bucket->number; bucket = &table->buckets[++probe % PATTERN_BUCKETS]) {
        Pattern *pattern = &table->patterns[bucket->number - 1];
        if (bucket->hash == hash && pattern->width == width && pattern->scale == scale &&
            matches(pattern, steps, lanes))
            return pattern;
    }
    bool seen_before = bucket->hash == hash;
    bucket->hash = hash;
    if (!seen_before || table->count == MAX_PATTERNS || !table->patterns)
        return NULL;
    Pattern *pattern = &table->patterns[table->count];
    if (!pattern_from_steps(pattern, steps, lanes, width, scale) || pattern->misaligned)
        return NULL;
    pattern->kind = classify(pattern);
    bucket->number = ++table->count;
    return pattern;
}

bool describe_lanes(const Op *op, const u8 *regs, Warp *warp, Descriptor *descriptor) {
    _Alignas(64) s32 steps[WARP_SIZE];
    u64 first = 0;
    u32 lanes = warp->lanes;
    if (!take_steps(steps, regs + op->a, op->wide, lanes, &first))
        return false;
    Site *site = &warp->sites[op->index];
    Pattern *pattern = site->pattern;
    if (!pattern || !matches(pattern, steps, lanes))
        pattern = site->pattern = kept_pattern(&warp->block->worker->patterns, steps, lanes, op->width, op->scale);
    if (!pattern)
        return false;
    *descriptor =
        (Descriptor){first + (u64)(s64)pattern->lowest_step + (op->biased ? SIGNED_INDEX_BIAS : 0), pattern, lanes};
    return true;
}
