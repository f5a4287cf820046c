#include "tools/gpusim/report/time_report.h"

#include "frontend/text.h"
#include "tools/gpusim/process.h"

static const struct {
    const char *key, *words;
} kinds[] = {
#define X(id, key, words) [id] = {key, words},
    SPAN_KINDS(X)
#undef X
};

static f64 microseconds(u64 ns) {
    return (f64)ns / 1000;
}

void time_print(Page *page, const Report *report) {
    page_print(page, "estimated time on the GPUs: %.1f us from start to end, which CUDA's events measure too\n",
               microseconds(report->last_span_end_ns));
    for (SpanKind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        const SpanTally *tally = &report->spans[kind];
        if (!tally->count)
            continue;
        page_print(page, "  %-26s%10.1f us in %s", kinds[kind].words, microseconds(tally->ns),
                   grouped(tally->count).text);
        if (tally->bytes)
            page_print(page, ", of %s bytes", grouped(tally->bytes).text);
        page_print(page, "\n");
    }
}

json_t *time_json(const Report *report) {
    if (!report->last_span_end_ns)
        return NULL;
    json_t *root = json_pack("{s:I}", "elapsed_ns", (json_int_t)report->last_span_end_ns);
    for (SpanKind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        const SpanTally *tally = &report->spans[kind];
        json_object_set_new(root, kinds[kind].key,
                            json_pack("{s:I, s:I, s:I}", "count", (json_int_t)tally->count, "bytes",
                                      (json_int_t)tally->bytes, "ns", (json_int_t)tally->ns));
    }
    return root;
}

typedef struct {
    FILE *out;
    const Simulation *simulation;
    const char *separator;
    Map named_tracks;
    u64 trace_ns;      /* a trace's launches follow each other */
    int interruptions; /* before the writing began */
} TimelineWriter;

/* Takes the event. */
static void write_event(TimelineWriter *writer, json_t *event) {
    fputs(writer->separator, writer->out);
    json_dumpf(event, writer->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
    writer->separator = ",\n";
}

static void write_span(TimelineWriter *writer, const TimeSpan *span) {
    const char *words = kinds[span->kind].words;
    int track[] = {(int)span->process, (int)(span->device * SPAN_KIND_COUNT + span->kind + 1)};
    void **named = map_slot_bytes(&writer->named_tracks, track, sizeof track);
    if (!*named)
        write_event(writer,
                    json_pack("{s:s, s:s, s:i, s:i, s:{s:o}}", "ph", "M", "name", "thread_name", "pid", track[0], "tid",
                              track[1], "args", "name", json_sprintf("GPU %u: %s", span->device, words)));
    *named = writer;
    json_t *name = span->kernel ? json_text(span->kernel) : json_sprintf("%s bytes", grouped(span->bytes).text);
    write_event(writer,
                json_pack("{s:s, s:o, s:s, s:i, s:i, s:f, s:f, s:{s:I}}", "ph", "X", "name", name, "cat",
                          kinds[span->kind].key, "pid", track[0], "tid", track[1], "ts", microseconds(span->start_ns),
                          "dur", microseconds(span->duration_ns), "args", "stream", (json_int_t)span->stream));
}

static void write_trace_launch(TimelineWriter *writer, const LaunchRecord *launch) {
    const Report *report = &writer->simulation->report;
    const KernelReport *kernel = report_kernel_of(report, launch);
    if (!kernel)
        return;
    TimeSpan span = {SPAN_KERNEL, kernel->name, .process = 1, .start_ns = writer->trace_ns,
                     .duration_ns = cycles_as_ns(launch->total.cycles, report->device.gpu.clock_khz)};
    write_span(writer, &span);
    writer->trace_ns += span.duration_ns;
}

static void write_record(void *context, const Record *record) {
    TimelineWriter *writer = context;
    if (interruption_count() != writer->interruptions)
        return;
    if (record->kind == RECORD_SPAN)
        write_span(writer, &record->span);
    else if (record->kind == RECORD_LAUNCH && writer->simulation->target.kind == TARGET_TRACE)
        write_trace_launch(writer, &record->launch);
}

GsStatus timeline_write(FILE *out, const Simulation *simulation, SourceTexts *texts __attribute__((unused)),
                        GsError *err) {
    TimelineWriter writer = {out, simulation, "\n", .interruptions = interruption_count()};
    fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", out);
    journal_visit(simulation->journal, write_record, &writer, err); /* if records were lost, the errors say so */
    fputs("\n]}\n", out);
    map_free(&writer.named_tracks);
    if (interruption_count() != writer.interruptions)
        return gs_fail(err, GS_SYSTEM, "interrupted, so the timeline was not written");
    return GS_OK;
}
