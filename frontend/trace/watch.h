/* The elements whose final values make up a launch's outcome. */
#pragma once

#include "frontend/trace/stage.h"

enum { MAX_WATCHED_BYTES = 1024 };

typedef struct {
    const char *name; /* as the user wrote it */
    u64 address, count;
    const Element *element;
} Watch;

/* Finds NAME, NAME[I] or NAME[FROM:TO], TO not included, among the staged launch's arrays. */
GsStatus watch_resolve(const Stage *stage, const char *text, Watch *out, GsError *err);

/* The watched values as {"NAME": [...], ...}, from their bytes laid end to end. */
json_t *watch_values_json(const Watch *watches, u32 count, const u8 *bytes);
