#include "frontend/map.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 16 };

/* The slot that holds the key, or the empty one where it belongs. */
static u32 *probe(const Map *map, u64 tag, const void *key, size_t length, u64 hash) {
    for (u64 at = hash;; at++) {
        u32 *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot)
            return slot;
        const MapEntry *entry = &map->items[*slot - 1];
        if (entry->hash == hash && entry->tag == tag && entry->length == length && memcmp(entry->key, key, length) == 0)
            return slot;
    }
}

static void grow(Map *map) {
    free(map->slots);
    map->slot_count = MAX(2 * map->slot_count, FIRST_SLOT_COUNT);
    map->slots = NEW_ARRAY(u32, map->slot_count);
    for (u32 i = 0; i < map->count; i++)
        *probe(map, map->items[i].tag, map->items[i].key, map->items[i].length, map->items[i].hash) = i + 1;
}

MapEntry *map_find(const Map *map, u64 tag, const void *key, size_t length) {
    u32 slot = map->count ? *probe(map, tag, key, length, XXH3_64bits_withSeed(key, length, tag)) : 0;
    return slot ? &map->items[slot - 1] : NULL;
}

void *map_get_bytes(const Map *map, const void *key, size_t length) {
    const MapEntry *entry = map_find(map, 0, key, length);
    return entry ? entry->value : NULL;
}

void *map_get(const Map *map, const char *key) {
    return map_get_bytes(map, key, strlen(key));
}

MapEntry *map_enter(Map *map, u64 tag, const void *key, size_t length) {
    if (map->count >= map->slot_count / 2)
        grow(map);
    u64 hash = XXH3_64bits_withSeed(key, length, tag);
    u32 *slot = probe(map, tag, key, length, hash);
    if (!*slot) {
        VEC_PUSH(map,
                 (MapEntry){.key = arena_text(&map->keys, key, length), .length = length, .tag = tag, .hash = hash});
        *slot = map->count;
    }
    return &map->items[*slot - 1];
}

void **map_slot_bytes(Map *map, const void *key, size_t length) {
    return &map_enter(map, 0, key, length)->value;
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
