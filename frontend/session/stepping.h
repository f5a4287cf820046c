/* Says what one warp did, instruction by instruction. */
#pragma once

#include "frontend/session/subject.h"
#include "sim/steps/warp_log.h"

/* Fails unless the launch has that warp. */
GsStatus stepping_fits(const Launch *launch, WarpChoice choice, GsError *err);

/* The "steps" of docs/steps.md, once the launch has ended. */
json_t *stepping_json(const Subject *subject, WarpChoice choice, WarpLog *log);
