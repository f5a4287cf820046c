/* Drawing a kernel's divergence graph, or one warp's run. Graphviz is loaded only here, and not for "dot". */
#pragma once

#include "tools/gpusim/graph/source_graph.h"
#include "tools/gpusim/report/source_texts.h"

#include <stdio.h>

/* The format that a file's name asks for: "svg", "png", "pdf" or "dot". */
GsStatus graph_format_of(const char *path, const char **format, GsError *err);

typedef struct {
    FILE *file; /* a real one, not memory */
    const char *format;
    GraphLanguage language;
    SourceTexts *texts;
} GraphOutput;

/* Laying out takes long for many nodes, so a graph with more than `most_nodes` is refused. */
GsStatus graph_write(GraphOutput output, const KernelReport *kernel, u32 most_nodes, GsError *err);

/* `steps` is that member of the JSON report. */
GsStatus graph_write_warp(GraphOutput output, const json_t *steps, GsError *err);
