/* The text summary: what went wrong, the result check, then the busiest kernels, on one screen. */
#pragma once

#include "tools/gpusim/report/source_texts.h"
#include "tools/gpusim/simulation.h"

#include <stdio.h>

void summary_print(FILE *out, const Simulation *simulation, SourceTexts *texts);
