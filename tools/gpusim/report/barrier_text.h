#pragma once

#include "frontend/json.h"
#include "tools/gpusim/report/page.h"

/* `kernels` is the report's "barrier_audit", or NULL if no kernel had a barrier. */
void barriers_print(Page *page, json_t *kernels);
