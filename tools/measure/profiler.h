/* The hardware's counters for a launch, through CUPTI's range profiler. */
#pragma once

#include "tools/measure/mirror.h"
#include "tools/measure/traffic.h"

typedef struct Profiler Profiler;

/* For the current context, and the rest of the process. */
GsStatus profiler_create(Profiler **out, GsError *err);

/* Adds each metric that the GPU has to `counters`, with a value for each repeat. Every pass starts from the staged
 * memory and empty caches. */
GsStatus profiler_measure(Profiler *profiler, const Mirror *mirror, const Traffic *traffic, json_t *counters,
                          GsError *err);
