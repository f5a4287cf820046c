/* The observer behind `gpusim profile`. It adds the counters of PROFILE_COUNTERS to each launch's result, with every
 * cache empty at the launch's start. */
#pragma once

#include "sim/observer.h"

/* For Device.observer; the device's GPU must outlive it. */
Observer *profiler_create(const Gpu *gpu);

/* Once the device's runs are gone. Accepts NULL. */
void profiler_destroy(Observer *observer);
