/* The census as an observer sees it. */
#pragma once

#include "sim/census/census.h"
#include "sim/engine/access.h"

/* For Observer.before_access. */
void census_count(Census *census, const Warp *warp, const Op *op, const Request *request);
