#include "tools/gpusim/report/barrier_text.h"

#include "frontend/demangle.h"
#include "frontend/path.h"
#include "frontend/text.h"

#include <string.h>

static void print_access(Page *page, const json_t *access) {
    const json_t *thread = json_object_get(access, "thread");
    page_print(page, "thread (%lld, %lld, %lld) %s it at line %u", json_integer_value(json_array_get(thread, 0)),
               json_integer_value(json_array_get(thread, 1)), json_integer_value(json_array_get(thread, 2)),
               json_text_at(access, "does"), (u32)json_count_at(access, "line"));
}

static void print_barrier(Page *page, const json_t *barrier) {
    const char *verdict = json_text_at(barrier, "verdict");
    Style style = strcmp(verdict, "diverges") == 0   ? STYLE_ALARM
                  : strcmp(verdict, "required") == 0 ? STYLE_GOOD
                                                     : STYLE_PLAIN;
    u64 arrivals = json_count_at(barrier, "arrivals");
    page_print_styled(page, style, "  %-10s", verdict);
    page_print(page, " %s:%u, %s arrival%s%s\n", path_name(json_text_at(barrier, "file")),
               (u32)json_count_at(barrier, "line"), grouped(arrivals).text, plural(arrivals),
               json_is_true(json_object_get(barrier, "in_loop")) ? ", in a loop" : "");
    const json_t *race = json_object_get(barrier, "prevents"), *accesses = json_object_get(race, "accesses");
    if (!race)
        return;
    page_print(page, "             without it, %s has a race: ", json_text_at(race, "element"));
    print_access(page, json_array_get(accesses, 0));
    page_print(page, ",\n             and ");
    print_access(page, json_array_get(accesses, 1));
    page_print(page, "\n");
}

static void print_alternative(Page *page, const json_t *set) {
    const json_t *lines = json_object_get(set, "lines");
    page_print(page, "  also enough: line%s", plural(json_array_size(lines)));
    for (size_t i = 0; i < json_array_size(lines); i++)
        page_print(page, "%s %lld", i ? "," : "", json_integer_value(json_array_get(lines, i)));
    page_print(page, " (%s arrivals)\n", grouped(json_count_at(set, "arrivals")).text);
}

static void print_kernel(Page *page, const char *name, const json_t *audit) {
    const json_t *barriers = json_object_get(audit, "barriers"), *sets = json_object_get(audit, "sufficient_sets");
    page_print(page, "\n");
    page_print_styled(page, STYLE_HEADING, "Barriers of %.*s, for this input",
                      (int)name_length_without_parameters(name), name);
    page_print(page, "\n");
    for (size_t i = 0; i < json_array_size(barriers); i++)
        print_barrier(page, json_array_get(barriers, i));
    for (size_t i = 1; i < json_array_size(sets); i++)
        print_alternative(page, json_array_get(sets, i));
    if (!sets)
        page_print(page, "  Which are required is unknown: %s.\n", json_text_at(audit, "unknown_because"));
}

void barriers_print(Page *page, json_t *kernels) {
    const char *name;
    json_t *audit;
    json_object_foreach(kernels, name, audit) {
        print_kernel(page, name, audit);
    }
    if (!kernels)
        page_print(page, "\nNo kernel that was selected calls __syncthreads().\n");
}
