/* Which of the hardware's metrics each of gpusim's counters answers to, and how closely. */
#pragma once

#include "sim/base/types.h"

#include <jansson.h>

enum { MAX_SUMMED_METRICS = 3 };

typedef struct {
    const char *counter;                         /* its key in a report */
    const char *metrics[MAX_SUMMED_METRICS + 1]; /* CUPTI's, whose sum it is */
    const char *derived;                         /* one that only Nsight Compute computes, and is preferred; or NULL */
    f64 tolerance;                               /* a share of the hardware's figure */
    f64 slack;                                   /* and beyond that, for what any launch costs */
} Metric;

/* Ends with a NULL counter. */
extern const Metric METRICS[];

/* Over the repeats of a measurement. */
typedef struct {
    f64 lowest, median, highest;
} Spread;

/* `counters` maps each metric's name to a list of its values. False if it lacks this one. */
bool metric_spread(const Metric *metric, const json_t *counters, Spread *out);

/* Whether a simulated figure lies within the tolerance of some repeat. */
bool metric_agrees(const Metric *metric, f64 simulated, Spread hardware);
