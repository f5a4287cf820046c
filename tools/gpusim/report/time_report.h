/* Where a profiled program's time goes: kernels beside transfers, as text, as JSON and as a timeline. */
#pragma once

#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/source_texts.h"
#include "tools/gpusim/simulation.h"

void time_print(Page *page, const Report *report);

/* NULL unless a program was profiled. */
json_t *time_json(const Report *report);

/* In the Trace Event format of Chrome, which Perfetto opens. */
GsStatus timeline_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err);
