#include "frontend/trace/replay.h"

#include "frontend/demangle.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"
#include "frontend/trace/results.h"
#include "frontend/trace/taint.h"
#include "frontend/trace/writer.h"

#include <string.h>

enum { SHOWN_ELEMENTS = 8, SHOWN_BUFFERS = 12 };

typedef struct {
    Session *session;
    Stage stage;
    TraceWriter *writer; /* for --save */
    Map quoted;          /* the programs and files whose source has been looked for */
    u32 buffers_shown;
    bool stopped; /* typed launches after a failed one would start from the wrong memory */
} Replay;

static bool first_time(Replay *replay, const void *key, size_t length) {
    void **seen = map_slot_bytes(&replay->quoted, key, length);
    bool first = !*seen;
    *seen = replay;
    return first;
}

/* As JSON text, or NULL. A typed trace names its buffers as it likes, so the source's accesses can't be matched. */
static char *phrases_of(const Trace *trace, const char *file) {
    json_t *phrase, *all = json_object_get(json_object_get(trace_header(trace), "phrases"), file);
    if (!all)
        return NULL;
    json_t *kept = json_array();
    size_t i;
    json_array_foreach(all, i, phrase)
        if (json_object_get(trace_header(trace), "recorded") || !json_object_get(phrase, "array"))
            json_array_append(kept, phrase);
    char *text = json_dumps(kept, JSON_COMPACT);
    json_decref(kept);
    return text;
}

/* From the copy that the trace lists, or else from a file of that name beside it. */
static void quote_file(Replay *replay, const char *file) {
    const Trace *trace = replay->stage.trace;
    const char *copy = json_string_value(json_object_get(json_object_get(trace_header(trace), "sources"), file));
    const char *const *names = copy ? KEYS(copy) : KEYS(file, path_name(file));
    char *phrases = phrases_of(trace, file);
    FileBytes text = {0};
    GsError err;
    for (; *names && !text.data; names++)
        if (trace_file_read_text(trace_folder(trace), *names, MAX_TRACE_VALUE_BYTES, &text, &err) == GS_OK)
            session_add_source(replay->session, file, text.data, text.size, phrases);
    if (copy && !text.data)
        session_add_note(replay->session, "source lines are not quoted: %s", err.message);
    free(text.data);
    free(phrases);
}

static void quote_sources(Replay *replay) {
    const Program *program = replay->stage.program;
    if (!first_time(replay, &program, sizeof program))
        return;
    for (u32 i = 0; i < program->line_count; i++)
        if (first_time(replay, program->lines[i].file, strlen(program->lines[i].file)))
            quote_file(replay, program->lines[i].file);
}

static void show_buffer(Replay *replay, const Buffer *buffer) {
    if (!buffer->shown && (!buffer->written || replay->buffers_shown++ >= SHOWN_BUFFERS))
        return;
    u64 count = MIN(buffer->count, buffer->shown ? buffer->shown : SHOWN_ELEMENTS);
    char list[3584] = "";
    size_t used = 0;
    u64 i = 0;
    for (; i < count && used + 2 * sizeof(ElementText) < sizeof list; i++) {
        u64 bits = element_load(buffer->element, buffer->allocation->bytes + i * buffer->element->bytes);
        used += (size_t)sprintf(list + used, "%s%s", i ? ", " : "", element_text(buffer->element, bits).text);
    }
    session_add_note(replay->session, "%s = [%s%s] (%s %s)", buffer->name, list, i < buffer->count ? ", ..." : "",
                     grouped(buffer->count).text, buffer->element->name);
}

static void note_written_buffers(Replay *replay, const LaunchResult *run) {
    Buffers *buffers = &replay->stage.buffers;
    for (u32 i = 0; i < run->touch_count; i++) {
        const Allocation *allocation = memory_find(buffers->memory, run->touches[i].allocation_address);
        if (!allocation || !allocation->name || !insn_writes_memory(run->touches[i].insn))
            continue;
        Buffer *lasting = map_get(&buffers->lasting, allocation->name);
        if (lasting && lasting->allocation == allocation)
            lasting->written = true;
        FOR_EACH(buffer, &buffers->passing)
            (*buffer)->written |= (*buffer)->allocation == allocation;
    }
}

static bool allocates(const PtxModule *module) {
    for (u32 i = 0; i < ptx_module_source_count(module); i++) {
        PtxSource source = ptx_module_source(module, i);
        if (memmem(source.text, source.length, " malloc", strlen(" malloc")) ||
            memmem(source.text, source.length, " free\n", strlen(" free\n")))
            return true;
    }
    return false;
}

/* A launch that finished when it was recorded may fail here on a pointer that nothing could translate. That is a
 * limit of the replay, and no finding about the program. */
static GsStatus check_untranslated(const Stage *stage, const json_t *entry, const LaunchResult *run, GsError *err) {
    if (!run->faulted || !run->findings.count || !entry_is_recorded(entry) || json_object_get(entry, "no_results"))
        return GS_OK;
    const Finding *fault = &VEC_LAST(&run->findings);
    const char *kind = NULL;
    if (fault->kind == FINDING_INVALID_CALL)
        kind = "function pointer";
    else if ((fault->kind == FINDING_OUT_OF_BOUNDS || fault->kind == FINDING_INVALID_FREE) &&
             allocates(stage->module->ptx))
        kind = "device-heap pointer";
    if (!kind)
        return GS_OK;
    return gs_fail(err, GS_UNSUPPORTED,
                   "%s seems to use a recorded %s that cannot be translated (%s); give gpusim the program itself",
                   stage->program->functions[0].name, kind, fault->message);
}

static GsStatus report_results(Replay *replay, const json_t *entry, u32 index, const LaunchResult *run, GsError *err) {
    Results results;
    GsStatus status = results_check(&replay->stage, entry, run, &results, err);
    if (status == GS_OK && results.bytes)
        session_add_result_check(replay->session, &(ResultCheck){.verdict = results.verdict,
                                                                 .kernel = replay->stage.program->functions[0].name,
                                                                 .launch = index,
                                                                 .bytes = results.bytes,
                                                                 .message = results.message,
                                                                 .place = results.place});
    free(results.message);
    note_written_buffers(replay, run);
    FOR_EACH(buffer, &replay->stage.buffers.passing)
        show_buffer(replay, *buffer);
    return status;
}

static void pass_on_measured_splits(const json_t *entry, SessionLaunch *launch) {
    const json_t *branches = json_object_get(json_object_get(entry, "hardware"), "branches");
    for (size_t i = 0; i < json_array_size(branches); i++) {
        const json_t *branch = json_array_get(branches, i);
        session_set_measured_splits(launch, (u32)json_integer_value(json_object_get(branch, "ptx_line")),
                                    (u64)json_integer_value(json_object_get(branch, "splits")));
    }
}

static GsStatus conclude(Replay *replay, const json_t *entry, u32 index, SessionLaunch *launch, GsError *err) {
    const LaunchResult *run = session_result(launch);
    if (run->output_length)
        fwrite(run->output, 1, run->output_length, stdout);
    GS_TRY(check_untranslated(&replay->stage, entry, run, err));
    if (!replay->stage.modules.replacement_count)
        pass_on_measured_splits(entry, launch);
    session_finish(launch);
    const char *unchecked = json_string_value(json_object_get(entry, "no_results"));
    if (unchecked)
        session_add_note(replay->session, "the trace has no results for a launch of %s: %s",
                         replay->stage.program->functions[0].name, unchecked);
    return run->faulted ? GS_OK : report_results(replay, entry, index, run, err);
}

/* A launch that cannot be explored is still compared in all else. */
static void explore_measured(Replay *replay, const json_t *entry) {
    const json_t *watched = json_object_get(json_object_get(json_object_get(entry, "hardware"), "outcomes"), "watch");
    ExploreRequest request = {0};
    Findings invalid = {0};
    GsError err;
    GsStatus status = GS_OK;
    for (size_t i = 0; i < json_array_size(watched) && status == GS_OK; i++)
        if (json_is_string(json_array_get(watched, i)))
            status = explore_request_watch(&request, json_string_value(json_array_get(watched, i)), &err);
    if (status == GS_OK && request.watch_count &&
        launch_validate(replay->stage.device, &replay->stage.launch, &invalid) == LAUNCH_VALID)
        status = session_explore(replay->session, &replay->stage.launch, &request, &err);
    if (status != GS_OK)
        session_add_note(replay->session, "the possible outcomes are unknown: %s", err.message);
    findings_free(&invalid);
}

static GsStatus run_staged(Replay *replay, const json_t *entry, u32 index, GsError *err) {
    Stage *stage = &replay->stage;
    PendingLaunch *pending = NULL;
    SessionLaunch *launch = NULL;
    quote_sources(replay);
    if (session_options(replay->session)->explores_measured)
        explore_measured(replay, entry);
    if (replay->writer) {
        TracedLaunch traced = traced_launch(stage->module->ptx, &stage->launch, 0);
        GS_TRY(trace_before_launch(replay->writer, &traced, simulated_memory(stage->device), &pending, err));
    }
    GsStatus status = session_execute(replay->session, &stage->launch, &launch, err);
    bool failed = !launch || session_result(launch)->faulted;
    replay->stopped |= failed;
    GsError later;
    GsStatus saved = pending ? trace_after_launch(replay->writer, pending, failed ? "it did not finish" : NULL,
                                                  status == GS_OK ? err : &later)
                             : GS_OK;
    status = status == GS_OK ? saved : status;
    if (status == GS_OK && launch)
        status = conclude(replay, entry, index, launch, err);
    session_release(launch);
    return status;
}

static GsStatus replay_launch(void *context, json_t *entry, u32 index, GsError *err) {
    Replay *replay = context;
    const char *kernel = "", *skipped = NULL;
    GS_TRY(field_text(entry, "kernel", &kernel, err));
    GS_TRY(field_text(entry, "skipped", &skipped, err));
    /* A recorded launch needs none before it. */
    bool independent = entry_is_recorded(entry) || skipped;
    if (independent ? !kernel_pattern_matches(session_options(replay->session)->kernel_pattern, kernel)
                    : replay->stopped)
        return GS_OK;
    if (skipped) {
        char *name = demangle(kernel);
        session_add_note(replay->session, "%.60s was not recorded: %s", name, skipped);
        free(name);
        return GS_OK;
    }
    GsStatus status = stage_launch(&replay->stage, entry, err);
    if (status == GS_OK)
        status = run_staged(replay, entry, index, err);
    if (status != GS_UNSUPPORTED || !independent)
        return status;
    session_add_error(replay->session, err);
    *err = (GsError){0};
    return GS_OK;
}

GsStatus trace_replay(Trace *trace, const PtxSource *ptx, u32 ptx_count, Session *session, GsError *err) {
    Device *device = session_device(session);
    Replay replay = {.session = session, .stage = stage_create(trace, device, ptx, ptx_count)};
    session_take_arrays_from(session, &replay.stage.arrays);
    const char *save_folder = session_options(session)->save_folder;
    GsStatus status = GS_OK;
    if (*save_folder)
        status = trace_writer_open(save_folder, device->options.gpu.name, false, &replay.writer, err);
    if (status == GS_OK)
        status = trace_visit(trace, replay_launch, &replay, err);
    if (status == GS_OK && !replay.stopped)
        FOR_EACH(entry, &replay.stage.buffers.lasting)
            show_buffer(&replay, entry->value);
    fflush(stdout);
    trace_writer_close(replay.writer);
    stage_free(&replay.stage);
    map_free(&replay.quoted);
    return status;
}
