#include "frontend/hardware/comparison.h"

#include "frontend/hardware/metrics.h"
#include "frontend/map.h"
#include "frontend/trace/fields.h"

#include <math.h>
#include <string.h>

static GsStatus check_counters(json_t *counters, GsError *err) {
    const char *metric;
    json_t *values;
    json_object_foreach(counters, metric, values) {
        bool valid = json_array_size(values) > 0;
        for (size_t i = 0; i < json_array_size(values); i++)
            valid &= json_is_number(json_array_get(values, i)) &&
                     fabs(json_number_value(json_array_get(values, i))) < 0x1p60;
        if (!valid)
            return gs_fail(err, GS_BAD_INPUT, "'%s' must be a list of counts", metric);
    }
    return GS_OK;
}

/* Objects with `known` keys that all have the `counts`. */
static GsStatus check_rows(const json_t *rows, const char *const *known, const char *const *counts, GsError *err) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        u64 count;
        GS_TRY(fields_check(json_array_get(rows, i), known, counts, err));
        for (const char *const *key = counts; *key; key++)
            GS_TRY(field_count(json_array_get(rows, i), *key, INT64_MAX >> 16, &count, err));
    }
    return GS_OK;
}

GsStatus hardware_check(const json_t *hardware, GsError *err) {
    json_t *counters = NULL, *branches = NULL, *seen = NULL;
    GS_TRY(fields_check(hardware, KEYS("gpu", "counters", "branches", "outcomes"), NULL, err));
    GS_TRY(field_of_type(hardware, "counters", JSON_OBJECT, &counters, err));
    GS_TRY(check_counters(counters, err));
    GS_TRY(field_of_type(hardware, "branches", JSON_ARRAY, &branches, err));
    GS_TRY(check_rows(branches, KEYS("ptx_line", "reached", "splits", "varies"), KEYS("ptx_line", "reached", "splits"),
                      err));
    const json_t *outcomes = json_object_get(hardware, "outcomes");
    if (outcomes)
        GS_TRY(fields_check(outcomes, KEYS("watch", "runs", "seen", "unlisted"), KEYS("watch", "runs", "seen"), err));
    GS_TRY(field_of_type(outcomes, "seen", JSON_ARRAY, &seen, err));
    return check_rows(seen, KEYS("values", "idle", "stressed"), KEYS("idle", "stressed"), err);
}

static f64 number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static json_t *counter_rows(const json_t *simulated, const json_t *measured) {
    json_t *rows = json_array();
    for (const Metric *metric = METRICS; metric->counter; metric++) {
        json_t *ours = json_object_get(simulated, metric->counter);
        Spread spread;
        if (!ours || !metric_spread(metric, measured, &spread))
            continue;
        f64 value = json_number_value(ours);
        json_array_append_new(rows, json_pack("{s:s, s:O, s:I, s:I, s:I, s:f, s:b}", "counter", metric->counter,
                                              "simulated", ours, "hardware", (json_int_t)spread.median, "lowest",
                                              (json_int_t)spread.lowest, "highest", (json_int_t)spread.highest, "error",
                                              (value - spread.median) / fmax(spread.median, 1), "agrees",
                                              metric_agrees(metric, value, spread)));
    }
    return rows;
}

static void add_count(json_t *object, const char *key, f64 more) {
    json_object_set_new(object, key, json_integer((json_int_t)(number_at(object, key) + more)));
}

/* Branches that share a PTX line are one. */
static void add_branches(json_t *rows, Map *by_line, const json_t *branches, const char *side) {
    for (size_t i = 0; i < json_array_size(branches); i++) {
        json_t *branch = json_array_get(branches, i);
        json_int_t line = (json_int_t)number_at(branch, "ptx_line");
        void **row = map_slot_bytes(by_line, &line, sizeof line);
        if (!*row) {
            *row = json_pack("{s:I, s:O*, s:O*, s:{s:i, s:i}, s:{s:i, s:i}}", "ptx_line", line, "file",
                             json_object_get(branch, "file"), "line", json_object_get(branch, "line"), "simulated",
                             "reached", 0, "splits", 0, "hardware", "reached", 0, "splits", 0);
            json_array_append_new(rows, *row);
        }
        add_count(json_object_get(*row, side), "reached", number_at(branch, "reached"));
        add_count(json_object_get(*row, side), "splits", number_at(branch, "splits"));
        if (json_is_true(json_object_get(branch, "varies")))
            json_object_set_new(*row, "varies", json_true());
    }
}

static json_t *branch_rows(const json_t *simulated, const json_t *measured) {
    json_t *rows = json_array(), *row;
    if (!measured)
        return rows;
    Map by_line = {0};
    add_branches(rows, &by_line, simulated, "simulated");
    add_branches(rows, &by_line, measured, "hardware");
    map_free(&by_line);
    bool any_varies = false;
    size_t i;
    json_array_foreach(rows, i, row)
        any_varies |= json_object_get(row, "varies") != NULL;
    json_array_foreach(rows, i, row) {
        const json_t *ours = json_object_get(row, "simulated"), *theirs = json_object_get(row, "hardware");
        /* Where paths vary, the GPU may never have come to a branch, and so have said nothing about it. */
        bool excused = json_object_get(row, "varies") || (any_varies && number_at(theirs, "reached") == 0);
        json_object_set_new(row, "agrees",
                            json_boolean(excused || number_at(ours, "splits") == number_at(theirs, "splits")));
    }
    return rows;
}

static bool all_agree(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!comparison_agrees(json_array_get(rows, i)))
            return false;
    return true;
}

/* An outcome that the GPU showed disagrees only with a complete set that lacks it. */
static json_t *outcome_rows(const json_t *exploration, const json_t *measured) {
    json_t *outcomes = json_deep_copy(measured), *row, *possible;
    const json_t *found = json_object_get(exploration, "outcomes");
    bool complete = json_is_true(json_object_get(exploration, "complete"));
    size_t i, j;
    json_array_foreach(json_object_get(outcomes, "seen"), i, row) {
        const char *verdict = complete ? "impossible" : "unknown";
        json_array_foreach(found, j, possible)
            if (json_equal(json_object_get(possible, "values"), json_object_get(row, "values")))
                verdict = json_is_true(json_object_get(possible, "reordered")) ? "reordering" : "interleaving";
        json_object_set_new(row, "simulated", json_string(verdict));
        json_object_set_new(row, "agrees", json_boolean(strcmp(verdict, "impossible") != 0));
    }
    if (outcomes && complete)
        json_object_set_new(outcomes, "possible", json_integer((json_int_t)json_array_size(found)));
    return outcomes;
}

json_t *comparison_of_launch(const json_t *simulated, const json_t *hardware) {
    json_t *counters = counter_rows(json_object_get(simulated, "counters"), json_object_get(hardware, "counters"));
    json_t *branches = branch_rows(json_object_get(simulated, "branches"), json_object_get(hardware, "branches"));
    json_t *outcomes = outcome_rows(json_object_get(simulated, "exploration"), json_object_get(hardware, "outcomes"));
    return json_pack("{s:O, s:O*, s:b, s:o, s:o, s:o*}", "kernel", json_object_get(simulated, "kernel"), "gpu",
                     json_object_get(hardware, "gpu"), "agrees",
                     all_agree(counters) && all_agree(branches) && all_agree(json_object_get(outcomes, "seen")),
                     "counters", counters, "branches", branches, "outcomes", outcomes);
}

static void tally(json_t *totals, const char *name, f64 ours, f64 theirs, bool agrees) {
    if (ours == 0 && theirs == 0)
        return;
    if (!json_object_get(totals, name))
        json_object_set_new(totals, name, json_object());
    json_t *total = json_object_get(totals, name);
    f64 error = fabs(ours - theirs) / fmax(theirs, 1), mean = number_at(total, "mean_error");
    add_count(total, "compared", 1);
    add_count(total, "exact", ours == theirs);
    add_count(total, "agreeing", agrees);
    json_object_set_new(total, "mean_error", json_real(mean + (error - mean) / number_at(total, "compared")));
    json_object_set_new(total, "worst_error", json_real(fmax(error, number_at(total, "worst_error"))));
}

void comparison_tally(json_t *totals, const json_t *comparison) {
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(comparison, "counters"), i, row)
        tally(totals, json_string_value(json_object_get(row, "counter")), number_at(row, "simulated"),
              number_at(row, "hardware"), comparison_agrees(row));
    json_array_foreach(json_object_get(comparison, "branches"), i, row)
        if (!json_object_get(row, "varies"))
            tally(totals, "branch_splits", number_at(json_object_get(row, "simulated"), "splits"),
                  number_at(json_object_get(row, "hardware"), "splits"), comparison_agrees(row));
}
