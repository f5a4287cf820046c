#include "tools/gpusim/report/html_report.h"

#include "frontend/embedded.h"
#include "frontend/file.h"
#include "frontend/hardware/comparison.h"
#include "frontend/path.h"
#include "sim/engine/pattern.h"
#include "tools/gpusim/graph/graph.h"
#include "tools/gpusim/report/exploration_text.h"
#include "tools/gpusim/report/json_report.h"
#include "tools/gpusim/report/profile_text.h"

#include <string.h>

extern const EmbeddedFile html_files[];

enum { KERNELS_SHOWN = 50, GRAPHS_SHOWN = 16, MOST_GRAPH_NODES = 200, LARGEST_GRAPH = 4 << 20, CONTEXT_LINES = 3 };
enum { OUTCOMES_SHOWN = 100, STEPS_SHOWN = 100, REQUESTS_SHOWN = 48, LAUNCHES_SHOWN = 50, HEAT_MAPS_SHOWN = 48 };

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

/* Shortens the list at `key`, and says by how much in KEY_left_out. */
static json_t *keep_first(json_t *object, const char *key, size_t most) {
    json_t *list = json_object_get(object, key);
    size_t count = json_array_size(list);
    while (json_array_size(list) > most)
        json_array_remove(list, json_array_size(list) - 1);
    char name[32];
    snprintf(name, sizeof name, "%s_left_out", key);
    json_object_set_new(object, name, json_integer((json_int_t)(count - json_array_size(list))));
    return list;
}

static json_t *grid_map_data(const SplitMap *splits) {
    GridMap map = grid_map_of(splits->grid);
    return json_pack("{s:I, s:o, s:o, s:o, s:I, s:o}", "launch", (json_int_t)splits->launch, "grid",
                     json_dim3(splits->grid), "cells", json_dim3(map.cells), "span", json_dim3(map.span),
                     "warps_per_block", (json_int_t)splits->warps_per_block, "split_warps",
                     json_counts(splits->cells.items, splits->cells.count));
}

/* Returns how many it added. */
static size_t add_heat_maps(json_t *object, const KernelReport *kernel, size_t most) {
    json_object_set_new(object, "heat_maps", kernel->heat_maps ? json_copy(kernel->heat_maps) : json_array());
    return json_array_size(keep_first(object, "heat_maps", most));
}

static void add_places(json_t *sources, const json_t *places, SourceTexts *texts) {
    const json_t *place;
    size_t i;
    json_array_foreach(places, i, place)
        add_context(sources, (SourceLine){json_text_at(place, "file"), (u32)json_count_at(place, "line")}, texts);
}

/* Values become text here, because JavaScript would round those of 64 bits. */
static json_t *exploration_data(const json_t *exploration, json_t *sources, SourceTexts *texts) {
    static const char *const lists[] = {"outcomes", "failures"};
    json_t *data = json_deep_copy(exploration);
    json_object_set_new(data, "constant", json_integer((json_int_t)exploration_spell_values(data)));
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        const json_t *witnesses = keep_first(data, lists[list], OUTCOMES_SHOWN);
        for (size_t i = 0; i < json_array_size(witnesses); i++)
            add_places(sources, keep_first(json_array_get(witnesses, i), "steps", STEPS_SHOWN), texts);
    }
    return data;
}

/* Unrolled copies and later iterations access memory in the same shape, at other addresses. */
static bool look_alike(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"file", "line", "space", "bytes"};
    const char *instruction = json_text_at(a, "instruction");
    bool alike = strncmp(instruction, json_text_at(b, "instruction"), strcspn(instruction, " ")) == 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        alike &= json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i]));
    u64 shift = 0;
    for (u32 lane = 0, compared = 0; alike && lane < WARP_SIZE; lane++) {
        const json_t *first = json_array_get(json_object_get(a, "addresses"), lane);
        const json_t *second = json_array_get(json_object_get(b, "addresses"), lane);
        if (json_is_null(first) && json_is_null(second))
            continue;
        u64 distance = (u64)json_integer_value(first) - (u64)json_integer_value(second);
        shift = compared++ ? shift : distance;
        alike = json_is_null(first) == json_is_null(second) && distance == shift;
    }
    return alike && (shift % SECTOR_BYTES == 0 || strcmp(json_text_at(a, "space"), "shared") == 0);
}

static bool is_new_request(const json_t *requests, const json_t *step) {
    const char *space = json_text_at(step, "space");
    bool is_new = strcmp(space, "global") == 0 || strcmp(space, "shared") == 0;
    for (size_t i = 0; is_new && i < json_array_size(requests); i++) {
        const json_t *earlier = json_array_get(requests, i);
        is_new = json_count_at(earlier, "ptx_line") != json_count_at(step, "ptx_line") && !look_alike(earlier, step);
    }
    return is_new;
}

/* Of a warp's instructions, keeps the requests to global and shared memory that show something new. */
static json_t *steps_data(json_t *steps, json_t *sources, SourceTexts *texts) {
    json_t *data = json_copy(steps), *requests = json_array(), *step;
    size_t i;
    json_array_foreach(json_object_get(steps, "instructions"), i, step)
        if (json_array_size(requests) < REQUESTS_SHOWN && is_new_request(requests, step))
            json_array_append(requests, step);
    add_places(sources, requests, texts);
    json_object_set_new(data, "logged",
                        json_integer((json_int_t)json_array_size(json_object_get(steps, "instructions"))));
    json_object_del(data, "instructions");
    json_object_set_new(data, "requests", requests);
    return data;
}

static json_t *page_data(const Simulation *simulation, SourceTexts *texts) {
    KernelList kernels = kernels_by_work(&simulation->report);
    u32 left_out = kernels.count - MIN(kernels.count, KERNELS_SHOWN);
    kernels.count -= left_out;
    json_t *root = json_report_overview(simulation, &kernels, texts), *sources = json_object();
    size_t heat_maps = 0;
    for (u32 i = 0; i < kernels.count; i++) {
        FOR_EACH(line, &kernels.items[i]->lines)
            if (line->counters.warp_instructions)
                add_context(sources, line->at, texts);
        json_t *kernel = json_array_get(json_object_get(root, "kernels"), i);
        if (counters_are_profiled(&kernels.items[i]->total))
            json_object_set_new(kernel, "profile", profile_for_page(kernels.items[i], &simulation->report.device.gpu));
        heat_maps += add_heat_maps(kernel, kernels.items[i], HEAT_MAPS_SHOWN - heat_maps);
        if (i < GRAPHS_SHOWN && kernels.items[i]->split_map.launch)
            json_object_set_new(kernel, "grid_map", grid_map_data(&kernels.items[i]->split_map));
        if (i < GRAPHS_SHOWN)
            add_graph(kernel, kernels.items[i], simulation->scratch, texts);
    }
    json_t *exploration = json_object_get(root, "exploration"), *steps = json_object_get(root, "steps");
    if (exploration)
        json_object_set_new(root, "exploration", exploration_data(exploration, sources, texts));
    if (steps)
        json_object_set_new(root, "steps", steps_data(steps, sources, texts));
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
static void write_page(FILE *out, const json_t *data) {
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
}

GsStatus html_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts,
                           GsError *err __attribute__((unused))) {
    json_t *data = page_data(simulation, texts);
    write_page(out, data);
    json_decref(data);
    return GS_OK;
}

static void spell_seen_outcomes(const json_t *launch) {
    json_t *row;
    size_t i;
    json_array_foreach(json_object_get(json_object_get(launch, "outcomes"), "seen"), i, row) {
        char *text = json_dumps(json_object_get(row, "values"), JSON_EMBED);
        json_object_set_new(row, "text", json_text(text));
        json_object_del(row, "values");
        free(text);
    }
}

/* The launches that differ come first, so that they are the last to be left out. */
static void choose_launches(json_t *target) {
    json_t *differing = json_array(), *agreeing = json_array(), *launch;
    size_t i;
    json_array_foreach(json_object_get(target, "launches"), i, launch) {
        spell_seen_outcomes(launch);
        json_array_append(comparison_agrees(launch) ? agreeing : differing, launch);
    }
    json_array_extend(differing, agreeing);
    json_decref(agreeing);
    json_object_set_new(target, "launches", differing);
    keep_first(target, "launches", LAUNCHES_SHOWN);
}

void html_comparison_write(FILE *out, const json_t *comparison) {
    json_t *data = json_deep_copy(comparison), *target;
    size_t i;
    json_array_foreach(json_object_get(data, "targets"), i, target)
        choose_launches(target);
    write_page(out, data);
    json_decref(data);
}
