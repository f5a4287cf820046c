#include "tools/measure/profiler.h"

#include "frontend/hardware/metrics.h"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <math.h>

enum { REPEATS = 3, MAX_PASSES = 100 };

/* Declares one of CUPTI's parameter structs, which start with their own size. */
#define PARAMS(type, name, ...) \
    CUpti_##type##_Params name = {.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}

struct Profiler {
    CUcontext context;
    CUpti_Profiler_Host_Object *host;
    VEC(const char *) metrics;
    u8 *config;
    size_t config_size;
};

static GsStatus create_host(Profiler *profiler, GsError *err) {
    PARAMS(Profiler_Initialize, initialise, );
    CUPTI_TRY(cuptiProfilerInitialize, &initialise);
    PARAMS(Device_GetChipName, chip, .deviceIndex = 0);
    CUPTI_TRY(cuptiDeviceGetChipName, &chip);
    PARAMS(Profiler_GetCounterAvailability, available, .ctx = profiler->context);
    CUPTI_TRY(cuptiProfilerGetCounterAvailability, &available);
    available.pCounterAvailabilityImage = must_calloc(available.counterAvailabilityImageSize, 1);
    CUPTI_TRY(cuptiProfilerGetCounterAvailability, &available);
    PARAMS(Profiler_Host_Initialize, host, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
           .pChipName = chip.pChipName, .pCounterAvailabilityImage = available.pCounterAvailabilityImage);
    CUPTI_TRY(cuptiProfilerHostInitialize, &host);
    profiler->host = host.pHostObject;
    return GS_OK;
}

static GsStatus configure(Profiler *profiler, GsError *err) {
    for (const Metric *metric = METRICS; metric->counter; metric++) {
        for (const char *const *each = metric->metrics; *each; each++) {
            const char *name = *each;
            PARAMS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = profiler->host, .ppMetricNames = &name,
                   .numMetrics = 1);
            if (cuptiProfilerHostConfigAddMetrics(&add) == CUPTI_SUCCESS)
                VEC_PUSH(&profiler->metrics, name);
        }
    }
    PARAMS(Profiler_Host_GetConfigImageSize, size, .pHostObject = profiler->host);
    CUPTI_TRY(cuptiProfilerHostGetConfigImageSize, &size);
    profiler->config = must_calloc(profiler->config_size = size.configImageSize, 1);
    PARAMS(Profiler_Host_GetConfigImage, image, .pHostObject = profiler->host, .configImageSize = profiler->config_size,
           .pConfigImage = profiler->config);
    CUPTI_TRY(cuptiProfilerHostGetConfigImage, &image);
    return GS_OK;
}

GsStatus profiler_create(Profiler **out, GsError *err) {
    Profiler *profiler = *out = NEW(Profiler);
    CUDA_TRY(cuCtxGetCurrent, &profiler->context);
    GS_TRY(create_host(profiler, err));
    return configure(profiler, err);
}

/* One launch's collection, over as many passes as the metrics need. */
typedef struct {
    const Profiler *profiler;
    CUpti_RangeProfiler_Object *range;
    u8 *data;
    size_t data_size;
} Collection;

static GsStatus run_passes(const Collection *collection, const Mirror *mirror, const Traffic *traffic, GsError *err) {
    CUpti_RangeProfiler_Object *range = collection->range;
    PARAMS(RangeProfiler_CounterDataImage_Initialize, clear, .pRangeProfilerObject = range,
           .counterDataSize = collection->data_size, .pCounterData = collection->data);
    CUPTI_TRY(cuptiRangeProfilerCounterDataImageInitialize, &clear);
    PARAMS(RangeProfiler_SetConfig, config, .pRangeProfilerObject = range,
           .configSize = collection->profiler->config_size, .pConfig = collection->profiler->config,
           .counterDataImageSize = collection->data_size, .pCounterDataImage = collection->data,
           .range = CUPTI_AutoRange, .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
           .minNestingLevel = 1, .targetNestingLevel = 1);
    CUPTI_TRY(cuptiRangeProfilerSetConfig, &config);
    PARAMS(RangeProfiler_Start, start, .pRangeProfilerObject = range);
    PARAMS(RangeProfiler_Stop, stop, .pRangeProfilerObject = range);
    for (int pass = 0; !stop.isAllPassSubmitted; pass++) {
        if (pass == MAX_PASSES)
            return gs_fail(err, GS_SYSTEM, "the profiler wants more than %d passes", MAX_PASSES);
        GS_TRY(mirror_upload(mirror, err));
        GS_TRY(traffic_flush_caches(traffic, err));
        CUPTI_TRY(cuptiRangeProfilerStart, &start);
        GS_TRY(mirror_launch(mirror, NULL, err));
        CUDA_TRY(cuCtxSynchronize, );
        CUPTI_TRY(cuptiRangeProfilerStop, &stop);
    }
    PARAMS(RangeProfiler_DecodeData, decode, .pRangeProfilerObject = range);
    CUPTI_TRY(cuptiRangeProfilerDecodeData, &decode);
    return GS_OK;
}

static GsStatus add_values(const Collection *collection, json_t *counters, GsError *err) {
    FOR_EACH(name, &collection->profiler->metrics) {
        const char *metric = *name;
        f64 value;
        PARAMS(Profiler_Host_EvaluateToGpuValues, evaluate, .pHostObject = collection->profiler->host,
               .pCounterDataImage = collection->data, .counterDataImageSize = collection->data_size,
               .ppMetricNames = &metric, .numMetrics = 1, .pMetricValues = &value);
        CUPTI_TRY(cuptiProfilerHostEvaluateToGpuValues, &evaluate);
        if (!isfinite(value))
            continue;
        if (!json_object_get(counters, metric))
            json_object_set_new(counters, metric, json_array());
        json_array_append_new(json_object_get(counters, metric), json_integer(llround(value)));
    }
    return GS_OK;
}

static GsStatus collect(Collection *collection, const Mirror *mirror, const Traffic *traffic, json_t *counters,
                        GsError *err) {
    PARAMS(RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = collection->range,
           .pMetricNames = collection->profiler->metrics.items, .numMetrics = collection->profiler->metrics.count,
           .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1);
    CUPTI_TRY(cuptiRangeProfilerGetCounterDataSize, &size);
    collection->data = must_calloc(collection->data_size = size.counterDataSize, 1);
    GS_TRY(run_passes(collection, mirror, traffic, err));
    return add_values(collection, counters, err);
}

GsStatus profiler_measure(Profiler *profiler, const Mirror *mirror, const Traffic *traffic, json_t *counters,
                          GsError *err) {
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        PARAMS(RangeProfiler_Enable, enable, .ctx = profiler->context);
        CUPTI_TRY(cuptiRangeProfilerEnable, &enable);
        Collection collection = {.profiler = profiler, .range = enable.pRangeProfilerObject};
        GsStatus status = collect(&collection, mirror, traffic, counters, err);
        PARAMS(RangeProfiler_Disable, disable, .pRangeProfilerObject = collection.range);
        cuptiRangeProfilerDisable(&disable);
        free(collection.data);
        GS_TRY(status);
    }
    return GS_OK;
}
