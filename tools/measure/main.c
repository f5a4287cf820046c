/* What `gpusim measure` starts, so that gpusim itself needs no NVIDIA library:
 *
 *     gpusim-measure TRACE KERNEL-PATTERN RUNS [WATCH...]
 */
#include "frontend/demangle.h"
#include "frontend/hardware/instrument.h"
#include "frontend/json.h"
#include "frontend/session/options.h"
#include "frontend/text.h"
#include "frontend/trace/taint.h"
#include "tools/measure/outcomes.h"
#include "tools/measure/profiler.h"

#include <string.h>

enum { EXIT_ERROR = 2, FIRST_WATCH_ARGUMENT = 4 };

/* A module on the GPU, as it is and with probes at its branches. */
typedef struct {
    CUmodule plain, probed;
    Indices probe_lines;
} Compiled;

typedef struct {
    const char *pattern;
    u64 runs;
    char *const *watched;
    u32 watch_count;

    char gpu[256];
    Stage stage;
    Traffic traffic;
    Profiler *profiler; /* NULL where counters cannot be read */
    Map compiled;       /* by TraceModule */
    Map notes;
    u64 measured, watched_launches;
    GsError watch_error; /* why the last launch that lacked the watched arrays did */
    GsError failure;     /* of the GPU; nothing is measured after it */
} Measuring;

static void note_once(Measuring *measuring, char *note) {
    void **seen = map_slot(&measuring->notes, note);
    if (!*seen)
        fprintf(stderr, "gpusim: %s\n", note);
    *seen = measuring;
    free(note);
}

static void give_up_counters(Measuring *measuring, const GsError *err) {
    const char *advice = ". Run as root, or have an administrator load the driver with "
                         "NVreg_RestrictProfilingToAdminUsers=0";
    note_once(measuring, must_format("the hardware's counters cannot be read: %s%s", err->message,
                                     strstr(err->message, "PRIVILEGES") ? advice : ""));
    measuring->profiler = NULL;
}

static GsStatus load_ptx(const char *text, CUmodule *module, GsError *err) {
    char log[512] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr): the driver's convention
    CUresult result = cuModuleLoadDataEx(module, text, COUNT_OF(options), options, values);
    return result == CUDA_SUCCESS
               ? GS_OK
               : gs_fail(err, GS_UNSUPPORTED, "the driver refuses its PTX: %s %s", cuda_error_name(result), log);
}

static GsStatus compile(Measuring *measuring, const Compiled **out, GsError *err) {
    const TraceModule *module = measuring->stage.module;
    void **slot = map_slot_bytes(&measuring->compiled, &module, sizeof module);
    if (!*slot)
        *slot = NEW(Compiled);
    Compiled *compiled = *slot;
    *out = compiled;
    if (compiled->probed)
        return GS_OK;
    PtxSource source = ptx_module_source(module->ptx, 0);
    compiled->probe_lines.count = 0;
    char *plain = must_format("%.*s", (int)source.length, source.text);
    char *probed = instrument_branches(source.text, source.length, &compiled->probe_lines);
    GsStatus status = compiled->plain ? GS_OK : load_ptx(plain, &compiled->plain, err);
    if (status == GS_OK)
        status = load_ptx(probed, &compiled->probed, err);
    free(probed);
    free(plain);
    return status;
}

static GsStatus run_once(const Mirror *mirror, GsError *err) {
    GS_TRY(mirror_upload(mirror, err));
    GS_TRY(mirror_launch(mirror, NULL, err));
    return cuda_status(cuCtxSynchronize(), "the launch", err);
}

static GsStatus count_branches(const Mirror *mirror, const Compiled *compiled, u64 *counts, GsError *err) {
    CUdeviceptr address;
    size_t size;
    CUDA_TRY(cuModuleGetGlobal, &address, &size, compiled->probed, BRANCH_COUNTS_SYMBOL);
    CUDA_TRY(cuMemsetD8, address, 0, size);
    GS_TRY(run_once(mirror, err));
    CUDA_TRY(cuMemcpyDtoH, counts, address, size);
    return GS_OK;
}

static json_t *branches_json(const Program *program, const Indices *lines, const u64 *counts) {
    Taint *taint = taint_analyse(program, NULL);
    Indices varying = {0};
    taint_varying_branches(taint, &varying);
    json_t *branches = json_array();
    for (size_t i = 0; i < lines->count; i++) {
        if (!counts[2 * i])
            continue;
        json_t *branch = json_pack("{s:I, s:I, s:I}", "ptx_line", (json_int_t)lines->items[i], "reached",
                                   (json_int_t)counts[2 * i], "splits", (json_int_t)counts[2 * i + 1]);
        FOR_EACH(line, &varying)
            if (*line == lines->items[i])
                json_object_set_new(branch, "varies", json_true());
        json_array_append_new(branches, branch);
    }
    VEC_FREE(&varying);
    taint_destroy(taint);
    return branches;
}

static GsStatus measure_branches(const Stage *stage, const Compiled *compiled, json_t *hardware, GsError *err) {
    u64 *counts = NEW_ARRAY(u64, 2 * ((size_t)compiled->probe_lines.count + 1));
    Mirror mirror;
    GsStatus status = mirror_create(stage, compiled->probed, &mirror, err);
    if (status == GS_OK)
        status = count_branches(&mirror, compiled, counts, err);
    json_object_set_new(hardware, "branches", branches_json(stage->program, &compiled->probe_lines, counts));
    mirror_free(&mirror);
    free(counts);
    return status;
}

static void measure_counters(Measuring *measuring, const Mirror *mirror, json_t *hardware) {
    json_t *counters = json_object();
    GsError err;
    if (measuring->profiler &&
        profiler_measure(measuring->profiler, mirror, &measuring->traffic, counters, &err) != GS_OK)
        give_up_counters(measuring, &err);
    if (measuring->profiler)
        json_object_set(hardware, "counters", counters);
    json_decref(counters);
}

/* A launch that lacks one of the watched arrays is passed over. */
static GsStatus measure_outcomes(Measuring *measuring, const Mirror *mirror, json_t *hardware, GsError *err) {
    Watch *watches = ARENA_ARRAY(&measuring->stage.arena, Watch, measuring->watch_count);
    for (u32 i = 0; i < measuring->watch_count; i++)
        if (watch_resolve(&measuring->stage.arrays, measuring->stage.device->memory, measuring->watched[i],
                          MAX_WATCHED_BYTES, &watches[i], &measuring->watch_error) != GS_OK)
            return GS_OK;
    json_t *outcomes;
    GS_TRY(outcomes_measure(mirror, &measuring->traffic, watches, measuring->watch_count, measuring->runs, &outcomes,
                            err));
    json_object_set_new(hardware, "outcomes", outcomes);
    measuring->watched_launches++;
    return GS_OK;
}

/* `hardware` is NULL for a typed launch that only has to run, for those after it. */
static GsStatus use_mirror(Measuring *measuring, const Mirror *mirror, bool typed, json_t *hardware, GsError *err) {
    GS_TRY(run_once(mirror, err));
    if (hardware)
        measure_counters(measuring, mirror, hardware);
    if (hardware && measuring->watch_count)
        GS_TRY(measure_outcomes(measuring, mirror, hardware, err));
    return typed ? mirror_download(mirror, err) : GS_OK;
}

static GsStatus measure_staged(Measuring *measuring, bool typed, json_t *hardware, GsError *err) {
    const Stage *stage = &measuring->stage;
    if (ptx_module_source_count(stage->module->ptx) > 1)
        return gs_fail(err, GS_UNSUPPORTED, "its PTX is linked from several files");
    if (stage->device->heap || stage_has_insn(stage, is_indirect_call) || stage_has_insn(stage, uses_texture))
        return gs_fail(err, GS_UNSUPPORTED,
                       "function pointers, textures and the device heap cannot be set up on the GPU");
    const Compiled *compiled;
    GS_TRY(compile(measuring, &compiled, err));
    if (hardware)
        GS_TRY(measure_branches(stage, compiled, hardware, err));
    Mirror mirror;
    GsStatus status = mirror_create(stage, compiled->plain, &mirror, err);
    if (status == GS_OK)
        status = use_mirror(measuring, &mirror, typed, hardware, err);
    mirror_free(&mirror);
    return status;
}

/* What an earlier measurement on the same GPU found stays, unless it is measured again. */
static json_t *hardware_so_far(const Measuring *measuring, const json_t *entry) {
    json_t *earlier = json_object_get(entry, "hardware");
    const char *gpu = json_string_value(json_object_get(earlier, "gpu"));
    return gpu && strcmp(gpu, measuring->gpu) == 0 ? json_copy(earlier)
                                                   : json_pack("{s:o}", "gpu", json_text(measuring->gpu));
}

static GsStatus measure_launch(void *context, json_t *entry, u32 index, GsError *err) {
    Measuring *measuring = context;
    const char *kernel = json_string_value(json_object_get(entry, "kernel"));
    bool typed = !entry_is_recorded(entry), selected = kernel_pattern_matches(measuring->pattern, kernel);
    if (measuring->failure.status != GS_OK || json_object_get(entry, "skipped") || (!typed && !selected))
        return GS_OK;
    GsStatus status = stage_launch(&measuring->stage, entry, err);
    if (status != GS_OK && status != GS_UNSUPPORTED)
        return status;
    json_t *hardware = selected ? hardware_so_far(measuring, entry) : NULL;
    if (status == GS_OK && json_object_get(entry, "no_results"))
        status = gs_fail(err, GS_UNSUPPORTED, "it did not finish by itself when it was recorded");
    if (status == GS_OK)
        status = measure_staged(measuring, typed, hardware, err);
    if (status == GS_OK && hardware) {
        json_object_set(entry, "hardware", hardware);
        measuring->measured++;
    } else if (status == GS_UNSUPPORTED && !typed) {
        char *name = demangle(kernel);
        note_once(measuring, must_format("%.60s is not measured: %s", name, err->message));
        free(name);
    } else if (status != GS_OK) {
        gs_context(err, "launches[%u]", index);
        measuring->failure = *err;
    }
    json_decref(hardware);
    *err = (GsError){0};
    return GS_OK;
}

static GsStatus open_gpu(Measuring *measuring, GsError *err) {
    CUcontext context;
    CUDA_TRY(cuInit, 0);
    CUDA_TRY(cuDeviceGetName, measuring->gpu, sizeof measuring->gpu, 0);
    CUDA_TRY(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA_TRY(cuCtxSetCurrent, context);
    GsError denied;
    if (profiler_create(&measuring->profiler, &denied) != GS_OK)
        give_up_counters(measuring, &denied);
    return traffic_create(&measuring->traffic, err);
}

/* The process ends after this, and takes with it all that was made. */
static GsStatus measure(Measuring *measuring, const char *path, GsError *err) {
    Trace *trace;
    Device *device;
    DeviceOptions options = session_default_options().device;
    options.threads = 1;
    GS_TRY(trace_open(path, &trace, err));
    GS_TRY(open_gpu(measuring, err));
    GS_TRY(device_create(&options, trace_create_memory(trace), &device, err));
    measuring->stage = stage_create(trace, device, NULL, 0);
    GS_TRY(trace_rewrite(trace, measure_launch, measuring, err));
    fprintf(stderr, "gpusim: measured %s launch%s on the %s\n", grouped(measuring->measured).text,
            measuring->measured == 1 ? "" : "es", measuring->gpu);
    bool watched_nothing = measuring->failure.status == GS_OK && !measuring->watched_launches;
    *err = watched_nothing ? measuring->watch_error : measuring->failure;
    return err->status;
}

int main(int argc, char **argv) {
    if (argc < FIRST_WATCH_ARGUMENT) {
        fputs("This is a part of gpusim. Run: gpusim measure TRACE\n", stderr);
        return EXIT_ERROR;
    }
    static Measuring measuring;
    measuring = (Measuring){.pattern = argv[2],
                            .runs = strtoull(argv[3], NULL, 10),
                            .watched = argv + FIRST_WATCH_ARGUMENT,
                            .watch_count = (u32)(argc - FIRST_WATCH_ARGUMENT)};
    GsError err;
    if (measure(&measuring, argv[1], &err) == GS_OK)
        return EXIT_SUCCESS;
    if (err.file[0])
        fprintf(stderr, "%s:%u:%u: ", err.file, err.line, err.column);
    fprintf(stderr, "%serror: %s\n", err.file[0] ? "" : "gpusim: ", err.message);
    return EXIT_ERROR;
}
