#include "frontend/demangle.h"
#include "frontend/file.h"
#include "frontend/session/array_census.h"
#include "tools/gpusim/commands.h"
#include "tools/gpusim/graph/graph.h"
#include "tools/gpusim/report/access_texts.h"
#include "tools/gpusim/report/diagnostic.h"
#include "tools/gpusim/report/html_report.h"
#include "tools/gpusim/report/json_report.h"
#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/sarif_report.h"
#include "tools/gpusim/report/summary.h"
#include "tools/gpusim/report/time_report.h"

#include <string.h>

enum { MOST_GRAPH_NODES = 2000 };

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

static GsStatus write_graph(FILE *out, const Simulation *simulation, SourceTexts *texts, GsError *err) {
    const char *path = simulation->request->graph_path;
    GraphOutput output = {out, .language = simulation->request->shows_ptx ? GRAPH_IN_PTX : GRAPH_IN_SOURCE,
                          .texts = texts};
    GS_TRY(graph_format_of(path, &output.format, err));
    if (simulation->request->session.analysis == ANALYSIS_STEPS) {
        const json_t *steps = json_object_get(simulation->report.study, "steps");
        return steps ? graph_write_warp(output, steps, err)
                     : gs_fail(err, GS_BAD_INPUT, "no warp was followed, so there is no graph for %s", path);
    }
    KernelList kernels = kernels_by_work(&simulation->report);
    const KernelReport *chosen = NULL;
    FOR_EACH(kernel, &kernels)
        if (!chosen || (*kernel)->total.divergent_branches > chosen->total.divergent_branches)
            chosen = *kernel;
    u32 count = kernels.count;
    VEC_FREE(&kernels);
    if (!chosen)
        return gs_fail(err, GS_BAD_INPUT, "no launch was counted, so there is no graph for %s", path);
    GS_TRY(graph_write(output, chosen, MOST_GRAPH_NODES, err));
    Page page = page_on(stderr);
    if (count > 1)
        page_print(&page, "gpusim: of %u kernels, %s shows %.*s; --kernel NAME picks another\n", count, path,
                   (int)name_length_without_parameters(chosen->name), chosen->name);
    return GS_OK;
}

static int present(const Simulation *simulation) {
    const Request *request = simulation->request;
    const struct {
        const char *path;
        ReportWriter *write;
    } reports[] = {{request->json_path, json_report_write},
                   {request->html_path, html_report_write},
                   {request->sarif_path, sarif_report_write},
                   {request->timeline_path, timeline_write},
                   {request->graph_path, write_graph}};
    bool trace = simulation->target.kind == TARGET_TRACE;
    bool output_is_taken = !trace;
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        output_is_taken |= is_standard_output(reports[i].path);
    SourceTexts texts = {.given = &simulation->report.sources, .may_read_files = !trace || request->sources.count};
    texts.may_parse = !trace && (request->session.analysis == ANALYSIS_PROFILE || request->graph_path);
    access_texts_add(&simulation->report, &texts);
    summary_print(output_is_taken ? stderr : stdout, simulation, &texts);
    fflush(stdout);
    diagnose_all(&simulation->report, request->shows_all);

    GsError err;
    int status = simulation_exit_status(simulation);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (write_report(reports[i].path, reports[i].write, simulation, &texts, &err) != GS_OK)
            status = diagnose(&err);
    source_texts_free(&texts);
    return status;
}

int command_run(Request *request) {
    Simulation simulation;
    GsError err;
    int status = simulation_run(request, &simulation, &err) == GS_OK ? present(&simulation) : diagnose(&err);
    simulation_free(&simulation);
    return status;
}

static bool asks_for_one_warp(const Request *request) {
    return request->names_warp || request->session.launch || request->skip || request->count;
}

int command_graph(Request *request) {
    GsError err;
    const char *format;
    if (!request->graph_path)
        gs_fail(&err, GS_BAD_INPUT, "say where the graph goes, as in: -o divergence.svg");
    else if (graph_format_of(request->graph_path, &format, &err) == GS_OK)
        return asks_for_one_warp(request) ? command_steps(request) : command_run(request);
    return diagnose(&err);
}

int command_profile(Request *request) {
    request->session.analysis = ANALYSIS_PROFILE;
    FOR_EACH(name, &request->watched) {
        size_t length;
        u64 index;
        GsError err;
        if (element_name_parse(*name, &length, &index, &err) != GS_OK ||
            explore_request_watch(&request->session.explore, *name, &err) != GS_OK)
            return diagnose(&err);
    }
    return command_run(request);
}
