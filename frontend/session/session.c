#include "frontend/session/session.h"

#include "frontend/map.h"
#include "frontend/session/array_census.h"
#include "frontend/session/barrier_verdicts.h"
#include "frontend/session/exploring.h"
#include "frontend/session/journal.h"
#include "frontend/session/progress.h"
#include "frontend/session/stepping.h"
#include "sim/base/clock.h"
#include "sim/profile/profiler.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define SLICE_SECONDS 0.1       /* of a blocking launch, and between two updates of the progress line */
#define LONG_LAUNCH_SECONDS 0.5 /* from here on, progress is shown */

enum { LARGEST_SOURCE = 16 << 20 };

typedef struct {
    u64 id;
    bool selected; /* by --kernel */
    Outline outline;
    bool has_census;
    u64 most_split_warps; /* in a launch that was mapped */
} KnownKernel;

struct Session {
    SessionOptions options;
    Device *device;
    Checker *checker;
    Observer *profiler;
    JournalWriter journal;
    Map kernels;   /* id to KnownKernel */
    Record launch; /* its arrays are reused */
    const Arrays *given_arrays;
    Arrays arrays;
    SourceNames names;
    void (*add_history)(Finding *finding); /* may be NULL */
    u64 selected_launches;
    bool has_studied;
    f64 progress_shown_at; /* 0 when no progress line stands */
};

struct SessionLaunch {
    Session *session;
    Launch launch;
    const Program *program;
    KnownKernel *kernel;
    Run *run;
    Machine *machine; /* if the launch follows a schedule; it owns the run */
    WarpLog *log;     /* likewise, if a warp is followed */
    u64 number;       /* among the selected launches */
    MeasuredBranches measured;
    Findings explored;   /* already reported */
    ArrayCensus counted; /* its census is NULL in most launches */
    f64 started_at;
    bool announced, ended;
};

static const char *name_array(void *context, const Launch *launch, u64 *address) {
    Session *session = context;
    const NamedArray *array = arrays_at(session_arrays(session, launch), session->device->memory, *address);
    *address = array ? array->address : *address;
    return array ? array->name : NULL;
}

GsStatus session_open(const SessionOptions *options, Memory *memory, Session **out, GsError *err) {
    Session *session = NEW(Session);
    session->options = *options;
    session->journal.fd = -1;
    GsStatus status = device_create(&options->device, memory, &session->device, err);
    if (status == GS_OK)
        status = journal_writer_open(session->options.journal, &session->journal, err);
    if (status != GS_OK) {
        session_close(session);
        return status;
    }
    session->device->options.maps_splits = options->draws_maps;
    if (options->analysis == ANALYSIS_CHECK)
        session->checker = checker_create(session->device, name_array, session);
    if (options->analysis == ANALYSIS_PROFILE) {
        session->device->observer = session->profiler = profiler_create(&session->options.device.gpu);
        session->device->options.threads = 1;
    }
    if (session->checker && options->audits_barriers)
        checker_audit_barriers(session->checker);
    journal_append(&session->journal, &(Record){RECORD_DEVICE, .device = session->device->options});
    if (!options->gpu_validated)
        session_add_note(session, "no hardware has validated this description of the %s", options->device.gpu.name);
    *out = session;
    return GS_OK;
}

void session_close(Session *session) {
    if (!session)
        return;
    if (session->device)
        device_destroy(session->device);
    checker_destroy(session->checker);
    profiler_destroy(session->profiler);
    journal_writer_close(&session->journal);
    FOR_EACH(entry, &session->kernels) {
        outline_free(&((KnownKernel *)entry->value)->outline);
        free(entry->value);
    }
    map_free(&session->kernels);
    VEC_FREE(&session->launch.launch.lines);
    VEC_FREE(&session->launch.launch.branches);
    VEC_FREE(&session->launch.launch.visits);
    VEC_FREE(&session->launch.launch.split_warps);
    VEC_FREE(&session->arrays);
    source_names_free(&session->names);
    free(session);
}

Device *session_device(const Session *session) {
    return session->device;
}

Checker *session_checker(const Session *session) {
    return session->checker;
}

const SessionOptions *session_options(const Session *session) {
    return &session->options;
}

void session_take_arrays_from(Session *session, const Arrays *arrays) {
    session->given_arrays = arrays;
}

const Arrays *session_arrays(Session *session, const Launch *launch) {
    if (session->given_arrays)
        return session->given_arrays;
    source_names_find_arrays(&session->names, session->device->memory, launch, &session->arrays);
    return &session->arrays;
}

static u64 hash_text(const char *text, u64 seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* By content, since a module that is loaded again, here or in another process, holds the same kernel. */
static u64 kernel_id(const Program *program) {
    u64 id = hash_text(program->symbol, 0);
    for (u32 i = 0; i < program->function_count; i++)
        id = XXH3_64bits_withSeed(&program->functions[i].insn_count, sizeof(u32), id);
    const char *file = NULL;
    u64 file_hash = 0;
    for (u32 i = 0; i < program->line_count; i++) {
        if (program->lines[i].file != file)
            file_hash = hash_text(file = program->lines[i].file, 0);
        u64 state = id ^ (file_hash + program->lines[i].line);
        id = next_random(&state);
    }
    return id;
}

static KnownKernel *introduce_kernel(Session *session, const Program *program) {
    u64 id = kernel_id(program);
    void **slot = map_slot_bytes(&session->kernels, &id, sizeof id);
    if (*slot)
        return *slot;
    KnownKernel *kernel = *slot = NEW(KnownKernel);
    *kernel = (KnownKernel){id, .selected = kernel_pattern_matches(session->options.kernel_pattern, program->symbol)};
    if (kernel->selected && session->options.records_flow)
        kernel->outline = outline_build(program);
    KernelRecord record = {.id = id,
                           .name = program->functions[0].name,
                           .symbol = program->symbol,
                           .registers_per_thread = program->registers_per_thread,
                           .static_shared_bytes = program->static_shared_bytes,
                           .lines = {.items = program->lines, .count = program->line_count},
                           .outline = kernel->outline};
    journal_append(&session->journal, &(Record){RECORD_KERNEL, .kernel = record});
    return kernel;
}

/* Takes the JSON. */
static void add_study(Session *session, const char *key, json_t *json) {
    json_t *members = json_pack("{s:o}", key, json);
    char *text = json_dumps(members, JSON_COMPACT);
    journal_append(&session->journal, &(Record){RECORD_STUDY, .note = text});
    free(text);
    json_decref(members);
}

static Subject subject_of(Session *session, const Launch *launch) {
    return (Subject){session->device, launch, session_arrays(session, launch), session->selected_launches + 1};
}

void session_take_history_from(Session *session, void (*add)(Finding *finding)) {
    session->add_history = add;
}

static void add_finding(Session *session, const char *kernel, const Finding *finding) {
    journal_append(&session->journal, &(Record){RECORD_FINDING, .finding = {kernel, *finding}});
}

static GsStatus explore(Session *session, const Launch *launch, const ExploreRequest *request, Findings *reported,
                        GsError *err) {
    Subject subject = subject_of(session, launch);
    json_t *exploration;
    GS_TRY(exploring_run(&subject, request, &exploration, reported, err));
    add_study(session, "exploration", exploration);
    FOR_EACH(finding, reported) {
        if (session->add_history)
            session->add_history(finding);
        add_finding(session, kernel_program(launch->kernel)->functions[0].name, finding);
    }
    return GS_OK;
}

GsStatus session_explore(Session *session, const Launch *launch, const ExploreRequest *request, GsError *err) {
    Findings reported = {0};
    GsStatus status = explore(session, launch, request, &reported, err);
    findings_free(&reported);
    return status;
}

/* Whether this is the launch that the command is about. */
static bool is_the_subject(Session *session, const SessionLaunch *started) {
    const SessionOptions *options = &session->options;
    bool wanted = options_study_one_launch(options) && (!options->launch || options->launch == started->number);
    if (!wanted || !started->kernel->selected || session->has_studied)
        return false;
    GsError err;
    GsStatus status = GS_OK;
    if (options->analysis == ANALYSIS_EXPLORE) {
        Subject subject = subject_of(session, &started->launch);
        status = exploring_fits(&subject, &options->explore, &err);
    } else if (options->analysis == ANALYSIS_STEPS) {
        status = stepping_fits(&started->launch, options->warp, &err);
    }
    if (status != GS_OK) {
        gs_context(&err, "%s", started->program->functions[0].name);
        journal_append(&session->journal, &(Record){RECORD_PASSED_OVER, .note = err.message});
    }
    return session->has_studied = status == GS_OK;
}

static GsStatus start_study(Session *session, SessionLaunch *started, GsError *err) {
    const SessionOptions *options = &session->options;
    if (options->analysis == ANALYSIS_EXPLORE) {
        if (explore(session, &started->launch, &options->explore, &started->explored, err) != GS_OK)
            session_add_error(session, err);
        return run_start(session->device, &started->launch, &started->run, err);
    }
    if (options->analysis == ANALYSIS_STEPS) {
        session_arrays(session, &started->launch); /* while its parameters are at hand */
        GS_TRY(warp_log_start(session->device, &started->launch, options->warp, &started->log, err));
        started->run = warp_log_run(started->log);
        return GS_OK;
    }
    GS_TRY(schedule_follow(session->device, &started->launch, options->schedule, &started->machine, err));
    started->run = machine_run(started->machine);
    add_study(session, "schedule", json_string(options->schedule));
    session_add_note(session, "the schedule runs lanes one at a time, which shows in the counts of warps and requests");
    return GS_OK;
}

/* Arrays differ from one launch to the next, so a kernel's are counted in one: its first, unless another is chosen. */
static void start_census(Session *session, SessionLaunch *started) {
    u32 chosen = session->options.launch;
    if (!started->kernel->selected || (chosen ? chosen != started->number : started->kernel->has_census))
        return;
    started->kernel->has_census = true;
    Subject subject = subject_of(session, &started->launch);
    started->counted = array_census_start(&subject, &session->options.explore);
    profiler_feed(started->run, started->counted.census);
}

static void report_census(SessionLaunch *launch) {
    json_t *census = array_census_json(&launch->counted, &launch->launch, launch->number);
    if (launch->session->options.draws_maps)
        json_object_set_new(census, "heat_maps", array_census_heat_maps(&launch->counted));
    char *text = json_dumps(census, JSON_COMPACT);
    journal_append(&launch->session->journal, &(Record){RECORD_CENSUS, .census = {launch->kernel->id, text}});
    free(text);
    json_decref(census);
}

static GsStatus start_run(SessionLaunch *started, GsError *err) {
    Session *session = started->session;
    started->number = session->selected_launches + 1;
    GsStatus status = is_the_subject(session, started)
                          ? start_study(session, started, err)
                          : run_start(session->device, &started->launch, &started->run, err);
    if (status == GS_OK && session->profiler)
        start_census(session, started);
    session->selected_launches += started->kernel->selected;
    return status;
}

static void report_steps(SessionLaunch *launch) {
    Session *session = launch->session;
    Subject subject = {session->device, &launch->launch,
                       session->given_arrays ? session->given_arrays : &session->arrays, launch->number};
    add_study(session, "steps", stepping_json(&subject, session->options.warp, launch->log));
}

GsStatus session_start(Session *session, const Launch *launch, SessionLaunch **out, GsError *err) {
    const Program *program = kernel_program(launch->kernel);
    SessionLaunch started = {
        .session = session, .launch = *launch, .program = program, .kernel = introduce_kernel(session, program)};
    GsStatus status = start_run(&started, err);
    if (status != GS_OK) {
        findings_free(&started.explored);
        return status;
    }
    started.started_at = clock_seconds();
    *(*out = NEW(SessionLaunch)) = started;
    return GS_OK;
}

static void show_progress(SessionLaunch *launch, f64 now) {
    Session *session = launch->session;
    if (!launch->announced && launch->kernel->selected)
        journal_append(&session->journal, &(Record){RECORD_RUNNING, .running_kernel = launch->kernel->id});
    launch->announced = true;
    if (session->options.shows_progress && now - session->progress_shown_at >= SLICE_SECONDS) {
        progress_show(launch->program->functions[0].name, run_progress(launch->run), now - launch->started_at);
        session->progress_shown_at = now;
    }
}

static RunState end_launch(SessionLaunch *launch) {
    if (launch->session->progress_shown_at != 0)
        progress_erase();
    launch->session->progress_shown_at = 0;
    launch->ended = true;
    return RUN_FINISHED;
}

RunState session_advance(SessionLaunch *launch, f64 seconds) {
    if (launch->ended)
        return RUN_FINISHED;
    f64 timeout = launch->session->options.timeout_seconds;
    RunState state = run_advance(launch->run, timeout > 0 ? MIN(seconds, timeout) : seconds);
    if (state == RUN_FINISHED)
        return end_launch(launch);
    f64 now = clock_seconds();
    if (timeout > 0 && now - launch->started_at >= timeout) {
        run_abort(launch->run, FINDING_TIMEOUT);
        return end_launch(launch);
    }
    if (now - launch->started_at >= LONG_LAUNCH_SECONDS)
        show_progress(launch, now);
    return state;
}

f64 session_progress(const SessionLaunch *launch) {
    return run_progress(launch->run);
}

void session_abort_deadlocked(SessionLaunch *launch) {
    run_abort(launch->run, FINDING_DEADLOCK);
    end_launch(launch);
}

LaunchResult *session_result(SessionLaunch *launch) {
    return run_result(launch->run);
}

void session_set_measured_splits(SessionLaunch *launch, u32 ptx_line, u64 splits) {
    VEC_PUSH(&launch->measured, (MeasuredSplits){ptx_line, splits});
}

/* Only a kernel's most divergent launch is drawn, so the others need not carry their maps. */
static void add_grid_map(SessionLaunch *launch, LaunchRecord *record) {
    record->split_warps.count = 0;
    if (!launch->session->options.draws_maps || record->total.divergent_warps <= launch->kernel->most_split_warps)
        return;
    launch->kernel->most_split_warps = record->total.divergent_warps;
    u64 cells = dim3_volume(grid_map_of(record->grid).cells);
    for (u32 cell = 0; cell < cells; cell++)
        VEC_PUSH(&record->split_warps, run_split_warps(launch->run, cell));
}

static void add_counters(SessionLaunch *launch, const LaunchResult *result) {
    static const Counters nothing;
    Session *session = launch->session;
    LaunchRecord *record = &session->launch.launch;
    session->launch.kind = RECORD_LAUNCH;
    record->kernel = launch->kernel->id;
    record->grid = launch->launch.grid;
    record->block = launch->launch.block;
    record->dynamic_shared_bytes = launch->launch.dynamic_shared_bytes;
    record->blocks = result->blocks;
    record->warps = result->warps;
    record->blocks_per_sm = result->blocks_per_sm;
    record->faulted = result->faulted;
    record->total = result->total;
    record->measured = launch->measured;
    record->lines.count = record->branches.count = record->visits.count = 0;
    for (u32 i = 0; i < launch->program->line_count; i++)
        if (memcmp(&result->lines[i], &nothing, sizeof nothing) != 0)
            VEC_PUSH(&record->lines, (LineCount){i, result->lines[i]});
    for (u32 i = 0; i < result->branch_count; i++)
        if (result->branches[i].reached)
            VEC_PUSH(&record->branches, result->branches[i]);
    FOR_EACH(block, &launch->kernel->outline)
        VEC_PUSH(&record->visits, run_visits(launch->run, block->function, block->first_insn));
    add_grid_map(launch, record);
    journal_append(&session->journal, &session->launch);
}

/* The launch itself takes one of the schedules that were explored, and may end as that did. */
static bool was_explored(const SessionLaunch *launch, const Finding *finding) {
    FOR_EACH(known, &launch->explored)
        if (finding_is_like(known, finding))
            return true;
    return false;
}

/* A kernel's verdicts cover all its launches so far, and replace the last. */
static void add_checks(SessionLaunch *launch) {
    Session *session = launch->session;
    GsError err;
    if (checker_status(session->checker, &err) != GS_OK)
        session_add_error(session, &err);
    const Audit *audit = launch->kernel->selected ? kernel_audit(launch->launch.kernel) : NULL;
    if (audit)
        add_study(session, "barrier_audit",
                  json_pack("{so}", launch->program->functions[0].name, barrier_verdicts(audit)));
}

void session_finish(SessionLaunch *launch) {
    if (launch->log)
        report_steps(launch);
    if (launch->counted.census)
        report_census(launch);
    const LaunchResult *result = session_result(launch);
    if (launch->session->checker)
        add_checks(launch);
    if (launch->kernel->selected)
        add_counters(launch, result);
    FOR_EACH(finding, &result->findings)
        if (!was_explored(launch, finding))
            add_finding(launch->session, launch->program->functions[0].name, finding);
}

void session_release(SessionLaunch *launch) {
    if (!launch)
        return;
    if (launch->machine)
        machine_destroy(launch->machine);
    else if (launch->log)
        warp_log_destroy(launch->log);
    else
        run_destroy(launch->run);
    census_destroy(launch->counted.census);
    VEC_FREE(&launch->measured);
    findings_free(&launch->explored);
    free(launch);
}

GsStatus session_execute(Session *session, const Launch *launch, SessionLaunch **out, GsError *err) {
    Findings findings = {0};
    *out = NULL;
    LaunchVerdict verdict = launch_validate(session->device, launch, &findings);
    session_add_findings(session, kernel_program(launch->kernel)->functions[0].name, &findings);
    if (verdict != LAUNCH_VALID)
        return GS_OK;
    GS_TRY(session_start(session, launch, out, err));
    for (RunState state; (state = session_advance(*out, SLICE_SECONDS)) != RUN_FINISHED;)
        if (state == RUN_STUCK)
            session_abort_deadlocked(*out);
    return GS_OK;
}

GsStatus session_run(Session *session, const Launch *launch, SessionLaunch **out, GsError *err) {
    GS_TRY(session_execute(session, launch, out, err));
    if (*out)
        session_finish(*out);
    return GS_OK;
}

void session_add_findings(Session *session, const char *kernel, Findings *findings) {
    FOR_EACH(finding, findings)
        add_finding(session, kernel, finding);
    findings_free(findings);
}

void session_add_span(Session *session, const TimeSpan *span) {
    journal_append(&session->journal, &(Record){RECORD_SPAN, .span = *span});
}

void session_add_note(Session *session, const char *format, ...) {
    char note[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof note, format, args);
    va_end(args);
    journal_append(&session->journal, &(Record){RECORD_NOTE, .note = note});
}

void session_add_error(Session *session, const GsError *err) {
    journal_append(&session->journal, &(Record){RECORD_ERROR, .error = *err});
}

void session_add_source(Session *session, const char *file, const char *text, size_t length, const char *phrases) {
    if (length <= LARGEST_SOURCE)
        journal_append(&session->journal, &(Record){RECORD_SOURCE, .source = {file, text, length, phrases}});
}

void session_add_result_check(Session *session, const ResultCheck *check) {
    journal_append(&session->journal, &(Record){RECORD_RESULT_CHECK, .result_check = *check});
    if (check->verdict != RESULT_DIFFERENT)
        return;
    Findings findings = {0};
    Finding *finding = findings_add(&findings, FINDING_MISMATCH, "%s", check->message);
    if (check->place.file)
        finding_add_place(finding, check->place.file, check->place.line)->role = must_strdup("writes that array");
    session_add_findings(session, check->kernel, &findings);
}
