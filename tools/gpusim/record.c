/* The commands that make a trace on a real GPU, or add to one. */
#include "frontend/file.h"
#include "frontend/path.h"
#include "frontend/trace/annotate.h"
#include "frontend/trace/recording.h"
#include "frontend/trace/trace.h"
#include "tools/gpusim/commands.h"
#include "tools/gpusim/process.h"
#include "tools/gpusim/report/diagnostic.h"
#include "tools/gpusim/report/page.h"
#include "tools/record/settings.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <string.h>

enum { DEFAULT_RUNS = 50000, LARGEST_STATUS = 1 << 20 };

/* A part of gpusim that uses NVIDIA's libraries. The caller frees *path. */
static GsStatus find_gpu_part(const char *name, char **path, GsError *err) {
    char *own_folder = path_of_own_folder();
    *path = must_format("%s/libexec/gpusim/%s", own_folder ? own_folder : ".", name);
    free(own_folder);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver)
        return gs_fail(
            err, GS_UNSUPPORTED,
            "this needs a real GPU, and NVIDIA's driver is not installed; `gpusim run PROGRAM --save FOLDER` "
            "writes a trace without one");
    dlclose(driver);
    if (!path_exists(*path))
        return gs_fail(err, GS_UNSUPPORTED,
                       "%s is missing: build gpusim where the CUDA toolkit, 12.6 or later, is installed", *path);
    return GS_OK;
}

static int measure(const Request *request, const char *trace) {
    char *program;
    GsError err;
    Ending ending;
    Words arguments = {0};
    GsStatus status = find_gpu_part("gpusim-measure", &program, &err);
    words_add(&arguments, "%s", program);
    words_add(&arguments, "%s", trace);
    words_add(&arguments, "%s", request->session.kernel_pattern);
    words_add(&arguments, "%" PRIu64, request->runs ? request->runs : DEFAULT_RUNS);
    words_add_all(&arguments, &request->watched);
    if (status == GS_OK)
        status = process_run(&(Invocation){.executable = program, .arguments = &arguments}, &ending, &err);
    if (status == GS_OK && ending.signal && !interruption())
        status =
            gs_fail(&err, GS_SYSTEM, "measuring ended with SIG%s; %s is unchanged", sigabbrev_np(ending.signal), trace);
    words_free(&arguments);
    free(program);
    return status != GS_OK ? diagnose(&err) : ending.status ? EXIT_ERROR : EXIT_SUCCESS;
}

static GsStatus check_traces_named(const Request *request, GsError *err) {
    if (!request->targets.count || request->arguments.count)
        return gs_fail(err, GS_BAD_INPUT, "name a trace: its trace.json, or the folder that holds it");
    FOR_EACH(path, &request->targets) {
        Trace *trace;
        GS_TRY(trace_open(*path, &trace, err));
        trace_close(trace);
    }
    return GS_OK;
}

int command_measure(Request *request) {
    GsError err;
    if (check_traces_named(request, &err) != GS_OK)
        return diagnose(&err);
    int status = EXIT_SUCCESS;
    for (u32 i = 0; i < request->targets.count && status == EXIT_SUCCESS; i++)
        status = measure(request, request->targets.items[i]);
    return status;
}

int command_annotate(Request *request) {
    GsError err = {0};
    if (check_traces_named(request, &err) != GS_OK)
        return diagnose(&err);
    SourceChoice choice = {.files = request->sources.items, .file_count = request->sources.count};
    FOR_EACH(path, &request->targets)
        if (trace_annotate(*path, &choice, &err) != GS_OK)
            return diagnose(&err);
    return EXIT_SUCCESS;
}

static GsStatus find_program(const Request *request, char **executable, GsError *err) {
    if (!request->save_folder || !request->arguments.count || request->targets.count)
        return gs_fail(err, GS_BAD_INPUT,
                       "name a folder and a program, as in: gpusim record -o FOLDER -- ./program 1000");
    const char *name = request->arguments.items[0];
    if (path_has_suffix(name, ".cu"))
        return gs_fail(err, GS_BAD_INPUT, "build the program first, as with: nvcc -arch=native -lineinfo %s", name);
    *executable = strchr(name, '/') ? must_strdup(name) : find_in_path(name);
    if (!*executable || !path_exists(*executable))
        return gs_fail(err, GS_BAD_INPUT, "there is no program %s%s", name, *executable ? "" : " in PATH");
    return GS_OK;
}

static GsStatus read_status(const char *path, const char *program, GsError *err) {
    FileBytes file;
    if (!path_exists(path))
        return gs_fail(err, GS_BAD_INPUT, "%s never started CUDA, or the driver could not load CUPTI for it", program);
    GS_TRY(file_read(path, LARGEST_STATUS, &file, err));
    GsStatus status = file.size
                          ? gs_fail(err, GS_SYSTEM, "recording stopped: %.*s", (int)strcspn(file.data, "\n"), file.data)
                          : GS_OK;
    free(file.data);
    return status;
}

static GsStatus run_recorded(const Request *request, const char *executable, const char *recorder, const char *folder,
                             Ending *ending, GsError *err) {
    char *scratch;
    GS_TRY(folder_create_temporary(&scratch, err));
    char *status_file = path_join(scratch, "status"), *root = realpath(".", NULL);
    Words environment = {0};
    words_add(&environment, "CUDA_INJECTION64_PATH=%s", recorder);
    words_add(&environment, RECORD_FOLDER_VARIABLE "=%s", folder);
    words_add(&environment, RECORD_KERNEL_VARIABLE "=%s", request->session.kernel_pattern);
    words_add(&environment, RECORD_SKIP_VARIABLE "=%" PRIu64, request->skip);
    words_add(&environment, RECORD_COUNT_VARIABLE "=%" PRIu64, request->count);
    words_add(&environment, RECORD_ROOT_VARIABLE "=%s", root ? root : "/");
    words_add(&environment, RECORD_STATUS_VARIABLE "=%s", status_file);
    GsStatus status =
        process_run(&(Invocation){executable, &request->arguments, .environment = &environment}, ending, err);
    if (status == GS_OK && !interruption())
        status = read_status(status_file, request->arguments.items[0], err);
    words_free(&environment);
    folder_remove(scratch);
    free(root);
    free(status_file);
    free(scratch);
    return status;
}

static int record(const Request *request, const char *executable, const char *recorder) {
    Recording *recording;
    GsError err, closing;
    Ending ending = {0};
    if (recording_begin(request->save_folder, true, &recording, &err) != GS_OK)
        return diagnose(&err);
    GsStatus status = run_recorded(request, executable, recorder, recording_folder(recording), &ending, &err);
    bool interrupted = status != GS_OK || ending.signal || interruption();
    u64 captured = recording_launch_count(recording);
    char *summary;
    GsStatus closed = recording_end(recording, interrupted, &summary, &closing);
    Page page = page_on(stderr);
    if (closed == GS_OK)
        page_print(&page, "gpusim: %s\n", summary);
    free(summary);
    if (status != GS_OK || closed != GS_OK)
        return diagnose(status != GS_OK ? &err : &closing);
    int measured = captured && !interrupted && !request->skips_measuring ? measure(request, request->save_folder) : 0;
    return ending.status ? ending.status : captured ? measured : EXIT_ERROR;
}

int command_record(Request *request) {
    char *executable = NULL, *recorder = NULL;
    GsError err;
    bool ready = find_program(request, &executable, &err) == GS_OK &&
                 find_gpu_part("libgpusim_recorder.so", &recorder, &err) == GS_OK;
    int status = ready ? record(request, executable, recorder) : diagnose(&err);
    free(executable);
    free(recorder);
    return status;
}
