/* Findings as SARIF 2.1.0, which code review tools show beside the source. */
#pragma once

#include "tools/gpusim/report/source_texts.h"
#include "tools/gpusim/simulation.h"

GsStatus sarif_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err);
