/* The orders in which reports list kernels and lines. The caller frees each list with VEC_FREE. */
#pragma once

#include "frontend/session/report.h"
#include "tools/gpusim/report/measures.h"

typedef VEC(const KernelReport *) KernelList;
typedef VEC(const LineReport *) LineList;

/* Those that were launched, the one with the most instructions first. */
KernelList kernels_by_work(const Report *report);

/* Those that were executed, by file and number. */
LineList lines_in_source_order(const KernelReport *kernel);

/* Those whose amount is above 0, the largest first. */
LineList lines_by_amount(const KernelReport *kernel, Measure *amount);

/* As strcmp does, by file and number. */
int compare_source_lines(SourceLine a, SourceLine b);

/* A line that wastes work in one way. */
typedef struct {
    u32 kernel; /* index into the list that was searched */
    const LineReport *line;
    const Waste *waste;
    u64 extra_passes;
} Hotspot;

typedef VEC(Hotspot) Hotspots;

/* The costliest first. */
Hotspots find_hotspots(const KernelList *kernels);
