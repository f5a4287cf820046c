/* A comparison with hardware, as text. */
#pragma once

#include "tools/gpusim/report/page.h"

#include <jansson.h>

/* One target's comparison. Unless `all` is asked for, launches that agree are shown only if `detailed`, and few. */
void comparison_print(Page *page, const json_t *target, bool detailed, bool all);

void comparison_print_totals(Page *page, const json_t *totals);
