/* A hash map from strings, or any bytes, to pointers. It copies its keys. All zeros is an empty one. */
#pragma once

#include "sim/base/alloc.h"

typedef struct {
    const char *key; /* followed by a zero byte */
    size_t length;
    u64 tag, hash;
    union {
        void *value;
        u64 number;
    };
} MapEntry;

/* FOR_EACH visits its entries in the order they were added. */
typedef struct {
    MapEntry *items;
    u32 count, capacity;
    u32 *slots; /* 1 + an index into items, or 0 */
    u32 slot_count;
    Arena keys;
} Map;

/* NULL if the key is absent. */
void *map_get_bytes(const Map *map, const void *key, size_t length);
void *map_get(const Map *map, const char *key);

/* Where the key's value is kept, which is NULL for a new key. Valid until the next addition. */
void **map_slot_bytes(Map *map, const void *key, size_t length);
void **map_slot(Map *map, const char *key);

/* For keys that pair a number with bytes, and values that may be numbers. The calls above use a tag of 0. */
MapEntry *map_find(const Map *map, u64 tag, const void *key, size_t length);
MapEntry *map_enter(Map *map, u64 tag, const void *key, size_t length);

/* The values stay the caller's. */
void map_free(Map *map);
