#include "sim/base/table.h"

enum { FIRST_CAPACITY = 64 };

static TableEntry *probe(const Table *table, u64 key) {
    for (u64 at = hash_more(0, key);; at++) {
        TableEntry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->era != table->era || entry->key == key)
            return entry;
    }
}

static void grow(Table *table) {
    Table old = *table;
    table->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    table->entries = NEW_ARRAY(TableEntry, table->capacity);
    table->era = MAX(old.era, 1);
    for (u32 i = 0; i < old.capacity; i++)
        if (old.entries[i].era == old.era)
            *probe(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

u32 table_get(const Table *table, u64 key) {
    const TableEntry *entry = table->count ? probe(table, key) : NULL;
    return entry && entry->era == table->era ? entry->index : NO_INDEX;
}

u32 table_enter(Table *table, u64 key) {
    if (2 * table->count >= table->capacity)
        grow(table);
    TableEntry *entry = probe(table, key);
    if (entry->era != table->era)
        *entry = (TableEntry){key, table->count++, table->era};
    return entry->index;
}

void table_clear(Table *table) {
    table->era += table->count != 0;
    table->count = 0;
}

void table_free(Table *table) {
    free(table->entries);
    *table = (Table){0};
}
