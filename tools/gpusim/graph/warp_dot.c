#include "tools/gpusim/graph/warp_dot.h"

#include "frontend/json.h"
#include "frontend/text.h"
#include "tools/gpusim/graph/label.h"

#include <string.h>

#define ACTIVE_COLOUR "#2171b5"
#define IDLE_COLOUR "#fdd0a2"
#define GONE_COLOUR "#f0f0f0"
#define LINE_END "<br align=\"left\"/>"

enum { MOST_ROWS = 200, LINES_SHOWN = 6, LANES_IN_A_LABEL = 4, LANE_WIDTH = 10 };
enum { COLUMNS = WARP_SIZE + 4 }; /* the steps, the lanes, their number, the change and the code */

typedef struct {
    FILE *out;
    const json_t *instructions;
    GraphLanguage language;
    SourceTexts *texts;
    u64 skipped, fetched;
    u32 lanes; /* that hold a thread */
} Chart;

/* Instructions in a row that have the same lanes. */
typedef struct {
    size_t first, end;
    u32 active;
    u32 alive; /* the lanes that are active now or may be later */
} Stretch;

static u32 mask_at(const Chart *chart, size_t index) {
    return (u32)json_count_at(json_array_get(chart->instructions, index), "mask");
}

static SourceLine line_of(const json_t *instruction) {
    return (SourceLine){json_text_at(instruction, "file"), (u32)json_count_at(instruction, "line")};
}

static Stretch stretch_from(const Chart *chart, size_t first) {
    size_t count = json_array_size(chart->instructions);
    Stretch stretch = {first, first, mask_at(chart, first), chart->skipped + count < chart->fetched ? chart->lanes : 0};
    while (stretch.end < count && mask_at(chart, stretch.end) == stretch.active)
        stretch.end++;
    for (size_t i = first; i < count && stretch.alive != chart->lanes; i++)
        stretch.alive |= mask_at(chart, i);
    return stretch;
}

static const char *change_from(u32 before, const Stretch *stretch) {
    if (!before)
        return " ";
    if (!(before & stretch->active))
        return "switch";
    if (stretch->active & ~before)
        return "rejoin";
    return before & ~stretch->active & stretch->alive ? "split" : "exit";
}

static bool same_code(const Chart *chart, const json_t *left, const json_t *right) {
    SourceLine a = line_of(left), b = line_of(right);
    if (chart->language == GRAPH_IN_PTX)
        return left == right;
    return a.line == b.line && strcmp(a.file, b.file) == 0;
}

/* The stretch's last lines, each once. They end with the branch that made the next change. */
static void write_code(const Chart *chart, const Stretch *stretch) {
    const json_t *shown[LINES_SHOWN + 1];
    u32 count = 0;
    for (size_t i = stretch->end; i > stretch->first && count < COUNT_OF(shown); i--) {
        const json_t *instruction = json_array_get(chart->instructions, i - 1);
        bool seen = false;
        for (u32 other = 0; other < count; other++)
            seen |= same_code(chart, instruction, shown[other]);
        if (!seen)
            shown[count++] = instruction;
    }
    const char *usual_file = line_of(json_array_get(chart->instructions, 0)).file;
    while (count-- > 0) {
        if (count == LINES_SHOWN)
            fputs("...", chart->out);
        else if (chart->language == GRAPH_IN_PTX)
            label_instruction(chart->out, (u32)json_count_at(shown[count], "ptx_line"),
                              json_text_at(shown[count], "instruction"));
        else
            label_source_line(chart->out, chart->texts, line_of(shown[count]), usual_file);
        fputs(LINE_END, chart->out);
    }
}

static void write_stretch(const Chart *chart, const Stretch *stretch, u32 before) {
    FILE *out = chart->out;
    fprintf(out, "    <tr><td align=\"right\" valign=\"top\">%s", grouped(chart->skipped + stretch->first + 1).text);
    if (stretch->end > stretch->first + 1)
        fprintf(out, " to %s", grouped(chart->skipped + stretch->end).text);
    fputs(" </td>", out);
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        fprintf(out, "<td width=\"%d\" bgcolor=\"%s\"></td>", LANE_WIDTH,
                stretch->active >> lane & 1  ? ACTIVE_COLOUR
                : stretch->alive >> lane & 1 ? IDLE_COLOUR
                                             : GONE_COLOUR);
    fprintf(out,
            "<td align=\"right\" valign=\"top\">%u </td>"
            "<td valign=\"top\"><font color=\"" SPLIT_COLOUR "\"><b>%s</b></font></td>"
            "<td align=\"left\" valign=\"top\"><font face=\"Courier\">",
            (u32)bit_count(stretch->active), change_from(before, stretch));
    write_code(chart, stretch);
    fputs("</font></td></tr>\n", out);
}

static void write_heading(FILE *out, const json_t *steps) {
    const json_t *block = json_object_get(steps, "block");
    fprintf(out, "    <tr><td colspan=\"%d\" align=\"left\"><b>", COLUMNS);
    label_text(out, json_text_at(steps, "kernel"));
    fprintf(out, "</b>" LINE_END "launch %zu, block (%lld, %lld, %lld), warp %zu" LINE_END " " LINE_END "</td></tr>\n",
            (size_t)json_count_at(steps, "launch"), json_integer_value(json_array_get(block, 0)),
            json_integer_value(json_array_get(block, 1)), json_integer_value(json_array_get(block, 2)),
            (size_t)json_count_at(steps, "warp"));
    fputs("    <tr><td align=\"right\">steps </td>", out);
    for (u32 lane = 0; lane < WARP_SIZE; lane += LANES_IN_A_LABEL)
        fprintf(out, "<td colspan=\"%d\" align=\"left\">%s%u</td>", LANES_IN_A_LABEL, lane ? "" : "lane ", lane);
    fputs("<td>active</td><td width=\"46\"></td><td></td></tr>\n", out);
}

static void write_legend(const Chart *chart, u64 drawn) {
    FILE *out = chart->out;
    if (drawn < chart->fetched)
        fprintf(
            out,
            "    <tr><td></td><td colspan=\"%d\" align=\"left\">and %s more; --skip %zu goes on from here</td></tr>\n",
            COLUMNS - 1, grouped(chart->fetched - drawn).text, (size_t)drawn);
    fputs("    <tr><td height=\"10\"></td></tr><tr><td></td>"
          "<td colspan=\"8\" bgcolor=\"" ACTIVE_COLOUR "\"><font color=\"white\">active</font></td>"
          "<td colspan=\"8\" bgcolor=\"" IDLE_COLOUR "\">idle</td>"
          "<td colspan=\"16\" bgcolor=\"" GONE_COLOUR "\">ended, or no thread</td></tr>\n",
          out);
}

void warp_dot_write(FILE *out, const json_t *steps, GraphLanguage language, SourceTexts *texts) {
    Chart chart = {out,
                   json_object_get(steps, "instructions"),
                   language,
                   texts,
                   json_count_at(steps, "skipped"),
                   json_count_at(steps, "fetched"),
                   (u32)((1ULL << json_array_size(json_object_get(steps, "threads"))) - 1)};
    fputs("digraph warp {\n"
          "  graph [pad=0.15];\n"
          "  lanes [fontname=\"Helvetica\", fontsize=11, shape=plain, label=<<table border=\"0\" cellspacing=\"1\" "
          "cellpadding=\"1\">\n",
          out);
    write_heading(out, steps);
    Stretch last = {0};
    for (u32 row = 0; row < MOST_ROWS && last.end < json_array_size(chart.instructions); row++) {
        Stretch next = stretch_from(&chart, last.end);
        write_stretch(&chart, &next, last.active);
        last = next;
    }
    write_legend(&chart, chart.skipped + last.end);
    fputs("  </table>>];\n}\n", out);
}
