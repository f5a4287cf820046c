/* The library that the CUDA driver loads into a recorded program. It watches the program's driver calls through CUPTI,
 * and runs the launches that it captures one at a time. */
#include "frontend/session/options.h"
#include "tools/record/allocations.h"
#include "tools/record/capture.h"
#include "tools/record/driver.h"
#include "tools/record/settings.h"

#include <cupti.h>
#include <pthread.h>
#include <stdio.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

static struct {
    pthread_mutex_t lock; /* held from a captured launch's entry to its exit */
    Capture capture;
    const char *folder, *pattern, *status_file;
    u64 skip, count, matched;
    u32 graph_captures; /* under way; waiting for the GPU would spoil them */
    bool stopped;
} recorder = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool in_callback;
static _Thread_local PendingLaunch *pending;

static void write_status(const char *message) {
    FILE *file = fopen(recorder.status_file, "ae");
    if (file) {
        fputs(message, file);
        fclose(file);
    }
}

/* The program carries on unrecorded. */
static void stop(const GsError *err) {
    recorder.stopped = true;
    write_status(err->message);
    write_status("\n");
}

static GsStatus open_writer(GsError *err) {
    char gpu[256];
    CUdevice device;
    if (recorder.capture.writer)
        return GS_OK;
    CUDA_TRY(cuDeviceGetName, gpu, sizeof gpu, cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : 0);
    return trace_writer_open(recorder.folder, gpu, true, &recorder.capture.writer, err);
}

static bool selects(const char *symbol) {
    if (recorder.stopped || !kernel_pattern_matches(recorder.pattern, symbol) || recorder.matched++ < recorder.skip)
        return false;
    return !recorder.count || recorder.matched - recorder.skip <= recorder.count;
}

static GsStatus list_skipped(const char *symbol, const char *reason, GsError *err) {
    GS_TRY(open_writer(err));
    return trace_skip_launch(recorder.capture.writer, symbol, reason, err);
}

static GsStatus begin_launch(const LaunchCall *call, GsError *err) {
    const char *symbol = launch_call_symbol(call);
    if (!selects(symbol))
        return GS_OK;
    if (recorder.graph_captures)
        return list_skipped(symbol, "it was launched while a CUDA graph was being captured", err);
    GS_TRY(open_writer(err));
    GsError why;
    GsStatus status = capture_before(&recorder.capture, call, &pending, &why);
    *err = why;
    return status == GS_UNSUPPORTED ? list_skipped(symbol, why.message, err) : status;
}

static GsStatus follow_graphs(CUpti_CallbackId id, bool succeeded, GsError *err) {
    switch (id) {
    case CALL(cuStreamBeginCapture_v2):
    case CALL(cuStreamBeginCapture_v2_ptsz):
    case CALL(cuStreamBeginCaptureToGraph):
    case CALL(cuStreamBeginCaptureToGraph_ptsz): recorder.graph_captures += succeeded; return GS_OK;
    case CALL(cuStreamEndCapture):
    case CALL(cuStreamEndCapture_ptsz): recorder.graph_captures -= recorder.graph_captures > 0; return GS_OK;
    case CALL(cuGraphLaunch):
    case CALL(cuGraphLaunch_ptsz):
        if (recorder.stopped || (recorder.count && recorder.matched >= recorder.skip + recorder.count))
            return GS_OK;
        return list_skipped("a graph", "the kernels inside CUDA graphs cannot be recorded", err);
    default: return GS_OK;
    }
}

static GsStatus on_exit_from_call(CUpti_CallbackId id, const CUpti_CallbackData *data, GsError *err) {
    CUresult result = *(const CUresult *)data->functionReturnValue;
    if (result == CUDA_SUCCESS) {
        allocations_follow(recorder.capture.table, id, data->functionParams, data->context);
        textures_follow(&recorder.capture.textures, id, data->functionParams);
        images_follow(&recorder.capture.images, id, data->functionParams);
    }
    return follow_graphs(id, result == CUDA_SUCCESS, err);
}

static GsStatus on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data, GsError *err) {
    LaunchCall call;
    if (!launch_call_read(id, data->functionParams, &call))
        return data->callbackSite == CUPTI_API_EXIT ? on_exit_from_call(id, data, err) : GS_OK;
    if (data->callbackSite == CUPTI_API_ENTER)
        return begin_launch(&call, err);
    PendingLaunch *launch = pending;
    pending = NULL;
    return launch ? capture_after(&recorder.capture, launch, *(const CUresult *)data->functionReturnValue, err) : GS_OK;
}

static void CUPTIAPI on_callback(void *context __attribute__((unused)), CUpti_CallbackDomain domain,
                                 CUpti_CallbackId id, const void *data) {
    if (in_callback)
        return;
    in_callback = true;
    if (!pending)
        pthread_mutex_lock(&recorder.lock);
    GsError err;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        allocations_drop_context(recorder.capture.table, ((const CUpti_ResourceData *)data)->context);
    else if (on_driver_call(id, data, &err) != GS_OK)
        stop(&err);
    if (!pending)
        pthread_mutex_unlock(&recorder.lock);
    in_callback = false;
}

static const char *setting(const char *variable) {
    const char *value = getenv(variable);
    return must_strdup(value ? value : "");
}

static u64 numeric_setting(const char *variable) {
    const char *value = getenv(variable);
    return value ? strtoull(value, NULL, 10) : 0;
}

static GsStatus subscribe(GsError *err) {
    CUpti_SubscriberHandle subscriber;
    CUPTI_TRY(cuptiSubscribe, &subscriber, on_callback, NULL);
    CUPTI_TRY(cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    CUPTI_TRY(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
              CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    return GS_OK;
}

/* The driver calls this as it starts. */
__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void) {
    recorder.folder = setting(RECORD_FOLDER_VARIABLE);
    recorder.pattern = setting(RECORD_KERNEL_VARIABLE);
    recorder.status_file = setting(RECORD_STATUS_VARIABLE);
    recorder.skip = numeric_setting(RECORD_SKIP_VARIABLE);
    recorder.count = numeric_setting(RECORD_COUNT_VARIABLE);
    Memory *table = memory_create(DEFAULT_DEVICE_BASE, DEFAULT_DEVICE_SPAN);
    recorder.capture = (Capture){.images.root = setting(RECORD_ROOT_VARIABLE), .table = table, .textures.table = table};
    write_status("");
    GsError err;
    if (subscribe(&err) != GS_OK)
        stop(&err);
    return 1;
}
