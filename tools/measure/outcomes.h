/* How often a launch leaves each set of values in the watched memory, on an idle GPU and on a busy one. */
#pragma once

#include "frontend/trace/watch.h"
#include "tools/measure/mirror.h"
#include "tools/measure/traffic.h"

enum { MAX_WATCHED_BYTES = 1024 };

/* Launches `runs` times in each state, each from the staged memory. *out is a trace's "outcomes". */
GsStatus outcomes_measure(const Mirror *mirror, Traffic *traffic, const Watch *watches, u32 watch_count, u64 runs,
                          json_t **out, GsError *err);
