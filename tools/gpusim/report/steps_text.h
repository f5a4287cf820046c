/* One warp's instructions, with their lanes and values, for a terminal. */
#pragma once

#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/source_texts.h"

#include <jansson.h>

/* `all` spells out the values that follow a rule too. */
void steps_print(Page *page, const json_t *steps, SourceTexts *texts, bool all);
