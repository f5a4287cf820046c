/* The CUDA driver's and CUPTI's results as gpusim's errors. */
#pragma once

#include "sim/base/error.h"

#include <cuda.h>
#include <cupti_result.h>

static inline const char *cuda_error_name(CUresult result) {
    const char *name = NULL;
    cuGetErrorName(result, &name);
    return name ? name : "an unknown CUDA error";
}

static inline GsStatus cuda_status(CUresult result, const char *call, GsError *err) {
    if (result == CUDA_SUCCESS)
        return GS_OK;
    gs_fail(err, GS_SYSTEM, "%s gave %s", call, cuda_error_name(result));
    return GS_SYSTEM;
}

static inline GsStatus cupti_status(CUptiResult result, const char *call, GsError *err) {
    const char *name = "an unknown CUPTI error";
    if (result == CUPTI_SUCCESS)
        return GS_OK;
    cuptiGetResultString(result, &name);
    gs_fail(err, GS_SYSTEM, "%s gave %s", call, name);
    return GS_SYSTEM;
}

/* These need a GsError *err in scope. */
#define CUDA_TRY(function, ...) GS_TRY(cuda_status(function(__VA_ARGS__), #function, err))
#define CUPTI_TRY(function, ...) GS_TRY(cupti_status(function(__VA_ARGS__), #function, err))
