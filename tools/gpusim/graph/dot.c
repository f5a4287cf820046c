#include "tools/gpusim/graph/dot.h"

#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/graph/label.h"
#include "tools/gpusim/report/measures.h"

#define ROW "<tr><td align=\"left\">"
#define ROW_END "</td></tr>"

enum { LINES_SHOWN = 8, INSTRUCTIONS_SHOWN = 100, REJOINS_SHOWN = 5 };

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

static void write_line(const Drawing *drawing, u32 index, const char *colour) {
    const LineReport *lines = drawing->kernel->lines.items;
    fprintf(drawing->out, ROW "<font face=\"Courier\" color=\"%s\">", colour);
    label_source_line(drawing->out, drawing->texts, lines[index].at, lines[0].at.file);
    fputs("</font>" ROW_END, drawing->out);
}

static void write_test(const Drawing *drawing, u32 index) {
    const LineReport *lines = drawing->kernel->lines.items;
    fputs(ROW "<font face=\"Courier\" color=\"black\">", drawing->out);
    label_source_test(drawing->out, drawing->texts, lines[index].at, lines[0].at.file);
    fputs("</font>" ROW_END, drawing->out);
}

static void write_lines(const Drawing *drawing, const Indices *lines) {
    u32 shown = lines->count > LINES_SHOWN ? LINES_SHOWN - 1 : lines->count;
    for (u32 i = 0; i < shown; i++)
        write_line(drawing, lines->items[i], "black");
    if (shown < lines->count)
        fprintf(drawing->out, ROW "and %u more lines" ROW_END, lines->count - shown);
}

/* Each under its source line, if it has one besides itself. */
static void write_instructions(const Drawing *drawing, const OutlineInstruction *first, u32 count) {
    for (const OutlineInstruction *next = first; next < first + count; next++) {
        bool from_source = !path_has_suffix(drawing->kernel->lines.items[next->line].at.file, ".ptx");
        if (from_source && (next == first || next->line != next[-1].line))
            write_line(drawing, next->line, FAINT_COLOUR);
        fputs(ROW "<font face=\"Courier\"><b>  ", drawing->out);
        label_instruction(drawing->out, next->ptx_line, next->text);
        fputs("</b></font>" ROW_END, drawing->out);
    }
}

static void write_block(const Drawing *drawing, const OutlineBlock *block) {
    u32 count = block->instructions.count, half = INSTRUCTIONS_SHOWN / 2;
    write_instructions(drawing, block->instructions.items, count > INSTRUCTIONS_SHOWN ? half : count);
    if (count <= INSTRUCTIONS_SHOWN)
        return;
    fprintf(drawing->out, ROW "%s more instruction%s" ROW_END, grouped(count - INSTRUCTIONS_SHOWN).text,
            plural(count - INSTRUCTIONS_SHOWN));
    write_instructions(drawing, block->instructions.items + count - half, half);
}

static void write_rejoins(const Drawing *drawing, const Indices *lines) {
    if (!lines->count)
        return;
    fprintf(drawing->out, ROW "<font color=\"" SPLIT_COLOUR "\"><i>lanes rejoin from line%s", plural(lines->count));
    for (u32 i = 0; i < MIN(lines->count, REJOINS_SHOWN); i++)
        fprintf(drawing->out, "%s %u", i ? "," : "", lines->items[i]);
    fprintf(drawing->out, "%s</i></font>" ROW_END, lines->count > REJOINS_SHOWN ? ", ..." : "");
}

static void write_counts(const Drawing *drawing, const GraphNode *node) {
    FILE *out = drawing->out;
    if (node->splits) {
        u64 warps = node->block ? kernel_branch(drawing->kernel, node->block)->warps
                                : drawing->kernel->lines.items[node->lines.items[0]].counters.divergent_warps;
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
        label_text(out, node->function);
        fputs("</b>>, shape=plaintext, style=\"\"];\n", out);
        return;
    }
    fputs("<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">", out);
    write_rejoins(drawing, &node->rejoins);
    if (node->block)
        write_block(drawing, node->block);
    else if (node->kind == GRAPH_TEST)
        write_test(drawing, node->lines.items[0]);
    else
        write_lines(drawing, &node->lines);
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

static void write_loads(FILE *out, const Load *loads) {
    static const char *const units[] = {[LOAD_LANES] = "lane", [LOAD_WARPS] = "warp"};
    fputs(", label=\"", out);
    for (u32 kind = LOAD_KINDS; kind-- > 0;)
        if (loads[kind].known)
            fprintf(out, " %s %s%s \\l", grouped(loads[kind].count).text, units[kind], plural(loads[kind].count));
    fputc('"', out);
}

static void write_edges(FILE *out, const SourceGraph *graph) {
    u64 most = 1;
    FOR_EACH(edge, &graph->edges)
        most = MAX(most, edge->loads[LOAD_LANES].count);
    FOR_EACH(edge, &graph->edges) {
        fprintf(out, "  n%u -> n%u [dir=%s, penwidth=%.1f", MIN(edge->from, edge->to), MAX(edge->from, edge->to),
                edge->to < edge->from ? "back" : "forward", 0.8 + 3.2 * (f64)edge->loads[LOAD_LANES].count / (f64)most);
        if (edge->loads[LOAD_LANES].known || edge->loads[LOAD_WARPS].known)
            write_loads(out, edge->loads);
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
            "<br/>Edges count each passage of a warp or lane. One visit to an unrolled loop is several iterations."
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
