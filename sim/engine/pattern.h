/* How the addresses of one request lie relative to each other. Kernels use few patterns, over and over, so each is
 * analysed once and remembers what it costs. */
#pragma once

#include "sim/assembler/assembler.h"

enum {
    SECTOR_BYTES = 32,
    BANK_COUNT = 32,
    BANK_BYTES = 4,
    RUN_LANES = 8,
    RUN_COUNT = WARP_SIZE / RUN_LANES,
    COST_MEMOS = 32,
    MAX_PATTERN_SPAN = 1 << 30,
    PATTERN_BUCKETS = 1024,
    MAX_PATTERNS = PATTERN_BUCKETS / 2,
};

typedef enum {
    PATTERN_DENSE,      /* all lanes, each right after the last */
    PATTERN_RUNS,       /* words, dense within each run of lanes */
    PATTERN_FULL_RUNS,  /* likewise, with all lanes active */
    PATTERN_BROADCASTS, /* words, one for each run of lanes */
    PATTERN_SCATTERED,
} PatternKind;

#define UNKNOWN_PHASE 0xffff

/* A cost depends on where in a burst, or in a bank, the lowest address falls: its phase. */
typedef struct {
    u16 phase;
    u8 sectors, bursts;
} GlobalCost;

typedef struct {
    u8 phase;
    u8 wavefronts, conflicts, collisions;
} SharedCost;

typedef struct Pattern {
    _Alignas(64) u32 lanes;
    u32 span; /* bytes from the lowest address to the end of the highest */
    PatternKind kind;
    SharedCost bank_costs[BANKING_COUNT];
    s32 run_starts[RUN_COUNT];
    u32 width, scale;
    s32 lowest_step;
    bool misaligned; /* even when the lowest address is aligned */
    u8 collisions;   /* lanes whose address an earlier lane has; set with a global cost */

    /* Inactive lanes repeat the first active one in both. */
    _Alignas(64) u32 offsets[WARP_SIZE]; /* bytes above the lowest address */
    s32 steps[WARP_SIZE];                /* register values less the first active lane's */
    GlobalCost global_costs[COST_MEMOS];
} Pattern;

typedef struct {
    u32 number; /* of its pattern, from 1 */
    u32 hash;   /* in an empty bucket, of the last pattern seen: one is kept when it comes a second time */
} PatternBucket;

typedef struct {
    PatternBucket *buckets; /* NULL until needed */
    Pattern *patterns;
    u32 count;
} PatternTable;

static inline void forget_bank_costs(Pattern *pattern) {
    __builtin_memset(pattern->bank_costs, 0xff, sizeof pattern->bank_costs);
}

static inline GlobalCost *global_cost_memo(Pattern *pattern, u32 phase) {
    return &pattern->global_costs[phase / BANK_BYTES % COST_MEMOS];
}

/* Wide shared accesses are served in groups of lanes that together fill the banks once. */
static inline u32 shared_group_size(u32 width) {
    return width <= BANK_BYTES ? WARP_SIZE : BANK_COUNT * BANK_BYTES >> lowest_bit(width);
}

static inline u32 groups_in_use(u32 lanes, u32 group_size) {
    if (group_size >= WARP_SIZE)
        return 1;
    u32 groups = 0;
    for (; lanes; lanes >>= group_size)
        groups += (lanes & ((1U << group_size) - 1)) != 0;
    return groups;
}
