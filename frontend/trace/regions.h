/* The allocations of a recorded launch: the entries of its "memory". */
#pragma once

#include "sim/base/alloc.h"
#include "sim/memory.h"

#include <jansson.h>

/* Points into the launch's JSON. */
typedef struct {
    u64 address, size;
    MemoryKind kind;
    const char *symbol;           /* of a module's variable, or NULL */
    const json_t *before, *after; /* a name for each chunk; the same list if the launch changed nothing */
} Region;

typedef VEC(Region) Regions;

/* As traces spell it; NULL for memory that traces don't hold. */
const char *region_kind_name(MemoryKind kind);

/* Adds a launch's regions in address order. Refuses any that overlap. */
GsStatus regions_read(const json_t *entry, Regions *regions, GsError *err);

/* The one that starts at `address`, or NULL. */
const Region *regions_find(const Regions *regions, u64 address);

static inline const char *region_chunk(const json_t *names, u64 index) {
    return json_string_value(json_array_get(names, index));
}
