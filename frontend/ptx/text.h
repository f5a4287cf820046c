/* Stretches of PTX text, and a hash table keyed by them. */
#pragma once

#include "sim/base/types.h"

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

/* A key is a number and a text, which the table does not copy. */
typedef struct {
    u64 tag;
    Text text;
    u32 hash;
    union {
        void *pointer;
        u64 number;
    };
} TableEntry;

/* All zeros is an empty table. */
typedef struct {
    TableEntry *entries;
    u32 count, capacity;
} TextTable;

/* Entries are valid until the next addition. table_enter adds a missing one, with a value of zero. */
TableEntry *table_find(const TextTable *table, u64 tag, Text text);
TableEntry *table_enter(TextTable *table, u64 tag, Text text);
/* The entry's pointer, or NULL. */
void *table_get(const TextTable *table, u64 tag, Text text);
void table_free(TextTable *table);
