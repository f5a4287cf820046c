/* One self-contained page: the JSON report with source text and graphs, and the files of html/, which show it. */
#pragma once

#include "tools/gpusim/report/source_texts.h"
#include "tools/gpusim/simulation.h"

#include <jansson.h>
#include <stdio.h>

GsStatus html_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err);

/* From the JSON of `gpusim compare`. */
void html_comparison_write(FILE *out, const json_t *comparison);
