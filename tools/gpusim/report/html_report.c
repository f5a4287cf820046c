#include "tools/gpusim/report/html_report.h"

#include "frontend/embedded.h"
#include "frontend/file.h"
#include "frontend/path.h"
#include "tools/gpusim/graph/graph.h"
#include "tools/gpusim/report/json_report.h"

#include <string.h>

extern const EmbeddedFile html_files[];

enum { KERNELS_SHOWN = 50, GRAPHS_SHOWN = 16, MOST_GRAPH_NODES = 200, LARGEST_GRAPH = 4 << 20, CONTEXT_LINES = 3 };

/* Adds the lines around one that ran to {file: {number: text}}. */
static void add_context(json_t *sources, SourceLine around, SourceTexts *texts) {
    json_t *name = json_text(around.file), *file = json_object_get(sources, json_string_value(name));
    if (!file)
        json_object_set_new(sources, json_string_value(name), file = json_object());
    json_decref(name);
    u32 first = MAX(around.line, CONTEXT_LINES + 1) - CONTEXT_LINES;
    for (u32 i = 0; i <= 2 * CONTEXT_LINES; i++) {
        const char *text = source_text_indented(texts, (SourceLine){around.file, first + i});
        char number[16];
        snprintf(number, sizeof number, "%u", first + i);
        if (text)
            json_object_set_new(file, number, json_text(text));
    }
}

static GsStatus draw(const KernelReport *kernel, const char *path, SourceTexts *texts, FileBytes *svg, GsError *err) {
    FILE *file = fopen(path, "we");
    if (!file)
        return file_fail(err, "write", path);
    GsStatus status = graph_write((GraphOutput){file, "svg", GRAPH_IN_SOURCE, texts}, kernel, MOST_GRAPH_NODES, err);
    fclose(file);
    return status == GS_OK ? file_read(path, LARGEST_GRAPH, svg, err) : status;
}

/* The page is worth having without a graph, so a failure is shown in its place. */
static void add_graph(json_t *object, const KernelReport *kernel, const char *scratch, SourceTexts *texts) {
    char *path = path_join(scratch, "graph.svg");
    FileBytes svg = {0};
    GsError err;
    if (draw(kernel, path, texts, &svg, &err) == GS_OK)
        json_object_set_new(object, "graph", json_text(svg.data));
    else
        json_object_set_new(object, "graph_failure", json_text(err.message));
    free(svg.data);
    free(path);
}

static json_t *page_data(const Simulation *simulation, SourceTexts *texts) {
    KernelList kernels = kernels_by_work(&simulation->report);
    u32 left_out = kernels.count - MIN(kernels.count, KERNELS_SHOWN);
    kernels.count -= left_out;
    json_t *root = json_report_overview(simulation, &kernels, texts), *sources = json_object();
    for (u32 i = 0; i < kernels.count; i++) {
        FOR_EACH(line, &kernels.items[i]->lines)
            if (line->counters.warp_instructions)
                add_context(sources, line->at, texts);
        if (i < GRAPHS_SHOWN)
            add_graph(json_array_get(json_object_get(root, "kernels"), i), kernels.items[i], simulation->scratch,
                      texts);
    }
    json_object_set_new(root, "sources", sources);
    json_object_set_new(root, "kernels_left_out", json_integer(left_out));
    VEC_FREE(&kernels);
    return root;
}

/* Without a '<', nothing in the data can end its script element. */
static void write_data(FILE *out, const json_t *data) {
    char *text = json_dumps(data, JSON_COMPACT), *rest = text;
    for (char *part; (part = strsep(&rest, "<"));)
        fprintf(out, "%s%s", part, rest ? "\\u003c" : "");
    free(text);
}

static const char *html_file(const char *name, size_t length) {
    for (const EmbeddedFile *file = html_files; file->name; file++)
        if (strlen(file->name) == length && memcmp(file->name, name, length) == 0)
            return file->text;
    return NULL;
}

/* In the template, {{NAME}} stands for that file, and {{data}} for the report. */
GsStatus html_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts,
                           GsError *err __attribute__((unused))) {
    json_t *data = page_data(simulation, texts);
    const char *rest = html_file("report.html", strlen("report.html"));
    for (const char *gap; (gap = strstr(rest, "{{"));) {
        const char *name = gap + strlen("{{");
        size_t length = strcspn(name, "}");
        const char *file = html_file(name, length);
        fwrite(rest, 1, (size_t)(gap - rest), out);
        if (file)
            fputs(file, out);
        else
            write_data(out, data);
        rest = name + length + strlen("}}");
    }
    fputs(rest, out);
    json_decref(data);
    return GS_OK;
}
