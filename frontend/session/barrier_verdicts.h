#pragma once

#include "frontend/json.h"
#include "sim/check/barriers.h"

/* A kernel's member of the report's "barriers". */
json_t *barrier_verdicts(const Audit *audit);
