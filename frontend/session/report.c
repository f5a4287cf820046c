#include "frontend/session/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define KEEP(report, item) arena_copy(&(report)->arena, (item), 1, sizeof *(item))

#define KEEP_ITEMS(report, vec) \
    ((vec)->items = arena_copy(&(report)->arena, (vec)->items, (vec)->count, sizeof *(vec)->items))

static char *keep_text(Report *report, const char *text) {
    return text ? arena_text(&report->arena, text, strlen(text)) : NULL;
}

/* The key's slot, or NULL if the key is new and the map is full. */
static void **bounded_slot(Map *map, const char *key) {
    return map->count < MOST_REPORTED || map_get(map, key) ? map_slot(map, key) : NULL;
}

static void add_kernel(Report *report, const KernelRecord *record) {
    void **slot = map_slot_bytes(&report->kernels, &record->id, sizeof record->id);
    if (*slot)
        return;
    KernelReport *kernel = *slot = ARENA_ARRAY(&report->arena, KernelReport, 1);
    kernel->name = keep_text(report, record->name);
    kernel->symbol = keep_text(report, record->symbol);
    kernel->registers_per_thread = record->registers_per_thread;
    kernel->static_shared_bytes = record->static_shared_bytes;
    kernel->lines.items = ARENA_ARRAY(&report->arena, LineReport, record->lines.count);
    FOR_EACH(line, &record->lines)
        kernel->lines.items[kernel->lines.count++].at = (SourceLine){keep_text(report, line->file), line->line};
    kernel->outline = record->outline;
    KEEP_ITEMS(report, &kernel->outline);
    FOR_EACH(block, &kernel->outline) {
        block->entry_of = keep_text(report, block->entry_of);
        KEEP_ITEMS(report, &block->successors);
        KEEP_ITEMS(report, &block->lines);
        KEEP_ITEMS(report, &block->instructions);
        FOR_EACH(instruction, &block->instructions)
            instruction->text = keep_text(report, instruction->text);
    }
    kernel->visits = ARENA_ARRAY(&report->arena, Visits, kernel->outline.count);
}

static KernelReport *find_kernel(const Report *report, u64 id) {
    return map_get_bytes(&report->kernels, &id, sizeof id);
}

KernelReport *report_kernel_of(const Report *report, const LaunchRecord *launch) {
    KernelReport *kernel = find_kernel(report, launch->kernel);
    if (!kernel)
        return NULL;
    FOR_EACH(line, &launch->lines)
        if (line->line >= kernel->lines.count)
            return NULL;
    FOR_EACH(branch, &launch->branches)
        if (branch->line >= kernel->lines.count)
            return NULL;
    return kernel;
}

const BranchCount *kernel_branch(const KernelReport *kernel, const OutlineBlock *block) {
    u32 key[] = {block->test_line, block->test_ptx_line};
    return map_get_bytes(&kernel->branches, key, sizeof key);
}

const u64 *kernel_measured_splits(const KernelReport *kernel, const OutlineBlock *block) {
    if (kernel->measured_launches != kernel->launches)
        return NULL;
    return map_get_bytes(&kernel->measured_splits, &block->test_ptx_line, sizeof block->test_ptx_line);
}

static void add_measured(Report *report, KernelReport *kernel, const MeasuredBranches *measured) {
    kernel->measured_launches += measured->count > 0;
    FOR_EACH(branch, measured) {
        void **slot = map_slot_bytes(&kernel->measured_splits, &branch->ptx_line, sizeof branch->ptx_line);
        if (!*slot)
            *slot = ARENA_ARRAY(&report->arena, u64, 1);
        *(u64 *)*slot += branch->splits;
    }
}

static void add_branch(Report *report, KernelReport *kernel, const BranchCount *branch) {
    u32 key[] = {branch->line, branch->ptx_line};
    void **slot = map_slot_bytes(&kernel->branches, key, sizeof key);
    BranchCount *sum = *slot;
    if (!sum) {
        *slot = KEEP(report, branch);
        return;
    }
    sum->reached += branch->reached;
    sum->splits += branch->splits;
    sum->warps += branch->warps;
}

static void keep_split_map(KernelReport *kernel, const LaunchRecord *launch) {
    SplitMap *map = &kernel->split_map;
    if (!launch->split_warps.count || !launch->blocks || launch->total.divergent_warps <= map->split_warps)
        return;
    map->launch = kernel->launches;
    map->grid = launch->grid;
    map->warps_per_block = launch->warps / launch->blocks;
    map->split_warps = launch->total.divergent_warps;
    map->cells.count = 0;
    FOR_EACH(warps, &launch->split_warps)
        VEC_PUSH(&map->cells, *warps);
}

static void add_launch(Report *report, const LaunchRecord *launch) {
    KernelReport *kernel = report_kernel_of(report, launch);
    if (!kernel)
        return;
    report->launches++;
    if (kernel->launches++ == 0) {
        kernel->grid = launch->grid;
        kernel->block = launch->block;
        kernel->dynamic_shared_bytes = launch->dynamic_shared_bytes;
        kernel->blocks_per_sm = launch->blocks_per_sm;
    }
    kernel->shapes_vary |= memcmp(&kernel->grid, &launch->grid, sizeof(Dim3)) != 0 ||
                           memcmp(&kernel->block, &launch->block, sizeof(Dim3)) != 0 ||
                           kernel->dynamic_shared_bytes != launch->dynamic_shared_bytes;
    kernel->still_running = false;
    kernel->blocks += launch->blocks;
    kernel->warps += launch->warps;
    kernel->stopped_launches += launch->faulted;
    counters_add(&kernel->total, &launch->total);
    FOR_EACH(line, &launch->lines)
        counters_add(&kernel->lines.items[line->line].counters, &line->counters);
    FOR_EACH(branch, &launch->branches)
        add_branch(report, kernel, branch);
    add_measured(report, kernel, &launch->measured);
    keep_split_map(kernel, launch);
    for (u32 i = 0; i < MIN(launch->visits.count, kernel->outline.count); i++) {
        kernel->visits[i].warps += launch->visits.items[i].warps;
        kernel->visits[i].lanes += launch->visits.items[i].lanes;
    }
}

static void mark_running(Report *report, u64 id) {
    KernelReport *kernel = find_kernel(report, id);
    if (kernel)
        kernel->still_running = true;
}

/* Findings of one kind, in one kernel and at the same lines are one finding. */
static char *finding_key(const FindingRecord *record) {
    const Finding *finding = &record->finding;
    char *key = must_format("%d %s %s", finding->kind, record->kernel ? record->kernel : "",
                            finding->places.count ? "" : finding->message);
    FOR_EACH(place, &finding->places) {
        char *longer = must_format("%s %s:%u", key, place->file, place->line);
        free(key);
        key = longer;
    }
    return key;
}

static FindingRecord *keep_finding(Report *report, const FindingRecord *record) {
    FindingRecord *kept = KEEP(report, record);
    Finding *finding = &kept->finding;
    kept->kernel = keep_text(report, kept->kernel);
    finding->message = keep_text(report, finding->message);
    finding->hint = keep_text(report, finding->hint);
    KEEP_ITEMS(report, &finding->places);
    FOR_EACH(place, &finding->places) {
        place->file = keep_text(report, place->file);
        place->role = keep_text(report, place->role);
    }
    return kept;
}

static void add_finding(Report *report, const FindingRecord *record) {
    char *key = finding_key(record);
    void **slot = bounded_slot(&report->findings, key);
    free(key);
    if (!slot)
        report->findings_left_out++;
    else if (*slot)
        ((FindingRecord *)*slot)->finding.count += record->finding.count;
    else
        *slot = keep_finding(report, record);
}

static void add_result_check(Report *report, ResultCheck check) {
    report->results[check.verdict].launches++;
    report->results[check.verdict].bytes += check.bytes;
    if (check.verdict == RESULT_IDENTICAL || report->differences.count == MOST_REPORTED)
        return;
    check.kernel = keep_text(report, check.kernel);
    check.message = keep_text(report, check.message ? check.message : "");
    VEC_PUSH(&report->differences, check);
}

/* The first study stands, but audits of barriers come one kernel at a time. */
static void add_study(Report *report, json_t *study) {
    json_object_update(json_object_get(report->study, "barrier_audit"), json_object_get(study, "barrier_audit"));
    if (report->study)
        json_decref(study);
    else
        report->study = study;
}

static void add_census(Report *report, CensusRecord census) {
    KernelReport *kernel = find_kernel(report, census.kernel);
    if (!kernel || kernel->census)
        return;
    kernel->census = json_loads(census.json, 0, NULL);
    kernel->heat_maps = json_incref(json_object_get(kernel->census, "heat_maps"));
    json_object_del(kernel->census, "heat_maps");
}

static void add_span(Report *report, const TimeSpan *span) {
    SpanTally *tally = &report->spans[span->kind];
    tally->count++;
    tally->bytes += span->bytes;
    tally->ns += span->duration_ns;
    report->last_span_end_ns = MAX(report->last_span_end_ns, span->start_ns + span->duration_ns);
}

static void add_source(Report *report, SourceRecord source) {
    void **slot = map_slot(&report->sources, source.file);
    if (*slot)
        return;
    source.file = keep_text(report, source.file);
    source.text = arena_text(&report->arena, source.text, source.length);
    source.phrases = keep_text(report, source.phrases);
    *slot = KEEP(report, &source);
}

void report_add_note(Report *report, const char *format, ...) {
    char note[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof note, format, args);
    va_end(args);
    bounded_slot(&report->notes, note);
}

void report_add_error(Report *report, const GsError *error) {
    char *key = must_format("%s:%u:%u %s", error->file, error->line, error->column, error->message);
    void **slot = bounded_slot(&report->errors, key);
    free(key);
    if (slot && !*slot)
        *slot = KEEP(report, error);
}

static void add_record(void *context, const Record *record) {
    Report *report = context;
    switch (record->kind) {
    case RECORD_DEVICE:
        report->sessions++;
        report->device = record->device;
        break;
    case RECORD_KERNEL: add_kernel(report, &record->kernel); break;
    case RECORD_RUNNING: mark_running(report, record->running_kernel); break;
    case RECORD_LAUNCH: add_launch(report, &record->launch); break;
    case RECORD_FINDING: add_finding(report, &record->finding); break;
    case RECORD_RESULT_CHECK: add_result_check(report, record->result_check); break;
    case RECORD_STUDY: add_study(report, json_loads(record->note, 0, NULL)); break;
    case RECORD_PASSED_OVER:
        report->passed_over = report->passed_over ? report->passed_over : keep_text(report, record->note);
        break;
    case RECORD_NOTE: report_add_note(report, "%s", record->note); break;
    case RECORD_ERROR: report_add_error(report, &record->error); break;
    case RECORD_CENSUS: add_census(report, record->census); break;
    case RECORD_SPAN: add_span(report, &record->span); break;
    case RECORD_SOURCE: add_source(report, record->source); break;
    }
}

void report_read(Report *report, Journal *journal) {
    GsError err;
    if (journal_visit(journal, add_record, report, &err) != GS_OK)
        report_add_error(report, &err);
}

void report_free(Report *report) {
    FOR_EACH(entry, &report->kernels) {
        KernelReport *kernel = entry->value;
        map_free(&kernel->branches);
        json_decref(kernel->census);
        json_decref(kernel->heat_maps);
        VEC_FREE(&kernel->split_map.cells);
        map_free(&kernel->measured_splits);
    }
    map_free(&report->kernels);
    map_free(&report->findings);
    VEC_FREE(&report->differences);
    map_free(&report->notes);
    map_free(&report->errors);
    map_free(&report->sources);
    json_decref(report->study);
    arena_free(&report->arena);
    *report = (Report){0};
}
