/* Records that are found by a number. All zeros is an empty store. */
#pragma once

#include "sim/base/table.h"

typedef struct {
    u64 key;
    void *value;
} Stored;

typedef struct {
    Table indices;
    VEC(Stored) entries;
} Store;

void *store_find(const Store *store, u64 key);

/* The record, which is `size` zeroed bytes if the key is new. */
void *store_obtain(Store *store, u64 key, size_t size) __attribute__((returns_nonnull));

void store_free(Store *store);
