/* Drawing a kernel's divergence graph. Graphviz is loaded only here, and not at all for the format "dot". */
#pragma once

#include "frontend/session/report.h"
#include "tools/gpusim/report/source_texts.h"

#include <stdio.h>

/* The format that a file's name asks for: "svg", "png", "pdf" or "dot". */
GsStatus graph_format_of(const char *path, const char **format, GsError *err);

/* `out` must be a file. Laying out takes long for many nodes, so a graph with more than `most_nodes` is refused. */
GsStatus graph_write(FILE *out, const char *format, const KernelReport *kernel, SourceTexts *texts, u32 most_nodes,
                     GsError *err);
