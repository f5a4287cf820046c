#include "tools/gpusim/report/json_report.h"

#include "frontend/text.h"
#include "tools/gpusim/report/profile_text.h"
#include "tools/gpusim/report/time_report.h"

#include <string.h>
#include <xxhash.h>

enum { REPORT_VERSION = 1, HOTSPOTS_LISTED = 20, RECENT_LAUNCHES = 256 };

/* A NULL value leaves the key out. */
static void set(json_t *object, const char *key, json_t *value) {
    if (value)
        json_object_set_new_nocheck(object, key, value);
}

static void set_number(json_t *object, const char *key, u64 number) {
    set(object, key, json_integer((json_int_t)number));
}

static void set_text(json_t *object, const char *key, const char *text) {
    set(object, key, json_text(text));
}

static void set_dim3(json_t *object, const char *key, Dim3 dim) {
    set(object, key, json_dim3(dim));
}

static json_t *add_object(json_t *array) {
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

static json_t *set_array(json_t *object, const char *key) {
    json_t *array = json_array();
    set(object, key, array);
    return array;
}

static void set_counters(json_t *object, const Counters *counters, bool with_zeros) {
    json_t *values = json_object();
#define X(name)                       \
    if (with_zeros || counters->name) \
        set_number(values, #name, counters->name);
    RUN_COUNTERS(X)
    with_zeros &= counters_are_profiled(counters);
    PROFILE_COUNTERS(X)
#undef X
    set(object, "counters", values);
}

/* `texts` may be NULL. */
static json_t *add_place(json_t *array, SourceLine at, SourceTexts *texts) {
    json_t *place = add_object(array);
    set_text(place, "file", at.file);
    set_number(place, "line", at.line);
    set_text(place, "text", texts ? source_text(texts, at) : NULL);
    return place;
}

static void add_branch(json_t *array, const KernelReport *kernel, const BranchCount *branch) {
    json_t *object = add_place(array, kernel->lines.items[branch->line].at, NULL);
    set_number(object, "ptx_line", branch->ptx_line);
    set_number(object, "reached", branch->reached);
    set_number(object, "splits", branch->splits);
    set_number(object, "warps", branch->warps);
}

json_t *json_report_launch(const Gpu *gpu, const KernelReport *kernel, const LaunchRecord *launch) {
    json_t *object = json_object();
    set_text(object, "kernel", kernel->name);
    set_dim3(object, "grid", launch->grid);
    set_dim3(object, "block", launch->block);
    set_number(object, "dynamic_shared_bytes", launch->dynamic_shared_bytes);
    set_number(object, "blocks", launch->blocks);
    set_number(object, "warps", launch->warps);
    set_number(object, "blocks_per_sm", launch->blocks_per_sm);
    if (counters_are_profiled(&launch->total)) {
        set_text(object, "occupancy_limit",
                 occupancy_of(gpu, kernel, launch->block, launch->dynamic_shared_bytes).limit);
        set(object, "estimated_seconds", json_real(estimated_seconds(gpu, &launch->total)));
    }
    set(object, "completed", json_boolean(!launch->faulted));
    set_counters(object, &launch->total, true);
    json_t *lines = set_array(object, "lines"), *branches = set_array(object, "branches");
    FOR_EACH(line, &launch->lines)
        set_counters(add_place(lines, kernel->lines.items[line->line].at, NULL), &line->counters, false);
    FOR_EACH(branch, &launch->branches)
        add_branch(branches, kernel, branch);
    return object;
}

static void add_kernel(json_t *array, const KernelReport *kernel, SourceTexts *texts) {
    json_t *object = add_object(array);
    set_text(object, "kernel", kernel->name);
    set_text(object, "symbol", kernel->symbol);
    if (kernel->registers_per_thread)
        set_number(object, "registers_per_thread", kernel->registers_per_thread);
    set_number(object, "static_shared_bytes", kernel->static_shared_bytes);
    set_number(object, "launches", kernel->launches);
    set_number(object, "blocks", kernel->blocks);
    set_number(object, "warps", kernel->warps);
    set_counters(object, &kernel->total, true);
    set(object, "census", json_incref(kernel->census));
    json_t *lines = set_array(object, "lines"), *branches = set_array(object, "branches");
    LineList executed = lines_in_source_order(kernel);
    FOR_EACH(line, &executed)
        set_counters(add_place(lines, (*line)->at, texts), &(*line)->counters, false);
    VEC_FREE(&executed);
    FOR_EACH(entry, &kernel->branches)
        add_branch(branches, kernel, entry->value);
}

static void add_finding(json_t *array, const FindingRecord *record, SourceTexts *texts) {
    const Finding *finding = &record->finding;
    json_t *object = add_object(array);
    set_text(object, "kind", finding_kind_name(finding->kind));
    set_text(object, "message", finding->message);
    set_text(object, "hint", finding->hint);
    set_text(object, "kernel", record->kernel);
    set_number(object, "count", finding->count);
    json_t *locations = set_array(object, "locations");
    FOR_EACH(place, &finding->places) {
        json_t *location = add_place(locations, (SourceLine){place->file, place->line}, texts);
        set_text(location, "role", place->role);
        if (place->has_thread) {
            set_dim3(location, "block", place->block);
            set_dim3(location, "thread", place->thread);
        }
    }
}

static json_t *results_json(const Report *report) {
    static const char *const verdicts[] = {
        [RESULT_IDENTICAL] = "identical", [RESULT_EXPLAINED] = "explained", [RESULT_DIFFERENT] = "different"};
    if (!report->results[RESULT_IDENTICAL].launches && !report->differences.count)
        return NULL;
    json_t *object = json_object();
    u64 bytes = 0;
    for (size_t verdict = 0; verdict < COUNT_OF(verdicts); verdict++) {
        set_number(object, verdicts[verdict], report->results[verdict].launches);
        bytes += report->results[verdict].bytes;
    }
    set_number(object, "bytes", bytes);
    json_t *differences = set_array(object, "differences");
    FOR_EACH(check, &report->differences) {
        json_t *difference = add_object(differences);
        set_number(difference, "launch", check->launch);
        set_text(difference, "kernel", check->kernel);
        set_text(difference, "verdict", verdicts[check->verdict]);
        set_text(difference, "message", check->message);
    }
    return object;
}

static void add_error(json_t *array, const GsError *error) {
    json_t *object = add_object(array);
    set_text(object, "message", error->message);
    if (error->file[0])
        set_text(object, "file", error->file);
    if (error->line)
        set_number(object, "line", error->line);
    if (error->column)
        set_number(object, "column", error->column);
}

static json_t *settings_json(const Report *report) {
    json_t *object = json_object();
    set_text(object, "gpu", report->device.gpu.name);
    set_number(object, "seed", report->device.seed);
    set_number(object, "burst_bytes", report->device.burst_bytes);
    set_number(object, "threads", report->device.threads);
    set_text(object, "vector", vector_level_name(report->device.vector_level));
    return object;
}

static void set_ending(json_t *root, const Simulation *simulation) {
    set_number(root, "exit_status", (u64)simulation_exit_status(simulation));
    set(root, "interrupted", json_boolean(interruption()));
    if (simulation->target.kind == TARGET_TRACE || !simulation->started)
        return;
    Ending ending = simulation->ending;
    set(root, "program",
        json_pack("{si}", ending.signal ? "signal" : "exit_status", ending.signal ? ending.signal : ending.status));
}

static void add_hotspots(json_t *array, const KernelList *kernels, SourceTexts *texts) {
    Hotspots hotspots = find_hotspots(kernels);
    hotspots.count = MIN(hotspots.count, HOTSPOTS_LISTED);
    FOR_EACH(hotspot, &hotspots) {
        const Waste *waste = hotspot->waste;
        u64 amount = waste->amount(&hotspot->line->counters);
        json_t *object = add_place(array, hotspot->line->at, texts);
        set_number(object, "kernel", hotspot->kernel);
        set_text(object, "kind", waste->name);
        set(object, "amount", json_sprintf("%s %s", grouped(amount).text, amount == 1 ? waste->one : waste->many));
        set_number(object, "extra_passes", hotspot->extra_passes);
        set_text(object, "hint", waste->hint);
    }
    VEC_FREE(&hotspots);
}

json_t *json_report_overview(const Simulation *simulation, const KernelList *kernels, SourceTexts *texts) {
    const Report *report = &simulation->report;
    json_t *root = json_object();
    set_number(root, "version", REPORT_VERSION);
    set_text(root, "gpusim", GPUSIM_VERSION);
    set_text(root, "target", simulation->request->targets.items[0]);
    set(root, "settings", report->sessions ? settings_json(report) : NULL);
    set_ending(root, simulation);
    json_t *errors = set_array(root, "errors"), *findings = set_array(root, "findings");
    FOR_EACH(entry, &report->errors)
        add_error(errors, entry->value);
    FOR_EACH(entry, &report->findings)
        add_finding(findings, entry->value, texts);
    if (report->findings_left_out)
        set_number(root, "findings_left_out", report->findings_left_out);
    set(root, "results", results_json(report));
    set(root, "estimated_time", time_json(report));
    if (report->study)
        json_object_update(root, report->study);
    json_t *notes = set_array(root, "notes");
    FOR_EACH(entry, &report->notes)
        json_array_append_new(notes, json_text(entry->key));
    add_hotspots(set_array(root, "hotspots"), kernels, texts);
    json_t *sums = set_array(root, "kernels");
    FOR_EACH(kernel, kernels)
        add_kernel(sums, *kernel, texts);
    return root;
}

/* Programs repeat their launches, and a launch's text takes far longer to make than to find. */
typedef struct {
    XXH128_hash_t record;
    char *text;
} RecentLaunch;

typedef struct {
    FILE *out;
    const Report *report;
    const char *separator;
    int interruptions; /* before the writing began */
    RecentLaunch recent[RECENT_LAUNCHES];
} LaunchWriter;

static const char *launch_text(LaunchWriter *writer, const KernelReport *kernel, const Record *record) {
    size_t size = record_encode(record, NULL, 0);
    u8 *bytes = NEW_ARRAY(u8, size);
    record_encode(record, bytes, size);
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    free(bytes);
    RecentLaunch *recent = &writer->recent[hash.low64 % RECENT_LAUNCHES];
    if (!recent->text || !XXH128_isEqual(recent->record, hash)) {
        json_t *launch = json_report_launch(&writer->report->device.gpu, kernel, &record->launch);
        free(recent->text);
        *recent = (RecentLaunch){hash, json_dumps(launch, JSON_COMPACT)};
        json_decref(launch);
    }
    return recent->text;
}

static void write_launch(void *context, const Record *record) {
    LaunchWriter *writer = context;
    if (record->kind != RECORD_LAUNCH || interruption_count() != writer->interruptions || ferror(writer->out))
        return;
    const KernelReport *kernel = report_kernel_of(writer->report, &record->launch);
    if (!kernel)
        return;
    fputs(writer->separator, writer->out);
    fputs(launch_text(writer, kernel, record), writer->out);
    writer->separator = ",\n";
}

/* There may be millions of launches, so they go from the journal to the file one at a time, a line each. */
GsStatus json_report_write(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err) {
    LaunchWriter writer = {out, &simulation->report, "\n", .interruptions = interruption_count()};
    KernelList kernels = kernels_by_work(&simulation->report);
    json_t *root = json_report_overview(simulation, &kernels, texts);
    VEC_FREE(&kernels);
    char *text = json_dumps(root, JSON_INDENT(1) | JSON_EMBED);
    fprintf(out, "{%.*s,\n \"launches\": [", (int)strlen(text) - 1, text);
    free(text);
    json_decref(root);
    journal_visit(simulation->journal, write_launch, &writer, err); /* if records were lost, the errors say so */
    fputs("\n ]\n}\n", out);
    for (u32 i = 0; i < RECENT_LAUNCHES; i++)
        free(writer.recent[i].text);
    if (interruption_count() != writer.interruptions)
        return gs_fail(err, GS_SYSTEM, "interrupted, so the JSON report was not written");
    return GS_OK;
}
