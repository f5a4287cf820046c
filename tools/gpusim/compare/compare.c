#include "frontend/demangle.h"
#include "frontend/file.h"
#include "frontend/hardware/comparison.h"
#include "frontend/hardware/nsight_csv.h"
#include "frontend/json.h"
#include "frontend/trace/trace.h"
#include "tools/gpusim/commands.h"
#include "tools/gpusim/compare/table.h"
#include "tools/gpusim/report/diagnostic.h"
#include "tools/gpusim/report/html_report.h"
#include "tools/gpusim/report/json_report.h"

#include <string.h>

enum { LARGEST_CSV = 256 << 20 };

/* Pairs the simulated launches, in order, with the hardware's. */
typedef struct {
    const Request *request;
    const Report *report;
    json_t *measured; /* for each launch {"launch": POSITION}, with its "hardware" if it has any */
    size_t next;
    json_t *launches;
    json_t *study; /* of the next launch */
    GsError mismatch;
} Pairing;

static GsStatus collect_launch(void *context, json_t *entry, u32 index, GsError *err) {
    const Pairing *pairing = context;
    const char *kernel = json_string_value(json_object_get(entry, "kernel"));
    json_t *hardware = json_object_get(entry, "hardware");
    if (json_object_get(entry, "skipped") || !kernel_pattern_matches(pairing->request->session.kernel_pattern, kernel))
        return GS_OK;
    if (hardware)
        GS_TRY(hardware_check(hardware, err));
    json_array_append_new(pairing->measured, json_pack("{s:i, s:O*}", "launch", (int)index, "hardware", hardware));
    return GS_OK;
}

static GsStatus collect_from_trace(Pairing *pairing, const char *path, GsError *err) {
    Trace *trace;
    GS_TRY(trace_open(path, &trace, err));
    GsStatus status = trace_visit(trace, collect_launch, pairing, err);
    trace_close(trace);
    return status;
}

static GsStatus collect_from_csv(const Pairing *pairing, const char *path, GsError *err) {
    FileBytes file;
    json_t *launches, *launch;
    size_t i;
    GS_TRY(file_read_text(path, LARGEST_CSV, &file, err));
    GsStatus status = nsight_csv_parse(path, file.data, &launches, err);
    free(file.data);
    json_array_foreach(launches, i, launch)
        if (kernel_pattern_matches(pairing->request->session.kernel_pattern,
                                   json_string_value(json_object_get(launch, "kernel"))))
            json_array_append_new(pairing->measured,
                                  json_pack("{s:I, s:O}", "launch", (json_int_t)i, "hardware", launch));
    json_decref(launches);
    return status;
}

/* Nsight Compute shortens names in several ways, but keeps their last word. */
static bool may_be_same_kernel(const char *theirs, const char *ours) {
    char *name = demangle(theirs), *end = name;
    while ((end += strcspn(end, "(<"), *end) && (end == name || end[-1] == ' ' || end[-1] == ':'))
        end++;
    *end = '\0';
    while (end > name && end[-1] != ' ' && end[-1] != ':')
        end--;
    bool same = strstr(ours, end) != NULL;
    free(name);
    return same;
}

static void pair_launch(void *context, const Record *record) {
    Pairing *pairing = context;
    if (record->kind == RECORD_STUDY) {
        json_decref(pairing->study);
        pairing->study = json_loads(record->note, 0, NULL);
    }
    const KernelReport *kernel =
        record->kind == RECORD_LAUNCH ? report_kernel_of(pairing->report, &record->launch) : NULL;
    const json_t *measured = kernel ? json_array_get(pairing->measured, pairing->next++) : NULL;
    const json_t *hardware = json_object_get(measured, "hardware");
    if (!kernel || !hardware || pairing->mismatch.status != GS_OK)
        return;
    const char *their_name = json_string_value(json_object_get(hardware, "kernel"));
    if (their_name && !may_be_same_kernel(their_name, kernel->name))
        gs_fail(&pairing->mismatch, GS_BAD_INPUT, "launch %zu is of %s, but in %s it is of %s", pairing->next - 1,
                kernel->name, pairing->request->nsight_path, their_name);
    json_t *simulated = json_report_launch(&pairing->report->device.gpu, kernel, &record->launch);
    json_object_update(simulated, pairing->study);
    json_object_clear(pairing->study);
    json_t *comparison = comparison_of_launch(simulated, hardware);
    json_object_set(comparison, "launch", json_object_get(measured, "launch"));
    json_array_append_new(pairing->launches, comparison);
    json_decref(simulated);
}

static bool has_figures(const json_t *launches) {
    for (size_t i = 0; i < json_array_size(launches); i++) {
        const json_t *launch = json_array_get(launches, i);
        if (json_array_size(json_object_get(launch, "counters")) || json_object_get(launch, "gpu"))
            return true;
    }
    return false;
}

static GsStatus pair_launches(Pairing *pairing, const Simulation *simulation, GsError *err) {
    const char *csv = pairing->request->nsight_path, *name = pairing->request->targets.items[0];
    if (!csv && simulation->target.kind != TARGET_TRACE)
        return gs_fail(err, GS_BAD_INPUT, "%s is no trace; for a program, give the hardware's side with --ncu", name);
    GS_TRY(csv ? collect_from_csv(pairing, csv, err) : collect_from_trace(pairing, simulation->target.path, err));
    bool complete = simulation->report.launches == json_array_size(pairing->measured);
    if (!complete && simulation->report.findings.count)
        return GS_OK; /* the finding is what differs */
    if (!complete)
        return gs_fail(err, GS_BAD_INPUT, "%s made %zu launches, but the hardware's side has %zu", name,
                       (size_t)simulation->report.launches, json_array_size(pairing->measured));
    GS_TRY(journal_visit(simulation->journal, pair_launch, pairing, err));
    *err = pairing->mismatch;
    if (err->status != GS_OK || has_figures(pairing->launches))
        return err->status;
    if (csv)
        return gs_fail(err, GS_BAD_INPUT, "%s has none of the metrics that docs/hardware.md lists", csv);
    return gs_fail(err, GS_BAD_INPUT, "%s has no measurements to compare; on a GPU, run: gpusim measure %s", name,
                   name);
}

static const char *results_verdict(const Report *report) {
    if (report->results[RESULT_DIFFERENT].launches)
        return "different";
    if (report->results[RESULT_EXPLAINED].launches)
        return "explained";
    return report->results[RESULT_IDENTICAL].launches ? "identical" : "unchecked";
}

static json_t *target_json(const Simulation *simulation, json_t *launches) {
    const Report *report = &simulation->report;
    json_t *remarks = json_array();
    FOR_EACH(entry, &report->findings)
        json_array_append_new(remarks, json_text(((const FindingRecord *)entry->value)->finding.message));
    FOR_EACH(check, &report->differences)
        if (check->verdict == RESULT_EXPLAINED)
            json_array_append_new(remarks, json_text(check->message));
    bool agrees = !report->findings.count;
    for (size_t i = 0; i < json_array_size(launches); i++)
        agrees &= comparison_agrees(json_array_get(launches, i));
    return json_pack("{s:o, s:b, s:s, s:o, s:O}", "target", json_text(simulation->request->targets.items[0]), "agrees",
                     agrees, "results", results_verdict(report), "remarks", remarks, "launches", launches);
}

/* Prints its own errors, and then returns NULL. */
static json_t *compare_target(Request request) {
    Simulation simulation;
    GsError err;
    Pairing pairing = {&request, &simulation.report, .measured = json_array(), .launches = json_array()};
    request.session.explores_measured = true;
    request.session.analysis = ANALYSIS_PROFILE;
    GsStatus status = simulation_run(&request, &simulation, &err);
    bool ran = status == GS_OK && !simulation.report.errors.count && !interruption();
    if (ran)
        status = pair_launches(&pairing, &simulation, &err);
    if (status != GS_OK)
        diagnose(&err);
    diagnose_all(&simulation.report, request.shows_all);
    json_t *target = ran && status == GS_OK ? target_json(&simulation, pairing.launches) : NULL;
    json_decref(pairing.study);
    json_decref(pairing.measured);
    json_decref(pairing.launches);
    simulation_free(&simulation);
    return target;
}

static void write_json(FILE *out, const json_t *report) {
    json_dumpf(report, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
}

static bool is_dash(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static GsStatus write_file(const char *path, void (*write)(FILE *, const json_t *), const json_t *report,
                           GsError *err) {
    if (!path || !json_array_size(json_object_get(report, "targets")))
        return GS_OK;
    if (is_dash(path)) {
        write(stdout, report);
        return GS_OK;
    }
    AtomicFile file;
    GS_TRY(atomic_file_open(path, &file, err));
    write(file.stream, report);
    GsStatus status = atomic_file_commit(&file, err);
    atomic_file_discard(&file);
    return status;
}

int command_compare(Request *request) {
    Page page = page_on(is_dash(request->json_path) || is_dash(request->html_path) ? stderr : stdout);
    /* With --ncu, all that is named makes one target, as several sources do. */
    u32 count = request->nsight_path ? 1 : MAX(request->targets.count, 1);
    json_t *targets = json_array(), *totals = json_object();
    int status = EXIT_SUCCESS;
    size_t launch_count = 0;
    for (u32 i = 0; i < count && !interruption(); i++) {
        Request single = *request;
        if (count > 1)
            single.targets = (Words){.items = request->targets.items + i, .count = 1};
        json_t *target = compare_target(single);
        const json_t *launches = json_object_get(target, "launches");
        status = MAX(status, !target ? EXIT_ERROR : comparison_agrees(target) ? EXIT_SUCCESS : EXIT_FINDING);
        if (!target)
            continue;
        comparison_print(&page, target, count == 1, request->shows_all);
        fflush(page.out);
        for (size_t j = 0; j < json_array_size(launches); j++, launch_count++)
            comparison_tally(totals, json_array_get(launches, j));
        json_array_append_new(targets, target);
    }
    if (launch_count > 1)
        comparison_print_totals(&page, totals);
    json_t *report = json_pack("{s:i, s:o, s:o, s:i}", "exit_status", status, "totals", totals, "targets", targets,
                               "targets_left_out", (int)(count - json_array_size(targets)));
    GsError err;
    if (write_file(request->json_path, write_json, report, &err) != GS_OK)
        status = diagnose(&err);
    if (write_file(request->html_path, html_comparison_write, report, &err) != GS_OK)
        status = diagnose(&err);
    json_decref(report);
    return status;
}
