/* A hash table from numbers to indices. All zeros is an empty one. */
#pragma once

#include "sim/base/alloc.h"

typedef struct {
    u64 key;
    u32 index, era; /* an entry of an earlier era is vacant */
} TableEntry;

typedef struct {
    TableEntry *entries;
    u32 count, capacity, era;
} Table;

/* NO_INDEX if the key is absent. */
u32 table_get(const Table *table, u64 key);

/* Keys are numbered in order of arrival, so a new one gets the count of those before it. */
u32 table_enter(Table *table, u64 key);

/* Takes constant time. */
void table_clear(Table *table);
void table_free(Table *table);

static inline u64 hash_more(u64 hash, u64 value) {
    hash ^= value;
    return next_random(&hash);
}
