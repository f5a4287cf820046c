/* A hash map from strings, or any bytes, to pointers. It copies its keys. All zeros is an empty one. */
#pragma once

#include "sim/base/alloc.h"

typedef struct {
    const char *key; /* followed by a zero byte */
    size_t length;
    u64 hash;
    void *value;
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

/* The values stay the caller's. */
void map_free(Map *map);
