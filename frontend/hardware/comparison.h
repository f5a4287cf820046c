/* One simulated launch beside what the hardware measured of it. Both sides and the result are JSON, so that every
 * counter in a report takes part. docs/hardware.md lists the result's keys. */
#pragma once

#include "sim/base/error.h"

#include <jansson.h>

/* Refuses a launch's "hardware" unless it has the documented form. */
GsStatus hardware_check(const json_t *hardware, GsError *err);

/* `simulated` is a launch of a JSON report. */
json_t *comparison_of_launch(const json_t *simulated, const json_t *hardware);

/* Adds a launch's comparison to totals by counter, which start as an empty object. */
void comparison_tally(json_t *totals, const json_t *comparison);

static inline bool comparison_agrees(const json_t *any_part) {
    return !json_is_false(json_object_get(any_part, "agrees"));
}
