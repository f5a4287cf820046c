/* The orders in which reports list kernels and lines. The caller frees each list with VEC_FREE. */
#pragma once

#include "frontend/session/report.h"

typedef VEC(const KernelReport *) KernelList;
typedef VEC(const LineReport *) LineList;

/* Those that were launched, the one with the most instructions first. */
KernelList kernels_by_work(const Report *report);

/* Those that were executed, by file and number. */
LineList lines_in_source_order(const KernelReport *kernel);

/* Those whose cost is above 0, the costliest first. */
typedef u64 LineCost(const Counters *counters);
LineList lines_by_cost(const KernelReport *kernel, LineCost *cost);
