#include "frontend/file.h"
#include "tools/gpusim/commands.h"
#include "tools/gpusim/report/diagnostic.h"
#include "tools/gpusim/report/json_report.h"
#include "tools/gpusim/report/summary.h"

#include <errno.h>
#include <string.h>

static bool is_standard_output(const char *path) {
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

typedef GsStatus ReportWriter(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err);

static GsStatus write_report(const char *path, ReportWriter *write, const Simulation *simulation, SourceTexts *texts,
                             GsError *err) {
    if (!path)
        return GS_OK;
    if (is_standard_output(path))
        return write(stdout, simulation, texts, err);
    AtomicFile file;
    GS_TRY(atomic_file_open(path, &file, err));
    GsStatus status = write(file.stream, simulation, texts, err);
    if (status == GS_OK)
        status = atomic_file_commit(&file, err);
    atomic_file_discard(&file);
    return status;
}

static int present(const Simulation *simulation) {
    const Request *request = simulation->request;
    bool trace = simulation->target.kind == TARGET_TRACE;
    SourceTexts texts = {.given = &simulation->report.sources, .may_read_files = !trace || request->sources.count};
    summary_print(trace && !is_standard_output(request->json_path) ? stdout : stderr, simulation, &texts);
    fflush(stdout);
    diagnose_all(&simulation->report, request->shows_all);

    GsError err;
    GsStatus status = write_report(request->json_path, json_report_write, simulation, &texts, &err);
    if (status == GS_OK && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        status = file_fail(&err, "write to", "standard output");
    source_texts_free(&texts);
    return status == GS_OK ? simulation_exit_status(simulation) : diagnose(&err);
}

int command_run(Request *request) {
    Simulation simulation;
    GsError err;
    int status = simulation_run(request, &simulation, &err) == GS_OK ? present(&simulation) : diagnose(&err);
    simulation_free(&simulation);
    return status;
}
