/* The observer behind `gpusim profile`. It adds the counters of PROFILE_COUNTERS to each launch's result, with every
 * cache empty at the launch's start. */
#pragma once

#include "sim/census/count.h"
#include "sim/observer.h"

/* For Device.observer; the device's GPU must outlive it. */
Observer *profiler_create(const Gpu *gpu);

/* Shows a census the accesses of a profiled run that has yet to advance. */
void profiler_feed(Run *run, Census *census);

/* Once the device's runs are gone. Accepts NULL. */
void profiler_destroy(Observer *observer);

/* That an SM serves in a cycle. */
u64 single_precision_lanes(const Gpu *gpu);
