/* What a launch did to each array, as text. */
#pragma once

#include "frontend/session/report.h"
#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/source_texts.h"

/* Without `all`, the arrays stop where the page would pass `last_row`. Watched elements are always shown. */
void arrays_print(Page *page, const KernelReport *kernel, u32 last_row, bool all, SourceTexts *texts);
