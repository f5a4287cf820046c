/* How lanes moved between a kernel's basic blocks, worked out from how often each block was visited. */
#pragma once

#include "frontend/session/report.h"

typedef struct {
    u32 from, to; /* blocks of the outline; `to` is NO_INDEX where lanes leave the function */
    u64 lanes;
    bool known; /* the visits need not settle every count */
} Passage;

typedef struct {
    VEC(Passage) passages; /* those that lanes took or may have taken, in the order of `from` */
    u32 *rejoins_at;       /* for each block, the first that all its ways lead to; NO_INDEX if that is the end */
} Traffic;

Traffic traffic_build(const KernelReport *kernel);
void traffic_free(Traffic *traffic);
