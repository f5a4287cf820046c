#include "tools/gpusim/compare/table.h"

#include "frontend/hardware/comparison.h"
#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/text.h"

#include <stdlib.h>

#define COLUMNS "  %-38s %18s %18s %8s"

enum { LAUNCHES_SHOWN = 4, OUTCOMES_SHOWN = 12 };

static f64 number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static Grouped count_at(const json_t *object, const char *key) {
    return grouped((u64)MAX(number_at(object, key), 0));
}

static void end_row(Page *page, const json_t *row) {
    if (!comparison_agrees(row))
        page_print_styled(page, STYLE_ALARM, "  DIFFERS");
    page_print(page, "\n");
}

static void print_counter(Page *page, const json_t *row) {
    if (number_at(row, "simulated") == 0 && number_at(row, "hardware") == 0)
        return;
    char error[32] = "exact";
    if (number_at(row, "error") != 0)
        snprintf(error, sizeof error, "%+.1f%%", 100 * number_at(row, "error"));
    page_print(page, COLUMNS, json_text_at(row, "counter"), count_at(row, "simulated").text,
               count_at(row, "hardware").text, error);
    if (number_at(row, "lowest") != number_at(row, "highest"))
        page_print(page, "  (%s to %s)", count_at(row, "lowest").text, count_at(row, "highest").text);
    end_row(page, row);
}

typedef struct {
    char text[72];
} Splits;

static Splits splits_of(const json_t *side) {
    Splits splits;
    snprintf(splits.text, sizeof splits.text, "%s of %s", count_at(side, "splits").text,
             count_at(side, "reached").text);
    return splits;
}

/* Returns whether it printed the branch. */
static bool print_branch(Page *page, const json_t *row, bool all) {
    const json_t *ours = json_object_get(row, "simulated"), *theirs = json_object_get(row, "hardware");
    if (!all && number_at(ours, "splits") == 0 && number_at(theirs, "splits") == 0)
        return false;
    char place[96];
    if (json_object_get(row, "file"))
        snprintf(place, sizeof place, "splits at %.40s:%.0f", path_name(json_text_at(row, "file")),
                 number_at(row, "line"));
    else
        snprintf(place, sizeof place, "splits at PTX line %.0f", number_at(row, "ptx_line"));
    const char *verdict = comparison_agrees(row) ? "varies" : "";
    page_print(page, COLUMNS, place, splits_of(ours).text, splits_of(theirs).text,
               number_at(ours, "splits") == number_at(theirs, "splits") ? "exact" : verdict);
    end_row(page, row);
    return true;
}

static void print_outcomes(Page *page, const json_t *outcomes, bool all) {
    const json_t *seen = json_object_get(outcomes, "seen");
    size_t count = json_array_size(seen), shown = all ? count : MIN(count, OUTCOMES_SHOWN);
    page_print_styled(page, STYLE_HEADING, COLUMNS "\n", "outcomes on the GPU", "idle", "under stress", "simulator");
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(seen, i);
        char *values = json_dumps(json_object_get(row, "values"), JSON_EMBED);
        page_print(page, COLUMNS, values ? values : "", count_at(row, "idle").text, count_at(row, "stressed").text,
                   json_text_at(row, "simulated"));
        end_row(page, row);
        free(values);
    }
    if (shown < count)
        page_print(page, "  and %zu more; --all shows them\n", count - shown);
    if (json_object_get(outcomes, "possible"))
        page_print(page, "  the GPU showed %zu of the %s that PTX allows\n", count,
                   count_at(outcomes, "possible").text);
}

static void print_launch(Page *page, const json_t *launch, bool all) {
    page_print_styled(page, STYLE_HEADING, "\nlaunch %.0f: ", number_at(launch, "launch"));
    page_end_line(page, STYLE_HEADING, json_text_at(launch, "kernel"));
    page_print(page, COLUMNS "\n", "", "simulator", "hardware", "error");
    size_t i, unsplit = 0;
    json_t *row;
    json_array_foreach(json_object_get(launch, "counters"), i, row)
        print_counter(page, row);
    json_array_foreach(json_object_get(launch, "branches"), i, row)
        unsplit += !print_branch(page, row, all);
    if (unsplit)
        page_print(page, "  %zu branch%s on neither side\n", unsplit, unsplit == 1 ? " splits" : "es split");
    if (json_object_get(launch, "outcomes"))
        print_outcomes(page, json_object_get(launch, "outcomes"), all);
}

void comparison_print(Page *page, const json_t *target, bool detailed, bool all) {
    const json_t *launches = json_object_get(target, "launches");
    size_t i, count = json_array_size(launches), shown = 0;
    bool agrees = comparison_agrees(target);
    json_t *each;
    page_print(page, "%s: %s launch%s, results %s, ", json_text_at(target, "target"), grouped(count).text,
               count == 1 ? "" : "es", json_text_at(target, "results"));
    page_print_styled(page, agrees ? STYLE_GOOD : STYLE_ALARM, agrees ? "agrees" : "DIFFERS");
    const char *gpu = json_text_at(json_array_get(launches, 0), "gpu");
    page_print(page, " %s the %s\n", agrees ? "with" : "from", *gpu ? gpu : "hardware");
    json_array_foreach(json_object_get(target, "remarks"), i, each)
        if (detailed || !agrees)
            page_print(page, "  %s\n", json_string_value(each));
    json_array_foreach(launches, i, each) {
        bool wanted = shown < LAUNCHES_SHOWN && (agrees ? detailed : !comparison_agrees(each));
        if (all || wanted)
            print_launch(page, each, all);
        shown += all || wanted;
    }
    if (shown && shown < count)
        page_print(page, "\n--all shows the other %s\n", grouped(count - shown).text);
    if (shown && !detailed)
        page_print(page, "\n");
}

void comparison_print_totals(Page *page, const json_t *totals) {
    static const char columns[] = "  %-24s %9s %9s %17s %11s %11s\n";
    const char *name;
    json_t *total;
    page_print(page, "\n");
    page_print_styled(page, STYLE_HEADING, columns, "in all", "compared", "exact", "within tolerance", "mean error",
                      "worst error");
    json_object_foreach((json_t *)totals, name, total) {
        char mean[32], worst[32];
        snprintf(mean, sizeof mean, "%.1f%%", 100 * number_at(total, "mean_error"));
        snprintf(worst, sizeof worst, "%.1f%%", 100 * number_at(total, "worst_error"));
        page_print(page, columns, name, count_at(total, "compared").text, count_at(total, "exact").text,
                   count_at(total, "agreeing").text, mean, worst);
    }
}
