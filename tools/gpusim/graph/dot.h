/* A kernel's divergence graph in Graphviz's DOT language. */
#pragma once

#include "tools/gpusim/graph/source_graph.h"
#include "tools/gpusim/report/source_texts.h"

#include <stdio.h>

void dot_write(FILE *out, const KernelReport *kernel, const SourceGraph *graph, SourceTexts *texts);
