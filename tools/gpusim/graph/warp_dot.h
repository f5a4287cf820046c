/* One warp's run in Graphviz's DOT language: its lanes across, and time down. */
#pragma once

#include "tools/gpusim/graph/source_graph.h"
#include "tools/gpusim/report/source_texts.h"

#include <jansson.h>
#include <stdio.h>

/* `steps` is that member of the JSON report. */
void warp_dot_write(FILE *out, const json_t *steps, GraphLanguage language, SourceTexts *texts);
