/* The outcomes of an exploration and their witnesses, for a terminal. */
#pragma once

#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/source_texts.h"

#include <jansson.h>

void exploration_print(Page *page, const json_t *exploration, SourceTexts *texts, bool all);
