/* Learns which memory the threads of a launch race on. Only accesses to it need to be tried in several orders.
 *
 * Two accesses race unless both read, both are reductions that commute, or program order, __syncthreads or a whole
 * warp's __syncwarp lies between them. That finds too many, which costs time but no outcome. */
#pragma once

#include "sim/base/table.h"
#include "sim/explore/machine.h"

typedef struct {
    Table page_numbers;
    VEC(struct Cell *) pages;
    u32 time, execution_start;
    u32 threads_per_block;
    u32 *block_synced, *warp_synced; /* when; by the number of the first thread */
    bool reductions_commute, scopes_matter;
    bool grew; /* since the execution started */
    SearchEnd trouble;
} Races;

Races races_create(const Machine *machine, MemoryModel model);
void races_free(Races *races);
void races_start_execution(Races *races);

/* Whether that element of the thread's access is known to race. */
bool races_include(Races *races, const Thread *thread, u32 element);

/* For an element that is not. */
void races_note_access(Races *races, const Thread *thread, u32 element);

void races_note_barrier(Races *races, const Thread *first_of_block);
void races_note_warp_sync(Races *races, const Thread *first_of_warp);
