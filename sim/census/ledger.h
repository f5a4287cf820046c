/* How often each element of one array is read and written, and who stored to it. */
#pragma once

#include "sim/census/census.h"
#include "sim/engine/pattern.h"

typedef struct Ledger Ledger;

/* The lanes of a request that fall in one array. */
typedef struct {
    const Pattern *pattern;
    u32 lanes;
    u64 base; /* added to a lane's offset, it gives its byte in the array */
    UseKind kind;
    u32 line;
    u32 first_thread; /* lane 0's number */
} Visit;

/* The bytes of an array between which each lane of a warp has read, or written. A thread that always goes outside
 * them visits no element twice, which takes far less to know than who has been where. */
typedef struct {
    u32 low[WARP_SIZE], high[WARP_SIZE];
} Reach;

void reach_clear(Reach *reach);

/* Its memory costs the host nothing until it is touched. NULL if there is none to be had. */
Ledger *ledger_create(u64 elements, u32 element_bytes);
void ledger_destroy(Ledger *ledger); /* accepts NULL */

/* Whether it still needs a Reach for such accesses. */
bool ledger_follows_threads(const Ledger *ledger, UseKind kind);

/* Each access must cover whole elements. With no `reach`, threads are no longer told apart. */
void ledger_enter(Ledger *ledger, const Visit *visit, Reach *reach);

ElementFigures ledger_figures(const Ledger *ledger);
void ledger_heat_map(const Ledger *ledger, HeatMap *map);
