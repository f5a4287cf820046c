#include "tools/gpusim/report/steps_text.h"

#include "frontend/demangle.h"
#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/report/value_text.h"

#include <string.h>

enum { VALUES_INDENT = 16 };

/* The entries of the lanes that have one. */
typedef struct {
    const json_t *items[WARP_SIZE];
    u32 count;
} Present;

static Present present_in(const json_t *lanes) {
    Present present = {0};
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        if (json_array_get(lanes, lane) && !json_is_null(json_array_get(lanes, lane)))
            present.items[present.count++] = json_array_get(lanes, lane);
    return present;
}

static bool in_equal_steps(const Present *present) {
    const json_t *const *items = present->items;
    for (u32 i = 2; i < present->count; i++)
        if (!json_is_number(items[i - 2]) || !json_is_number(items[i - 1]) || !json_is_number(items[i]) ||
            json_number_value(items[i]) - json_number_value(items[i - 1]) !=
                json_number_value(items[1]) - json_number_value(items[0]))
            return false;
    return present->count > 4;
}

static u32 equal_from(const Present *present, u32 first) {
    u32 end = first + 1;
    while (end < present->count && json_equal(present->items[end], present->items[first]))
        end++;
    return end - first;
}

static void print_entry(Page *page, const char *separator, const json_t *entry, u32 lanes) {
    char count[24] = "";
    ValueText text = value_text(entry);
    if (lanes > 1)
        snprintf(count, sizeof count, " in %u lanes", lanes);
    bool wraps = *separator && page->column + strlen(text.text) + strlen(count) + strlen(separator) >= PAGE_WIDTH;
    page_print(page, "%s", wraps ? ",\n" : separator);
    page_print(page, "%*s%s%s", wraps ? VALUES_INDENT : 0, "", text.text, count);
}

/* Each lane's entry in `shown`, shortened where the numbers behind them repeat or go up in equal steps. */
static void print_lanes(Page *page, const char *label, const json_t *shown, const json_t *numbers, bool all) {
    enum { SHORTEST_RUN = 3 };
    Present entries = present_in(shown), keys = present_in(numbers);
    if (!entries.count)
        return;
    page_print(page, "%*s ", VALUES_INDENT - 1, label);
    if (!all && equal_from(&keys, 0) == 1 && in_equal_steps(&keys)) {
        page_print(page, "%s, %s, ... %s\n", value_text(entries.items[0]).text, value_text(entries.items[1]).text,
                   value_text(entries.items[entries.count - 1]).text);
        return;
    }
    for (u32 i = 0, lanes; i < entries.count; i += lanes) {
        lanes = all || equal_from(&entries, i) < SHORTEST_RUN ? 1 : equal_from(&entries, i);
        print_entry(page, i ? ", " : "", entries.items[i], lanes);
    }
    page_print(page, "\n");
}

static void print_instruction(Page *page, const json_t *instruction, u64 number, bool all) {
    char mask[WARP_SIZE + 1] = "";
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        mask[lane] = json_count_at(instruction, "mask") >> lane & 1 ? '#' : '.';
    page_print(page, "%7s  %s  ", grouped(number).text, mask);
    page_end_line(page, STYLE_PLAIN, json_text_at(instruction, "instruction"));
    print_lanes(page, "at", json_object_get(instruction, "elements"), json_object_get(instruction, "addresses"), all);
    const json_t *values;
    size_t i;
    json_array_foreach(json_object_get(instruction, "values"), i, values)
        print_lanes(page, "=", values, values, all);
}

static void print_position(Page *page, const char *before, const json_t *position) {
    page_print(page, "%s(%lld, %lld, %lld)", before, json_integer_value(json_array_get(position, 0)),
               json_integer_value(json_array_get(position, 1)), json_integer_value(json_array_get(position, 2)));
}

static void print_heading(Page *page, const json_t *steps) {
    const json_t *threads = json_object_get(steps, "threads");
    const char *kernel = json_text_at(steps, "kernel");
    u64 block_threads = json_count_at(steps, "block_threads"), warps = round_up(block_threads, WARP_SIZE) / WARP_SIZE;
    u64 fetched = json_count_at(steps, "fetched");
    page_print_styled(page, STYLE_HEADING, "\n%.*s, launch %zu", (int)name_length_without_parameters(kernel), kernel,
                      (size_t)json_count_at(steps, "launch"));
    print_position(page, ": block ", json_object_get(steps, "block"));
    page_print(page, " has %s thread%s in %s warp%s\nWarp %zu holds %zu thread%s", grouped(block_threads).text,
               plural(block_threads), grouped(warps).text, plural(warps), (size_t)json_count_at(steps, "warp"),
               json_array_size(threads), plural(json_array_size(threads)));
    print_position(page, ", from ", json_array_get(threads, 0));
    print_position(page, " to ", json_array_get(threads, json_array_size(threads) - 1));
    page_print(page, ", and fetched %s instruction%s\n\n%7s  %-32s  instruction\n", grouped(fetched).text,
               plural(fetched), "step", "lanes 0 to 31 (# is active)");
}

void steps_print(Page *page, const json_t *steps, SourceTexts *texts, bool all) {
    const json_t *instruction;
    size_t i;
    u64 number = json_count_at(steps, "skipped"), fetched = json_count_at(steps, "fetched");
    SourceLine last = {"", 0};
    print_heading(page, steps);
    json_array_foreach(json_object_get(steps, "instructions"), i, instruction) {
        SourceLine at = {json_text_at(instruction, "file"), (u32)json_count_at(instruction, "line")};
        if (at.line != json_count_at(instruction, "ptx_line") || !path_has_suffix(at.file, ".ptx")) {
            if (at.line != last.line || strcmp(at.file, last.file) != 0) {
                page_print_styled(page, STYLE_HEADING, "%s:%u  ", path_name(at.file), at.line);
                page_end_line(page, STYLE_HEADING, source_text(texts, at));
            }
        }
        last = at;
        print_instruction(page, instruction, ++number, all);
    }
    if (number < fetched)
        page_print(page, "and %s more; --skip %zu goes on from here\n", grouped(fetched - number).text, (size_t)number);
}
