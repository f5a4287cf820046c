#include "tools/gpusim/graph/dot.h"

#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/report/measures.h"

#include <string.h>

#define SPLIT_COLOUR "#08519c"
#define FAINT_COLOUR "#555555"
#define ROW "<tr><td align=\"left\">"
#define ROW_END "</td></tr>"

enum { TEXT_WIDTH = 72, LINES_SHOWN = 8, REJOINS_SHOWN = 5 };

/* One hue from light to dark, beside blue: they stay apart in every common kind of colour blindness. */
static const struct {
    f64 least_percent;
    const char *colour, *name;
} shades[] = {
    {95, "#ffffff", "95% or more"}, {75, "#feedde", "75%"},  {50, "#fdd0a2", "50%"},
    {25, "#fdae6b", "25%"},         {0, "#fd8d3c", "fewer"},
};

typedef struct {
    FILE *out;
    const KernelReport *kernel;
    SourceTexts *texts;
} Drawing;

static void write_text(FILE *out, const char *text) {
    char *valid = text_as_utf8(text), *shown = text_for_terminal(valid, strlen(valid), TEXT_WIDTH);
    for (const char *at = shown; *at; at++) {
        if (*at == '\\')
            fputs("\\\\", out);
        else if (strchr("&<>\"[]", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    fputs(shown[0] ? "" : " ", out); /* Graphviz refuses an empty element */
    free(shown);
    free(valid);
}

static void write_line(const Drawing *drawing, u32 index) {
    SourceLine at = drawing->kernel->lines.items[index].at;
    const char *text = source_text(drawing->texts, at);
    fputs(ROW "<font face=\"Courier\">", drawing->out);
    if (!text || strcmp(at.file, drawing->kernel->lines.items[0].at.file) != 0) {
        write_text(drawing->out, path_name(at.file));
        fputc(':', drawing->out);
    }
    fprintf(drawing->out, "%u  ", at.line);
    write_text(drawing->out, text ? text : "");
    fputs("</font>" ROW_END, drawing->out);
}

static void write_rejoins(const Drawing *drawing, const Indices *lines) {
    if (!lines->count)
        return;
    fprintf(drawing->out, ROW "<font color=\"" SPLIT_COLOUR "\"><i>lanes rejoin from line%s", plural(lines->count));
    for (u32 i = 0; i < MIN(lines->count, REJOINS_SHOWN); i++)
        fprintf(drawing->out, "%s %u", i ? "," : "", drawing->kernel->lines.items[lines->items[i]].at.line);
    fprintf(drawing->out, "%s</i></font>" ROW_END, lines->count > REJOINS_SHOWN ? ", ..." : "");
}

static void write_counts(const Drawing *drawing, const GraphNode *node) {
    FILE *out = drawing->out;
    if (node->splits) {
        u64 warps = drawing->kernel->lines.items[node->lines.items[0]].counters.divergent_warps;
        fprintf(out, ROW "<font color=\"" SPLIT_COLOUR "\"><b>%s of %s warp%s split", grouped(warps).text,
                grouped(drawing->kernel->warps).text, plural(drawing->kernel->warps));
        if (node->splits != warps)
            fprintf(out, ", %s time%s", grouped(node->splits).text, plural(node->splits));
        fputs("</b></font>" ROW_END, out);
    }
    if (node->measured && (node->splits || node->measured_splits))
        fprintf(out, ROW "<font color=\"" SPLIT_COLOUR "\">the real GPU split %s time%s</font>" ROW_END,
                grouped(node->measured_splits).text, plural(node->measured_splits));
    fprintf(out, ROW "<font point-size=\"10\">%s warp visit%s, %.1f%% of lanes active</font>" ROW_END,
            grouped(node->visits.warps).text, plural(node->visits.warps), percent_of_lanes(node->visits));
}

static const char *shade_of(Visits visits) {
    size_t i = 0;
    while (percent_of_lanes(visits) < shades[i].least_percent)
        i++;
    return shades[i].colour;
}

static void write_node(const Drawing *drawing, u32 number, const GraphNode *node) {
    FILE *out = drawing->out;
    fprintf(out, "  n%u [label=<", number);
    if (node->kind == GRAPH_ENTRY) {
        fputs("<b>", out);
        write_text(out, node->function);
        fputs("</b>>, shape=plaintext, style=\"\"];\n", out);
        return;
    }
    fputs("<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">", out);
    write_rejoins(drawing, &node->rejoins);
    u32 shown = node->lines.count > LINES_SHOWN ? LINES_SHOWN - 1 : node->lines.count;
    for (u32 i = 0; i < shown; i++)
        write_line(drawing, node->lines.items[i]);
    if (shown < node->lines.count)
        fprintf(out, ROW "and %u more lines" ROW_END, node->lines.count - shown);
    if (node->kind == GRAPH_END)
        fputs("<tr><td>end</td></tr>", out);
    else
        write_counts(drawing, node);
    fprintf(out, "</table>>, fillcolor=\"%s\"", node->kind == GRAPH_END ? "#eeeeee" : shade_of(node->visits));
    if (node->kind == GRAPH_TEST)
        fputs(", style=\"filled,rounded\"", out);
    if (node->splits || node->rejoins.count)
        fprintf(out, ", color=\"" SPLIT_COLOUR "\", %s", node->splits ? "penwidth=3" : "peripheries=2");
    fputs("];\n", out);
}

static void write_edges(FILE *out, const SourceGraph *graph) {
    u64 most = 1;
    FOR_EACH(edge, &graph->edges)
        most = MAX(most, edge->lanes);
    FOR_EACH(edge, &graph->edges) {
        fprintf(out, "  n%u -> n%u [dir=%s, penwidth=%.1f", MIN(edge->from, edge->to), MAX(edge->from, edge->to),
                edge->to < edge->from ? "back" : "forward", 0.8 + 3.2 * (f64)edge->lanes / (f64)most);
        if (edge->known)
            fprintf(out, ", label=\" %s \"", grouped(edge->lanes).text);
        fprintf(out, "%s];\n", edge->to == edge->from + 1 ? ", weight=20" : "");
    }
}

/* Keeps each function's nodes in one column and in order, so that the graph reads like the source. */
static void write_column(FILE *out, const SourceGraph *graph) {
    bool *linked = NEW_ARRAY(bool, graph->nodes.count);
    FOR_EACH(edge, &graph->edges)
        linked[edge->from] |= edge->to == edge->from + 1;
    for (u32 i = 0; i < graph->nodes.count; i++)
        if (!linked[i] && graph->nodes.items[i].kind != GRAPH_END)
            fprintf(out, "  n%u -> n%u [style=invis, weight=20];\n", i, i + 1);
    free(linked);
}

static void write_legend(FILE *out) {
    fputs("  label=<<table border=\"0\" cellspacing=\"3\"><tr><td height=\"14\"></td></tr><tr><td>Active lanes:</td>",
          out);
    for (size_t i = 0; i < COUNT_OF(shades); i++)
        fprintf(out, "<td border=\"1\" width=\"50\" bgcolor=\"%s\">%s</td>", shades[i].colour, shades[i].name);
    fprintf(out,
            "</tr><tr><td colspan=\"%zu\">Tests are rounded. Warps split at a thick border and rejoin at a double one."
            "<br/>Edges count threads. One visit to an unrolled loop is several iterations."
            "</td></tr></table>>;\n",
            COUNT_OF(shades) + 1);
}

void dot_write(FILE *out, const KernelReport *kernel, const SourceGraph *graph, SourceTexts *texts) {
    Drawing drawing = {out, kernel, texts};
    fputs("digraph divergence {\n"
          "  graph [fontname=\"Helvetica\", fontsize=10, ranksep=0.15, nodesep=0.35, pad=0.15, nslimit=20];\n"
          "  node [fontname=\"Helvetica\", fontsize=11, shape=box, style=filled, color=\"" FAINT_COLOUR "\", "
          "height=0.3, margin=\"0.14,0.04\"];\n"
          "  edge [fontname=\"Helvetica\", fontsize=10, color=\"" FAINT_COLOUR "\", arrowsize=0.7];\n",
          out);
    write_legend(out);
    for (u32 i = 0; i < graph->nodes.count; i++)
        write_node(&drawing, i, &graph->nodes.items[i]);
    write_column(out, graph);
    write_edges(out, graph);
    fputs("}\n", out);
}
