/* Everything that a simulation learned, as JSON. docs/json.md lists the keys. */
#pragma once

#include "tools/gpusim/report/source_texts.h"
#include "tools/gpusim/simulation.h"

#include <stdio.h>

GsStatus json_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err);
