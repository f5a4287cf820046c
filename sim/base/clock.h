#pragma once

#include "sim/base/types.h"

#include <time.h>

/* Seconds on a clock that never goes back. */
static inline f64 clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (f64)now.tv_sec + (f64)now.tv_nsec * 1e-9;
}
