/* Stretches of PTX text. */
#pragma once

#include "frontend/map.h"

#include <string.h>

/* A stretch of the module's text, so `start` is also its position. Print it with "%.*s" and TEXT_ARGS. */
typedef struct {
    const char *start;
    u32 length;
} Text;

#define TEXT_ARGS(text) (int)(text).length, (text).start

static inline bool text_is(Text text, const char *word) {
    return strlen(word) == text.length && memcmp(text.start, word, text.length) == 0;
}

static inline Text text_of(const char *string) {
    return (Text){string, (u32)strlen(string)};
}

#define NO_TEXT ((Text){"", 0})

/* The place of `text` among the space-separated `words`, or -1. */
int text_among(Text text, const char *words);

/* Maps keyed by a number and a text. map_lookup gives NULL for a missing key, and map_entry adds it. */
static inline void *map_lookup(const Map *map, u64 tag, Text text) {
    const MapEntry *entry = map_find(map, tag, text.start, text.length);
    return entry ? entry->value : NULL;
}

static inline MapEntry *map_entry(Map *map, u64 tag, Text text) {
    return map_enter(map, tag, text.start, text.length);
}
