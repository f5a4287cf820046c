#include "tools/gpusim/report/exploration_text.h"

#include "frontend/demangle.h"
#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/report/value_text.h"

#include <string.h>

enum { WITNESSES_SHOWN = 6, OUTCOMES_SHOWN = 24, ELEMENTS_SHOWN = 8, STEPS_SHOWN = 24, VALUES_SHOWN = 64 };

/* One watched element. */
typedef struct {
    const char *watch;
    u64 position, index; /* in the watch, and in its array */
} Column;

typedef struct {
    Page *page;
    const json_t *exploration;
    SourceTexts *texts;
    bool all;
    VEC(Column) columns;
} Printer;

static size_t at_most(const Printer *printer, size_t count, size_t most) {
    return printer->all ? count : MIN(count, most);
}

static const json_t *value_at(const json_t *outcome, Column column) {
    return json_array_get(json_object_get(json_object_get(outcome, "values"), column.watch), column.position);
}

static bool varies(const json_t *outcomes, Column column) {
    for (size_t i = 1; i < json_array_size(outcomes); i++)
        if (!json_equal(value_at(json_array_get(outcomes, i), column), value_at(json_array_get(outcomes, 0), column)))
            return true;
    return false;
}

/* Of many elements, only those that differ between outcomes are of interest. Returns how many are left out. */
static u64 choose_columns(Printer *printer, const json_t *outcomes) {
    const json_t *watched = json_object_get(printer->exploration, "watched"), *watch;
    size_t i;
    u64 total = 0;
    json_array_foreach(watched, i, watch)
        total += json_count_at(watch, "count");
    json_array_foreach(watched, i, watch) {
        for (u64 position = 0; position < json_count_at(watch, "count"); position++) {
            Column column = {json_text_at(watch, "name"), position, json_count_at(watch, "first") + position};
            if (total <= ELEMENTS_SHOWN || json_array_size(outcomes) == 1 || varies(outcomes, column))
                VEC_PUSH(&printer->columns, column);
        }
    }
    return total - printer->columns.count;
}

static void print_values(const Printer *printer, const json_t *outcome) {
    size_t shown = at_most(printer, printer->columns.count, ELEMENTS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        Column column = printer->columns.items[i];
        page_print(printer->page, "%s%.*s[%zu] = ", i ? ", " : "", (int)strcspn(column.watch, "["), column.watch,
                   (size_t)column.index);
        page_print(printer->page, "%s", value_text(value_at(outcome, column)).text);
    }
    page_print(printer->page, "%s", shown < printer->columns.count ? ", ..." : "");
}

/* Without the trailing zeros. */
static const char *position_text(const json_t *position, char text[40]) {
    u32 axes =
        json_integer_value(json_array_get(position, 2)) ? 3 : 1 + !!json_integer_value(json_array_get(position, 1));
    for (u32 axis = 0, used = 0; axis < axes; axis++)
        used +=
            (u32)sprintf(text + used, "%s%u", axis ? "," : "", (u32)json_integer_value(json_array_get(position, axis)));
    return text;
}

#define STEP_COLUMNS "    %4s  %-7s %-7s %-42s "

static void print_step(const Printer *printer, const json_t *step, size_t index) {
    char block[40], thread[40];
    SourceLine at = {json_text_at(step, "file"), (u32)json_count_at(step, "line")};
    page_print(printer->page, STEP_COLUMNS "%s:%u  ", grouped(index + 1).text,
               position_text(json_object_get(step, "block"), block),
               position_text(json_object_get(step, "thread"), thread), json_text_at(step, "action"), path_name(at.file),
               at.line);
    page_end_line(printer->page, STYLE_PLAIN, source_text(printer->texts, at));
}

static void print_witness(const Printer *printer, const json_t *witness) {
    Page *page = printer->page;
    const json_t *steps = json_object_get(witness, "steps");
    size_t shown = at_most(printer, json_array_size(steps), STEPS_SHOWN);
    if (shown)
        page_print(page, STEP_COLUMNS "line\n", "step", "block", "thread", "");
    for (size_t i = 0; i < shown; i++)
        print_step(printer, json_array_get(steps, i), i);
    if (shown < json_array_size(steps))
        page_print(page, "    and %zu more steps; --all shows them\n", json_array_size(steps) - shown);
    u64 launch = json_count_at(printer->exploration, "launch");
    page_print(page, "    repeat it with: run ");
    if (launch > 1)
        page_print(page, "--launch %zu ", (size_t)launch);
    page_print(page, "--schedule %s\n", json_text_at(witness, "schedule"));
}

static void print_heading(const Printer *printer, const json_t *witness) {
    if (json_is_true(json_object_get(witness, "reordered")))
        page_print_styled(printer->page, STYLE_ALARM, "  (no interleaving gives this)");
    page_print(printer->page, "\n");
}

static void print_outcomes(Printer *printer, const json_t *outcomes) {
    Page *page = printer->page;
    u64 constant = choose_columns(printer, outcomes);
    size_t count = json_array_size(outcomes), shown = at_most(printer, count, OUTCOMES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        page_print(page, "  %4zu. ", i + 1);
        print_values(printer, json_array_get(outcomes, i));
        print_heading(printer, json_array_get(outcomes, i));
    }
    if (shown < count)
        page_print(page, "  and %s more; --all shows them\n", grouped(count - shown).text);
    if (constant && count)
        page_print(page, "  The other %s watched element%s the same in all.\n", grouped(constant).text,
                   constant == 1 ? " is" : "s are");
    shown = count > 1 ? at_most(printer, count, WITNESSES_SHOWN) : 0;
    for (size_t i = 0; i < shown; i++) {
        page_print_styled(page, STYLE_HEADING, "\nOutcome %zu: ", i + 1);
        print_values(printer, json_array_get(outcomes, i));
        print_heading(printer, json_array_get(outcomes, i));
        print_witness(printer, json_array_get(outcomes, i));
    }
    if (shown && shown < count)
        page_print(page, "\n--all shows how the other outcomes come about.\n");
}

static void print_loads(const Printer *printer, const json_t *loads) {
    const json_t *values = json_object_get(loads, "values");
    size_t count = json_array_size(values), shown = at_most(printer, count, VALUES_SHOWN);
    page_print(printer->page, "Loads on line %zu may return%s", (size_t)json_count_at(loads, "line"),
               count ? ": " : " nothing: no thread gets there");
    for (size_t i = 0; i < shown; i++) {
        page_print(printer->page, "%s", i ? ", " : "");
        page_print(printer->page, "%s", value_text(json_array_get(values, i)).text);
    }
    page_print(printer->page, "%s\n", shown < count ? ", ..." : "");
}

static void print_verdict(const Printer *printer, const json_t *outcomes) {
    Page *page = printer->page;
    const json_t *exploration = printer->exploration;
    const char *kernel = json_text_at(exploration, "kernel");
    u64 executions = json_count_at(exploration, "executions"), samples = json_count_at(exploration, "samples");
    page_print_styled(page, STYLE_HEADING, "\n%.*s, launch %zu", (int)name_length_without_parameters(kernel), kernel,
                      (size_t)json_count_at(exploration, "launch"));
    page_print(page, ", under %s: ",
               strcmp(json_text_at(exploration, "model"), "sc") == 0 ? "all interleavings" : "the PTX memory model");
    if (outcomes)
        page_print(page, "%s outcome%s, ", grouped(json_array_size(outcomes)).text, plural(json_array_size(outcomes)));
    if (json_is_true(json_object_get(exploration, "complete"))) {
        page_print_styled(page, STYLE_GOOD, "complete");
        page_print(page, " (%s execution%s)\n", grouped(executions).text, plural(executions));
        return;
    }
    page_print_styled(page, STYLE_ALARM, "INCOMPLETE");
    page_print(page, "\nThere may be more: %s.\nThis comes from %s searched and %s sampled execution%s.\n",
               json_text_at(exploration, "reason"), grouped(executions).text, grouped(samples).text, plural(samples));
}

void exploration_print(Page *page, const json_t *exploration, SourceTexts *texts, bool all) {
    Printer printer = {page, exploration, texts, .all = all};
    const json_t *outcomes = json_object_get(exploration, "outcomes"), *failure;
    size_t i;
    print_verdict(&printer, outcomes);
    if (json_object_get(exploration, "loads"))
        print_loads(&printer, json_object_get(exploration, "loads"));
    print_outcomes(&printer, outcomes);
    json_array_foreach(json_object_get(exploration, "failures"), i, failure) {
        page_print_styled(page, STYLE_ALARM,
                          "\nA schedule that ends in the %s finding:", json_text_at(failure, "kind"));
        print_heading(&printer, failure);
        print_witness(&printer, failure);
    }
    VEC_FREE(&printer.columns);
}

static json_t *outcome_text(Printer *printer, const json_t *outcome) {
    char *text = NULL;
    size_t size;
    Page page = {.out = open_memstream(&text, &size)};
    if (!page.out)
        abort();
    printer->page = &page;
    print_values(printer, outcome);
    printer->page = NULL;
    fclose(page.out);
    json_t *json = json_text(text);
    free(text);
    return json;
}

u64 exploration_spell_values(json_t *exploration) {
    Printer printer = {.exploration = exploration};
    json_t *outcomes = json_object_get(exploration, "outcomes"), *each;
    json_t *loaded = json_object_get(json_object_get(exploration, "loads"), "values");
    u64 constant = choose_columns(&printer, outcomes);
    size_t i;
    json_array_foreach(outcomes, i, each) {
        json_object_set_new(each, "text", outcome_text(&printer, each));
        json_object_del(each, "values");
    }
    json_array_foreach(loaded, i, each)
        json_array_set_new(loaded, i, json_text(value_text(each).text));
    VEC_FREE(&printer.columns);
    return constant;
}
