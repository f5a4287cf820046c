/* The outcomes of an exploration and their witnesses, for a terminal. */
#pragma once

#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/source_texts.h"

#include <jansson.h>

void exploration_print(Page *page, const json_t *exploration, SourceTexts *texts, bool all);

/* Replaces each outcome's values by a "text" as above, and the loaded values by theirs. Returns how many watched
 * elements the texts leave out for being the same in all. */
u64 exploration_spell_values(json_t *exploration);
