/* What one launch does to each of its arrays: by source line, and by element. The profiler feeds it. */
#pragma once

#include "sim/device.h"

enum { MAX_CENSUS_ELEMENTS = 1 << 25, MAX_LISTED_RANGES = 8, MAX_HEAT_CELLS = 1024 };

typedef enum { USE_LOAD, USE_STORE, USE_ATOMIC, USE_KINDS } UseKind;
typedef enum { SHAPE_COALESCED, SHAPE_STRIDED, SHAPE_BROADCAST, SHAPE_SCATTERED, SHAPE_ONE_LANE, SHAPE_COUNT } Shape;

/* One line's accesses of one kind to one array. */
typedef struct {
    u32 array, line;
    UseKind kind;
    u64 accesses, bursts;
    u64 requests[SHAPE_COUNT];
    s64 stride; /* in bytes, of the strided requests; 0 if they differ */
    u64 needed,
        spent; /* bytes wanted and bytes in sectors; in shared memory, the fewest wavefronts and the real ones */
} ArrayUse;

/* A set of elements, and the first of its runs. */
typedef struct {
    u64 count, range_count;
    struct {
        u64 from, to; /* `to` is not included */
    } ranges[MAX_LISTED_RANGES];
} ElementSet;

typedef struct {
    u64 elements;    /* that were accessed */
    u32 least, most; /* accesses to one of those */
    bool distinct;   /* no thread came to an element twice, so these count threads too */
} Spread;

/* Two threads that stored to one element. They are numbered through the grid. */
typedef struct {
    u64 element;
    u32 threads[2];
    u32 line; /* of the later store */
} Collision;

/* Of a shared array, these cover one block. Writes are stores and atomics. */
typedef struct {
    const char *left_out; /* why there are none, or NULL */
    Spread reads, writes;
    ElementSet unwritten, contested; /* the latter were stored to by several threads */
    Collision collision;             /* the first, if any is contested */
} ElementFigures;

typedef struct {
    const char *name; /* NULL for all of a space that has no name */
    Space space;      /* global or shared */
    u64 address, size;
    u32 element_bytes; /* if 0, the first access decides */
    u64 accesses[USE_KINDS], bursts;
    ElementFigures figures;
    struct Ledger *ledger;
} CensusArray;

typedef struct {
    u32 array;
    u64 element;
    u64 (*lines)[USE_KINDS]; /* thread accesses, for each of Program.lines */
} WatchedElement;

typedef struct {
    VEC(CensusArray) arrays;
    VEC(ArrayUse) uses;
    VEC(WatchedElement) watches;
    Arena arena;
    struct CensusState *state;
} Census;

Census *census_create(const Launch *launch);
void census_destroy(Census *census); /* accepts NULL */

/* Before the first access. An array ends where the next begins, and of two at one address the first stands. */
void census_add_array(Census *census, CensusArray array);

/* Once all arrays are added: watches an element of the one at that address. Returns its index among the watches. */
u32 census_watch(Census *census, Space space, u64 address, u64 element);

/* Fills in the arrays' figures, once the launch has ended. */
void census_finish(Census *census);

/* Accesses to an array, summed over runs of elements. */
typedef struct {
    u64 span; /* the elements of a cell, a power of two; the last cell may have fewer */
    u32 cells;
    u64 reads[MAX_HEAT_CELLS], writes[MAX_HEAT_CELLS];
} HeatMap;

/* After census_finish. False if the array has no figures by element. */
bool census_heat_map(const CensusArray *array, HeatMap *map);

/* That of most requests. Those of one lane count only if there are no others. */
Shape use_shape(const ArrayUse *use);
