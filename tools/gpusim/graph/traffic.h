/* How lanes moved between a kernel's basic blocks, worked out from how often each block was visited. */
#pragma once

#include "frontend/session/report.h"

typedef enum { LOAD_LANES, LOAD_WARPS, LOAD_KINDS } LoadKind;

/* How often lanes, or warps with any of their lanes, went some way. */
typedef struct {
    u64 count;
    bool known; /* the visits need not settle every count */
} Load;

typedef struct {
    u32 from, to; /* blocks of the outline; `to` is NO_INDEX where lanes leave the function */
    Load loads[LOAD_KINDS];
} Passage;

typedef struct {
    VEC(Passage) passages; /* those that lanes took or may have taken, in the order of `from` */
    u32 *rejoins_at;       /* for each block, the first that all its ways lead to; NO_INDEX if that is the end */
} Traffic;

Traffic traffic_build(const KernelReport *kernel);
void traffic_free(Traffic *traffic);
