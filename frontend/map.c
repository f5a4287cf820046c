#include "frontend/map.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 16 };

/* The slot that holds the key, or the empty one where it belongs. */
static u32 *probe(const Map *map, const void *key, size_t length, u64 hash) {
    for (u64 at = hash;; at++) {
        u32 *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot)
            return slot;
        const MapEntry *entry = &map->items[*slot - 1];
        if (entry->hash == hash && entry->length == length && memcmp(entry->key, key, length) == 0)
            return slot;
    }
}

static void grow(Map *map) {
    free(map->slots);
    map->slot_count = MAX(2 * map->slot_count, FIRST_SLOT_COUNT);
    map->slots = NEW_ARRAY(u32, map->slot_count);
    for (u32 i = 0; i < map->count; i++)
        *probe(map, map->items[i].key, map->items[i].length, map->items[i].hash) = i + 1;
}

void *map_get_bytes(const Map *map, const void *key, size_t length) {
    u32 slot = map->count ? *probe(map, key, length, XXH3_64bits(key, length)) : 0;
    return slot ? map->items[slot - 1].value : NULL;
}

void *map_get(const Map *map, const char *key) {
    return map_get_bytes(map, key, strlen(key));
}

void **map_slot_bytes(Map *map, const void *key, size_t length) {
    if (map->count >= map->slot_count / 2)
        grow(map);
    u64 hash = XXH3_64bits(key, length);
    u32 *slot = probe(map, key, length, hash);
    if (!*slot) {
        VEC_PUSH(map, (MapEntry){.key = arena_text(&map->keys, key, length), .length = length, .hash = hash});
        *slot = map->count;
    }
    return &map->items[*slot - 1].value;
}

void **map_slot(Map *map, const char *key) {
    return map_slot_bytes(map, key, strlen(key));
}

void map_free(Map *map) {
    free(map->items);
    free(map->slots);
    arena_free(&map->keys);
    *map = (Map){0};
}
