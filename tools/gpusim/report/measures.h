/* Figures that reports derive from counters, and the kinds of waste that they look for. */
#pragma once

#include "sim/counters.h"

typedef u64 Measure(const Counters *counters);

/* Global ones sum loads, stores and atomics. */
Measure measure_instructions, measure_split_warps, measure_global_accesses, measure_requests, measure_sectors,
    measure_bursts, measure_shared_accesses, measure_bank_conflicts, measure_collisions;

/* Of a profile. DRAM's sum reads and writes. */
Measure measure_l2_reads, measure_l2_writes, measure_dram_sectors, measure_stalls;

/* Rounded down to a tenth, so that 100% means every lane. */
f64 percent_of_lanes(Visits visits);
f64 percent_of_lanes_in(const Counters *counters);

typedef struct {
    const char *name;
    Measure *amount;
    const char *one, *many; /* what follows the amount */
    Measure *extra_passes;  /* what it costs, in steps of a warp that better code would save */
    Measure *possible;      /* if this is above 0, the absence of the waste is news; may be NULL */
    u32 lines_in_summary;
    const char *hint;
} Waste;

enum { WASTE_KINDS = 4 };
extern const Waste wastes[WASTE_KINDS];
