/* The elements whose final values make up a launch's outcome. */
#pragma once

#include "frontend/source/arrays.h"

typedef struct {
    const char *name; /* as the user wrote it */
    u64 address, count;
    u64 first; /* the index in its array */
    const Element *element;
} Watch;

/* Finds NAME, NAME[I] or NAME[FROM:TO], TO not included, among a launch's arrays. "arg0" is the first parameter. */
GsStatus watch_resolve(const Arrays *arrays, const Memory *memory, const char *text, u64 most_bytes, Watch *out,
                       GsError *err);

/* Whether there is an array of that name, whatever the range. */
bool watch_names_array(const Arrays *arrays, const char *text);

/* A number, or text for what JSON has no number for. */
json_t *watch_value_json(const Element *element, u64 bits);

/* The watched values as {"NAME": [...], ...}, from their bytes laid end to end. */
json_t *watch_values_json(const Watch *watches, u32 count, const u8 *bytes);
