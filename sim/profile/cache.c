#include "sim/profile/cache.h"

#include "sim/base/alloc.h"

enum { ORDER_BITS = 4 };

#define EACH_WAY_ONCE 0xfedcba9876543210U
#define ONES 0x1111111111111111U

typedef struct CacheSet {
    u32 generation, used;
    u64 order; /* the ways, ORDER_BITS each, from the most recently used up */
    u32 numbers[CACHE_WAYS];
    CacheLine lines[CACHE_WAYS];
} CacheSet;

void cache_reset(Cache *cache, u64 bytes) {
    cache->set_count = (u32)MAX(bytes / LINE_BYTES / CACHE_WAYS, 1);
    if (cache->set_count > cache->capacity || cache->generation == UINT32_MAX) {
        free(cache->sets);
        *cache = (Cache){NEW_ARRAY(CacheSet, cache->set_count), cache->set_count, cache->set_count, 0};
    }
    cache->generation++;
}

void cache_free(Cache *cache) {
    free(cache->sets);
    *cache = (Cache){0};
}

static CacheSet *set_of(const Cache *cache, u32 number) {
    CacheSet *set = &cache->sets[spread_over(number, cache->set_count)];
    if (set->generation != cache->generation) {
        set->generation = cache->generation;
        set->used = 0;
        set->order = EACH_WAY_ONCE;
    }
    return set;
}

static u32 way_of(const CacheSet *set, u32 number) {
    u32 way = 0;
    while (way < set->used && set->numbers[way] != number)
        way++;
    return way;
}

static void move_to_front(CacheSet *set, u32 way) {
    u64 others = set->order ^ way * ONES;
    u64 found = (others - ONES) & ~others & ONES << (ORDER_BITS - 1);
    u64 up_to_it = found ^ (found - 1);
    set->order = (set->order & ~up_to_it) | (set->order << ORDER_BITS & up_to_it) | way;
}

CacheLine *cache_find(Cache *cache, u32 number) {
    CacheSet *set = set_of(cache, number);
    u32 way = way_of(set, number);
    return way < set->used ? &set->lines[way] : NULL;
}

CacheLine *cache_use(Cache *cache, u32 number, CacheLine *evicted) {
    CacheSet *set = set_of(cache, number);
    u32 way = way_of(set, number);
    *evicted = (CacheLine){0};
    if (way == set->used) {
        if (way == CACHE_WAYS) {
            way = (u32)(set->order >> (CACHE_WAYS - 1) * ORDER_BITS);
            *evicted = set->lines[way];
        } else {
            set->used++;
        }
        set->numbers[way] = number;
        set->lines[way] = (CacheLine){.number = number};
    }
    move_to_front(set, way);
    return &set->lines[way];
}
