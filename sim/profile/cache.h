/* A set-associative cache of sectored lines, which replaces the least recently used. It holds no data. */
#pragma once

#include "sim/base/types.h"

enum { LINE_BYTES = 128, LINE_SECTORS = 4, ALL_SECTORS = (1 << LINE_SECTORS) - 1, CACHE_WAYS = 16 };

typedef struct {
    f64 arrival;               /* of the sectors that were fetched last */
    u32 written[LINE_SECTORS]; /* a bit for each byte of a sector that is dirty and not yet valid */
    u32 number;
    u8 valid, dirty; /* a bit for each sector */
} CacheLine;

/* All zeros is a cache of no size, which must be reset before use. */
typedef struct {
    struct CacheSet *sets;
    u32 set_count, capacity;
    u32 generation; /* sets of an earlier one are empty */
} Cache;

/* Picks one of `count` places. Each stretch of that many numbers starts at a place of its own, so a range of numbers
 * fills the places evenly, and no stride crowds into a few. */
ALWAYS_INLINE u32 spread_over(u32 number, u32 count) {
    u64 stretch = number / count;
    u32 place = number % count + (u32)((next_random(&stretch) >> 32) * count >> 32);
    return place < count ? place : place - count;
}

/* Empties it in constant time, and gives it about this size. */
void cache_reset(Cache *cache, u64 bytes);
void cache_free(Cache *cache);

/* Lines are numbered by address. NULL if it is absent; finding it is no use of it. */
CacheLine *cache_find(Cache *cache, u32 number);

/* Uses a line, and makes room for it if it is absent. `evicted` gets the line that had to go, or an empty one. */
CacheLine *cache_use(Cache *cache, u32 number, CacheLine *evicted);
