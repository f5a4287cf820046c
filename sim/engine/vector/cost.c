/* What a request costs: sectors and bursts in global memory, wavefronts in shared memory. */
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/primitives.h"

/* For each lane, its least XOR with an earlier lane's address. The lane is the first in its aligned piece of any
 * size exactly when that is at least the size, so one pass serves words, sectors and bursts. */
static void find_nearest(u32 nearest[WARP_SIZE], const u32 addresses[WARP_SIZE]) {
    const RunOfWords positions = {0, 1, 2, 3, 4, 5, 6, 7};
    RunOfWords least[RUN_COUNT];
#pragma GCC unroll 4
    for (u32 run = 0; run < RUN_COUNT; run++) {
        RunOfWords own = *(const RunOfWords *)(addresses + run * RUN_LANES);
        least[run] = ~(RunOfWords){0};
#pragma GCC unroll 32
        for (u32 earlier = 0; earlier < (run + 1) * RUN_LANES - 1; earlier++) {
            RunOfWords not_later = (RunOfWords)(positions + run * RUN_LANES <= earlier);
            least[run] = least_of(least[run], (own ^ addresses[earlier]) | not_later);
        }
    }
    put_runs(nearest, least[0], least[1]);
    put_runs(nearest + 2 * RUN_LANES, least[2], least[3]);
}

ALWAYS_INLINE u32 first_in_piece(const u32 nearest[WARP_SIZE], u32 piece_bytes) {
    u32 flags[WARP_SIZE];
    FOR_EACH_LANE(lane)
        flags[lane] = -(u32)(nearest[lane] >= piece_bytes);
    return pack_flags(flags);
}

/* The addresses of `lanes`; the others repeat one of them. */
ALWAYS_INLINE void place(u32 addresses[WARP_SIZE], const u32 offsets[WARP_SIZE], u32 phase, u32 lanes) {
    u32 filler = offsets[lowest_bit(lanes)];
    FOR_EACH_LANE(lane)
        addresses[lane] = phase + (filler ^ ((filler ^ offsets[lane]) & -(u32)has_lane(lanes, lane)));
}

GlobalCost find_global_cost(Pattern *pattern, u32 phase, u32 burst_bytes) {
    u32 addresses[WARP_SIZE], nearest[WARP_SIZE];
    place(addresses, pattern->offsets, phase, ALL_LANES);
    find_nearest(nearest, addresses);
    pattern->collisions = (u8)(bit_count(pattern->lanes) - bit_count(first_in_piece(nearest, 1)));
    return *global_cost_memo(pattern, phase) =
               (GlobalCost){(u16)phase, (u8)bit_count(first_in_piece(nearest, SECTOR_BYTES)),
                            (u8)bit_count(first_in_piece(nearest, burst_bytes))};
}

u32 count_atomic_sectors(const Pattern *pattern, u32 phase) {
    if (pattern->span == pattern->width)
        return bit_count(pattern->lanes);
    u32 addresses[WARP_SIZE], turns[WARP_SIZE] = {0}, nearest[WARP_SIZE];
    place(addresses, pattern->offsets, phase, ALL_LANES);
    FOR_EACH_BIT(earlier, pattern->lanes) {
        u32 address = addresses[earlier];
        FOR_EACH_LANE(lane)
            turns[lane] += (lane > earlier) & (addresses[lane] == address);
    }
    /* A lane's turn takes the place of its offset in the sector. Inactive lanes repeat the first active one. */
    FOR_EACH_LANE(lane)
        addresses[lane] = (addresses[lane] & -(u32)SECTOR_BYTES) | (turns[lane] & -(u32)has_lane(pattern->lanes, lane));
    find_nearest(nearest, addresses);
    return bit_count(first_in_piece(nearest, 1));
}

u32 count_sectors(const u32 addresses[WARP_SIZE], u32 lanes) {
    u32 placed[WARP_SIZE], nearest[WARP_SIZE];
    place(placed, addresses, 0, lanes);
    find_nearest(nearest, placed);
    return bit_count(first_in_piece(nearest, SECTOR_BYTES));
}

/* The most words that these lanes want from one bank. Lanes that want the same count once if they `share`. */
static u32 busiest_bank(const Pattern *pattern, u32 phase, u32 lanes, bool share, u8 *collisions) {
    typedef u8 PerBank __attribute__((vector_size(BANK_COUNT)));
    static const PerBank numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    u32 addresses[WARP_SIZE], nearest[WARP_SIZE], banks[WARP_SIZE];
    place(addresses, pattern->offsets, phase, lanes);
    u32 used = 0;
    FOR_EACH_LANE(lane)
        used |= 1U << addresses[lane] / BANK_BYTES % BANK_COUNT;
    if (bit_count(used) == bit_count(lanes))
        return 1;
    find_nearest(nearest, addresses);
    *collisions += (u8)(bit_count(lanes) - bit_count(first_in_piece(nearest, 1)));
    /* The bank in each byte of a word, since words are the cheapest to broadcast; or no bank for a repeat. */
    FOR_EACH_LANE(lane)
        banks[lane] = addresses[lane] / BANK_BYTES % BANK_COUNT * 0x01010101U |
                      -(u32)(share ? nearest[lane] < BANK_BYTES : !has_lane(lanes, lane));
    PerBank wanted = {0};
#pragma GCC unroll 32
    FOR_EACH_LANE(lane)
        wanted -= (PerBank)((PerBank)((RunOfWords){0} + ((volatile u32 *)banks)[lane]) == numbers);
    u8 most = 0;
    for (u32 bank = 0; bank < BANK_COUNT; bank++)
        most = MAX(most, ((const u8 *)&wanted)[bank]);
    return most;
}

/* Whether every active lane has the address of its partner, or no active partner. */
static bool pairs_agree(const Pattern *pattern, u32 distance) {
    FOR_EACH_BIT(lane, pattern->lanes)
        if (has_lane(pattern->lanes, lane ^ distance) && pattern->offsets[lane] != pattern->offsets[lane ^ distance])
            return false;
    return true;
}

/* Loads get groups twice as large when neighbouring lanes read the same data. */
SharedCost find_shared_cost(Pattern *pattern, u32 phase, Banking banking) {
    u32 group_size = shared_group_size(banked_width(banking, pattern->width));
    if (group_size < WARP_SIZE && banking < BANKS_WRITE_4 && (pairs_agree(pattern, 1) || pairs_agree(pattern, 2)))
        group_size *= 2;
    u32 wavefronts = 0;
    u8 collisions = 0;
    for (u32 first = 0; first < WARP_SIZE; first += group_size) {
        u32 lanes = pattern->lanes & ALL_LANES >> (WARP_SIZE - group_size) << first;
        wavefronts += lanes ? busiest_bank(pattern, phase, lanes, banking != BANKS_SERIAL, &collisions) : 0;
    }
    return pattern->bank_costs[banking] = (SharedCost){
               (u8)phase, (u8)wavefronts, (u8)(wavefronts - groups_in_use(pattern->lanes, group_size)), collisions};
}
