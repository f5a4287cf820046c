/* Remembers what a compiler made, until any file that went into it changes. */
#pragma once

#include "tools/gpusim/words.h"

#include <time.h>

typedef struct {
    char *folder;
    char *output; /* in the folder */
    char *draft;  /* where the compiler writes it first */
    int lock;     /* on the folder, until the entry is closed */
    struct timespec opened_at;
} CacheEntry;

/* `key` is everything but file contents that decides the output, whose file name is `name`. Where the user's cache
 * cannot be written, the entry lies in `scratch`. */
GsStatus cache_entry_open(const Words *key, const char *name, const char *scratch, CacheEntry *entry, GsError *err);

/* Whether the output exists, and all its inputs still have the contents they had. */
bool cache_entry_is_fresh(const CacheEntry *entry);

/* Makes the draft the output. */
GsStatus cache_entry_store(const CacheEntry *entry, const Words *inputs, GsError *err);

/* Removes a draft that is left. */
void cache_entry_close(CacheEntry *entry);
