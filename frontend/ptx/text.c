#include "frontend/ptx/text.h"

#include "sim/base/alloc.h"

#include <xxhash.h>

int text_among(Text text, const char *words) {
    for (int place = 0;; place++) {
        u32 same = 0;
        while (same < text.length && words[same] == text.start[same])
            same++;
        if (same == text.length && (words[same] == ' ' || !words[same]))
            return place;
        for (words += same; *words != ' '; words++)
            if (!*words)
                return -1;
        words++;
    }
}

static u32 hash_of(u64 tag, Text text) {
    return (u32)XXH3_64bits_withSeed(text.start, text.length, tag);
}

/* The key's entry, or the free one where it belongs. */
static TableEntry *probe(const TextTable *table, u64 tag, Text text, u32 hash) {
    for (u32 i = hash;; i++) {
        TableEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->text.start || (entry->hash == hash && entry->tag == tag && entry->text.length == text.length &&
                                   memcmp(entry->text.start, text.start, text.length) == 0))
            return entry;
    }
}

static void grow(TextTable *table) {
    TextTable old = *table;
    table->capacity = MAX(2 * old.capacity, 64);
    table->entries = NEW_ARRAY(TableEntry, table->capacity);
    for (u32 i = 0; i < old.capacity; i++) {
        const TableEntry *entry = &old.entries[i];
        if (entry->text.start)
            *probe(table, entry->tag, entry->text, entry->hash) = *entry;
    }
    free(old.entries);
}

TableEntry *table_find(const TextTable *table, u64 tag, Text text) {
    TableEntry *entry = table->count ? probe(table, tag, text, hash_of(tag, text)) : NULL;
    return entry && entry->text.start ? entry : NULL;
}

TableEntry *table_enter(TextTable *table, u64 tag, Text text) {
    if (2 * table->count >= table->capacity)
        grow(table);
    u32 hash = hash_of(tag, text);
    TableEntry *entry = probe(table, tag, text, hash);
    if (!entry->text.start) {
        *entry = (TableEntry){.tag = tag, .text = text, .hash = hash};
        table->count++;
    }
    return entry;
}

void *table_get(const TextTable *table, u64 tag, Text text) {
    const TableEntry *entry = table_find(table, tag, text);
    return entry ? entry->pointer : NULL;
}

void table_free(TextTable *table) {
    free(table->entries);
    *table = (TextTable){0};
}
