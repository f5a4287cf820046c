/* Everything that a simulation learned, as JSON. docs/json.md lists the keys. */
#pragma once

#include "frontend/json.h"
#include "tools/gpusim/report/kernel_order.h"
#include "tools/gpusim/report/source_texts.h"
#include "tools/gpusim/simulation.h"

#include <jansson.h>

/* All but the single launches, and of the kernels only those given. */
json_t *json_report_overview(const Simulation *simulation, const KernelList *kernels, SourceTexts *texts);

GsStatus json_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err);

/* One item of its "launches". */
json_t *json_report_launch(const Gpu *gpu, const KernelReport *kernel, const LaunchRecord *launch);
