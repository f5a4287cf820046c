#include "tools/gpusim/simulation.h"

#include "frontend/file.h"
#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/session/progress.h"
#include "frontend/trace/recording.h"
#include "sim/base/clock.h"
#include "tools/gpusim/target/nvcc.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static GsStatus check_output_path(const Simulation *simulation, const char *path, GsError *err) {
    if (!path || strcmp(path, "-") == 0)
        return GS_OK;
    struct stat file;
    if (stat(path, &file) == 0) {
        if (is_source_file(path) || path_has_suffix(path, ".ptx") || strcmp(path_name(path), "trace.json") == 0 ||
            is_same_file(&file, simulation->target.path))
            return gs_fail(err, GS_BAD_INPUT, "a report would overwrite the input %s; choose another name", path);
        if (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
            return GS_OK; /* trying a pipe would close it */
    }
    AtomicFile trial;
    GS_TRY(atomic_file_open(path, &trial, err));
    atomic_file_discard(&trial);
    return GS_OK;
}

static GsStatus check_output_paths(const Simulation *simulation, GsError *err) {
    const Request *request = simulation->request;
    const char *paths[] = {request->json_path, request->html_path, request->sarif_path, request->graph_path,
                           request->timeline_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        GS_TRY(check_output_path(simulation, paths[i], err));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (paths[i] && paths[earlier] && strcmp(paths[i], paths[earlier]) == 0)
                return gs_fail(err, GS_BAD_INPUT, "two reports would be written to %s", paths[i]);
    }
    return GS_OK;
}

static bool can_show_progress(const Request *request) {
    const char *terminal = getenv("TERM");
    return !request->quiet && isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

static void add_closing_notes(Simulation *simulation) {
    Report *report = &simulation->report;
    const char *pattern = simulation->request->session.kernel_pattern;
    if (report->launches || report->errors.count || report->findings.count || simulation->ending.signal)
        return;
    if (pattern[0] && report->sessions)
        report_add_note(report, "no kernel that was launched matches --kernel '%s'", pattern);
    else if (!report->sessions)
        report_add_note(report, "%s never called gpusim's CUDA runtime", simulation->request->targets.items[0]);
}

static void check_study(Simulation *simulation) {
    Report *report = &simulation->report;
    const SessionOptions *options = &simulation->request->session;
    if (!options_study_one_launch(options) || report->study || report->errors.count || interruption())
        return;
    GsError err;
    if (report->passed_over)
        gs_fail(&err, GS_BAD_INPUT, "%s", report->passed_over);
    else
        gs_fail(&err, GS_BAD_INPUT, "there was no launch %u to look at", MAX(options->launch, 1));
    report_add_error(report, &err);
}

static bool was_watched(const Report *report, const char *name) {
    FOR_EACH(entry, &report->kernels) {
        const json_t *watched = json_object_get(((const KernelReport *)entry->value)->census, "watched");
        for (size_t i = 0; i < json_array_size(watched); i++)
            if (strcmp(json_text_at(json_array_get(watched, i), "name"), name) == 0)
                return true;
    }
    return false;
}

static void check_census(Simulation *simulation) {
    const Request *request = simulation->request;
    Report *report = &simulation->report;
    if (request->session.analysis != ANALYSIS_PROFILE || report->errors.count || interruption())
        return;
    GsError err;
    if (request->session.launch > report->launches) {
        gs_fail(&err, GS_BAD_INPUT, "there was no launch %u to look at", request->session.launch);
        report_add_error(report, &err);
        return;
    }
    FOR_EACH(name, &request->watched) {
        if (was_watched(report, *name))
            continue;
        gs_fail(&err, GS_BAD_INPUT, "no launch whose arrays were counted has an element %s", *name);
        report_add_error(report, &err);
    }
}

static void execute(Simulation *simulation, Recording *recording) {
    GsError err;
    f64 start = clock_seconds();
    GsStatus status =
        target_execute(simulation->request, &simulation->target, simulation->scratch, &simulation->ending, &err);
    simulation->seconds = clock_seconds() - start;
    if (simulation->request->session.shows_progress && simulation->ending.status != 0)
        progress_erase();
    report_read(&simulation->report, simulation->journal);
    simulation->started = status == GS_OK || simulation->report.sessions;
    if (status != GS_OK)
        report_add_error(&simulation->report, &err);
    bool cut_short = simulation->ending.signal || simulation->report.errors.count || interruption();
    if (recording && recording_end(recording, cut_short, &simulation->saved, &err) != GS_OK)
        report_add_error(&simulation->report, &err);
    add_closing_notes(simulation);
    check_study(simulation);
    check_census(simulation);
}

GsStatus simulation_run(Request *request, Simulation *simulation, GsError *err) {
    SessionOptions *options = &request->session;
    *simulation = (Simulation){.request = request, .report.device = options->device};
    GS_TRY(target_identify(request, &simulation->target, err));
    GS_TRY(check_output_paths(simulation, err));
    GS_TRY(folder_create_temporary(&simulation->scratch, err));
    Recording *recording = NULL;
    if (request->save_folder) {
        GS_TRY(recording_begin(request->save_folder, simulation->target.kind != TARGET_TRACE, &recording, err));
        snprintf(options->save_folder, sizeof options->save_folder, "%s", recording_folder(recording));
    }
    options->records_flow = request->html_path || request->graph_path;
    options->draws_maps = request->html_path;
    options->shows_progress = can_show_progress(request);
    GsStatus status = journal_create(simulation->scratch, options, &simulation->journal, err);
    GsError secondary;
    if (status == GS_OK)
        execute(simulation, recording);
    else if (recording)
        recording_end(recording, true, &simulation->saved, &secondary);
    suppressions_apply(&request->suppressions, &simulation->report);
    return status;
}

int simulation_exit_status(const Simulation *simulation) {
    if (interruption())
        return 128 + interruption();
    if (simulation->report.errors.count)
        return EXIT_ERROR;
    return simulation->report.findings.count ? EXIT_FINDING : simulation->ending.status;
}

void simulation_free(Simulation *simulation) {
    report_free(&simulation->report);
    journal_destroy(simulation->journal);
    if (simulation->scratch)
        folder_remove(simulation->scratch);
    free(simulation->scratch);
    free(simulation->target.path);
    free(simulation->saved);
}
