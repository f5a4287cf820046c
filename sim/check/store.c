#include "sim/check/store.h"

void *store_find(const Store *store, u64 key) {
    u32 index = table_get(&store->indices, key);
    return index == NO_INDEX ? NULL : store->entries.items[index].value;
}

void *store_obtain(Store *store, u64 key, size_t size) {
    u32 index = table_enter(&store->indices, key);
    if (index == store->entries.count)
        VEC_PUSH(&store->entries, (Stored){key, must_calloc(1, size)});
    return store->entries.items[index].value;
}

void store_free(Store *store) {
    FOR_EACH(entry, &store->entries)
        free(entry->value);
    VEC_FREE(&store->entries);
    table_free(&store->indices);
}
