#include "tools/gpusim/report/array_text.h"

#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/report/kernel_text.h"

#include <inttypes.h>

enum { NAME_WIDTH = 15, PHRASE_WIDTH = 48, LINES_SHOWN = 3, RANGES_SHOWN = 2 };

static const struct {
    const char *key, *one;
} kinds[] = {{"loads", "load"}, {"stores", "store"}, {"atomics", "atomic"}};

static u64 count_in(const json_t *list, size_t index) {
    return (u64)json_integer_value(json_array_get(list, index));
}

/* Starts a row with a name from the user's source. */
static void print_label(Page *page, const char *name) {
    page_print(page, "  ");
    page_print_cut(page, STYLE_PLAIN, name, strlen(name), NAME_WIDTH);
    page_print(page, "%*s", NAME_WIDTH + 3 - (int)page->column, "");
}

/* "8 loads, 4 stores (1 per block on average)". With `blocks` below 2, there is no share. */
static void print_accesses(Page *page, const json_t *counts, u64 blocks) {
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        u64 count = json_count_at(counts, kinds[i].key);
        if (!count)
            continue;
        page_print(page, "%s%s %s%s", separator, grouped(count).text, kinds[i].one, plural(count));
        if (blocks > 1 && count % blocks == 0)
            page_print(page, " (%s per block on average)", grouped(count / blocks).text);
        separator = ", ";
    }
    page_print(page, "%s", *separator ? "" : "no accesses");
}

static void print_phrase(Page *page, const char *before, const char *text, bool all) {
    page_print(page, "%s", *text ? before : "");
    page_print_cut(page, STYLE_PLAIN, text, strlen(text), all ? PAGE_WIDTH : PHRASE_WIDTH);
}

static void print_pattern(Page *page, const json_t *line, bool all) {
    page_print(page, "line %" PRIu64 " %s", json_count_at(line, "line"), json_text_at(line, "kind"));
    print_phrase(page, " ", json_text_at(line, "text"), all);
    page_print(page, ": %s", json_text_at(line, "pattern"));
    if (json_object_get(line, "stride"))
        page_print(page, " by %" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(line, "stride")));
    if (json_object_get(line, "efficiency"))
        page_print(page, ", %.1f%% efficient", 100 * json_number_value(json_object_get(line, "efficiency")));
}

static void print_patterns(Page *page, const json_t *lines, bool all) {
    size_t count = json_array_size(lines), shown = all ? count : MIN(count, LINES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        Page trial = {.column = page->column + 2};
        print_pattern(&trial, json_array_get(lines, i), all);
        if (i && !trial.rows)
            page_print(page, "; ");
        else
            page_print(page, "\n" LABEL, "");
        print_pattern(page, json_array_get(lines, i), all);
    }
    if (shown < count)
        page_print(page, " (+%zu)", count - shown);
    page_print(page, "\n");
}

/* "; each read by 32 threads" or "; 10 written 2 to 5 times each" */
static void print_spread(Page *page, const json_t *array, const char *key, const char *verb) {
    const json_t *spread = json_object_get(array, key);
    if (!spread)
        return;
    u64 elements = json_count_at(spread, "elements"), least = json_count_at(spread, "least");
    u64 most = json_count_at(spread, "most");
    bool every = elements == json_count_at(array, "elements");
    bool by_threads = most > 1 && json_is_true(json_object_get(spread, "distinct_threads"));
    page_print(page, ", %s %s %s", every ? "each" : grouped(elements).text, verb, by_threads ? "by " : "");
    if (least < most)
        page_print(page, "%s to ", grouped(least).text);
    if (most == 1)
        page_print(page, "once");
    else
        page_print(page, "%s %s", grouped(most).text, by_threads ? "threads" : "times");
}

static void print_element_set(Page *page, const json_t *array, const char *key, const char *what, bool all) {
    const json_t *set = json_object_get(array, key), *ranges = json_object_get(set, "ranges");
    if (!set)
        return;
    size_t shown = MIN(json_array_size(ranges), all ? SIZE_MAX : RANGES_SHOWN);
    page_print(page, LABEL "%s %s:", "", grouped(json_count_at(set, "elements")).text, what);
    for (size_t i = 0; i < shown; i++) {
        u64 from = count_in(json_array_get(ranges, i), 0), to = count_in(json_array_get(ranges, i), 1);
        page_print(page, " [%" PRIu64, from);
        if (to > from + 1)
            page_print(page, ":%" PRIu64, to);
        page_print(page, "]");
    }
    u64 more = json_count_at(set, "range_count") - shown;
    if (more)
        page_print(page, " and %s more range%s", grouped(more).text, plural(more));
    page_print(page, "\n");
}

static void print_position(Page *page, const char *what, const json_t *position) {
    page_print(page, "%s (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", what, count_in(position, 0), count_in(position, 1),
               count_in(position, 2));
}

static void print_collision(Page *page, const json_t *collision) {
    const json_t *threads = json_object_get(collision, "threads");
    page_print(page, LABEL "[%" PRIu64 "]", "", json_count_at(collision, "element"));
    for (size_t i = 0; i < json_array_size(threads); i++) {
        print_position(page, i ? " and thread" : " by thread", json_object_get(json_array_get(threads, i), "thread"));
        print_position(page, " of block", json_object_get(json_array_get(threads, i), "block"));
    }
    page_print(page, "\n");
}

static void print_elements(Page *page, const json_t *array, bool is_shared, bool all) {
    if (json_object_get(array, "elements_left_out")) {
        page_print(page, LABEL "no figures by element: %s\n", "", json_text_at(array, "elements_left_out"));
        return;
    }
    u64 elements = json_count_at(array, "elements");
    page_print(page, LABEL "%s element%s%s", "", grouped(elements).text, plural(elements),
               is_shared ? " in one block" : "");
    print_spread(page, array, "reads", "read");
    print_spread(page, array, "writes", "written");
    page_print(page, "\n");
    print_element_set(page, array, "never_written", "never written", all);
    print_element_set(page, array, "several_writers", "written by several threads", all);
    if (json_object_get(array, "collision"))
        print_collision(page, json_object_get(array, "collision"));
}

static void print_array(Page *page, const json_t *array, bool all) {
    bool is_shared = strcmp(json_text_at(array, "space"), "shared") == 0;
    u64 bursts = json_count_at(array, "bursts");
    print_label(page, json_text_at(array, "name"));
    print_accesses(page, array, 0);
    if (is_shared)
        page_print(page, " in shared memory");
    else if (bursts)
        page_print(page, " in %s burst%s", grouped(bursts).text, plural(bursts));
    print_phrase(page, ", declared ", json_text_at(array, "shape"), all);
    print_patterns(page, json_object_get(array, "lines"), all);
    print_elements(page, array, is_shared, all);
}

static void print_watch(Page *page, const json_t *watch, u64 blocks, SourceTexts *texts) {
    const json_t *lines = json_object_get(watch, "lines");
    page_print(page, LABEL "%s: ", "watched", json_text_at(watch, "name"));
    print_accesses(page, watch, 0);
    page_print(page, "\n");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        SourceLine at = {json_text_at(line, "file"), (u32)json_count_at(line, "line")};
        const char *text = source_text(texts, at);
        page_print(page, LABEL, "");
        print_accesses(page, line, blocks);
        page_print(page, " at %s:%u%s", path_name(at.file), at.line, text ? "   " : "");
        page_end_line(page, STYLE_PLAIN, text);
    }
}

void arrays_print(Page *page, const KernelReport *kernel, u32 last_row, bool all, SourceTexts *texts) {
    const json_t *arrays = json_object_get(kernel->census, "arrays");
    const json_t *watched = json_object_get(kernel->census, "watched");
    size_t count = json_array_size(arrays), shown = 0;
    if (count && kernel->launches > 1)
        page_print(page, LABEL "in launch %s alone; --launch N picks another\n", "arrays",
                   grouped(json_count_at(kernel->census, "launch")).text);
    if (json_object_get(kernel->census, "text_left_out"))
        page_print(page, LABEL "not quoted: %s\n", "accesses", json_text_at(kernel->census, "text_left_out"));
    for (; shown < count; shown++) {
        Page trial = {.rows = page->rows + 1};
        print_array(&trial, json_array_get(arrays, shown), all);
        if (trial.rows > last_row && !all)
            break;
        print_array(page, json_array_get(arrays, shown), all);
    }
    if (shown < count)
        page_print(page, LABEL "%zu more array%s; --all shows them\n", "", count - shown, plural(count - shown));
    for (size_t i = 0; i < json_array_size(watched); i++)
        print_watch(page, json_array_get(watched, i), json_count_at(kernel->census, "blocks"), texts);
}
