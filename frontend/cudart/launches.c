/* Launching kernels. */
#include "frontend/cudart/launches.h"

#include "frontend/cuda/event.h"

#include <string.h>

enum { FIRST_VERSION_WITH_ONE_LAUNCH_ERROR = 13000, DEEPEST_NESTING = 32 };

typedef struct {
    Dim3 grid, block;
    size_t shared_bytes;
    Handle stream;
} Configuration;

/* The <<<...>>> of launches whose arguments are being evaluated, which may itself launch kernels. It is a ring, since
 * an exception in between leaves an entry behind. */
static _Thread_local Configuration configurations[DEEPEST_NESTING];
static _Thread_local u64 configuration_count;

EXPORT unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, Handle stream) {
    configurations[configuration_count++ % DEEPEST_NESTING] = (Configuration){grid, block, shared_bytes, stream};
    return 0;
}

API __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared_bytes, Handle *stream) {
    if (!configuration_count)
        return result(cudaErrorMissingConfiguration);
    const Configuration *top = &configurations[--configuration_count % DEEPEST_NESTING];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return cudaSuccess;
}

CudaError describe_launch(const void *kernel, KernelLaunch shape, void *const *arguments, Context *context, Work *out) {
    *out = (Work){.kind = WORK_KERNEL, .context = context, .kernel = shape};
    CUDA_TRY(function_find(kernel, &out->kernel.function));
    CudaError error = launch_prepare(&out->kernel, context, arguments);
    if (error == cudaErrorInvalidConfiguration && runtime_version >= FIRST_VERSION_WITH_ONE_LAUNCH_ERROR)
        return cudaErrorInvalidValue;
    return error;
}

static CudaError launch(const void *kernel, KernelLaunch shape, void *const *arguments, Stream *stream) {
    Work work;
    if (stream->context != context_current())
        return complain_of_misuse(cudaErrorInvalidResourceHandle, FINDING_INVALID_LAUNCH, 0,
                                  "is given a stream of GPU %u while GPU %u is current", stream->context->ordinal,
                                  context_current()->ordinal);
    CUDA_TRY(describe_launch(kernel, shape, arguments, stream->context, &work));
    return stream_submit(stream, &work);
}

API cudaLaunchKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared_bytes, Handle handle) {
    ENTER_STREAM(handle);
    KernelLaunch shape = {.grid = grid, .block = block, .dynamic_shared_bytes = shared_bytes};
    return result(launch(kernel, shape, arguments, stream));
}
PER_THREAD(cudaLaunchKernel, _ptsz, const void *, Dim3, Dim3, void **, size_t, Handle);

/* A cudaKernel_t is the kernel's host function, so one launch serves both. */
API __cudaGetKernel(const void **kernel, const void *host_function) {
    *kernel = host_function;
    return cudaSuccess;
}

API __cudaLaunchKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared_bytes,
                       Handle handle) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, handle);
}
PER_THREAD(__cudaLaunchKernel, _ptsz, const void *, Dim3, Dim3, void **, size_t, Handle);

API cudaLaunchCooperativeKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared_bytes,
                                Handle handle) {
    ENTER_STREAM(handle);
    KernelLaunch shape = {.grid = grid, .block = block, .dynamic_shared_bytes = shared_bytes, .cooperative = true};
    return result(launch(kernel, shape, arguments, stream));
}
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz, const void *, Dim3, Dim3, void **, size_t, Handle);

CudaError attribute_check(u32 attribute, const CudaLaunchAttributeValue *value) {
    if (attribute >= ATTRIBUTE_COUNT || !value)
        return cudaErrorInvalidValue;
    if (attribute == ATTRIBUTE_CLUSTER_SIZE && dim3_volume(value->clusterDim) > 1)
        return complain_of_unsupported("thread block clusters");
    if (attribute == ATTRIBUTE_DEVICE_UPDATABLE && value->number)
        return complain_of_unsupported("graph nodes that kernels update");
    return cudaSuccess;
}

/* An event that a kernel may trigger early is recorded when it ends, which CUDA allows. */
static CudaError record_launch_events(const CudaLaunchConfig *config) {
    for (const CudaLaunchAttribute *at = config->attrs; at < config->attrs + config->numAttrs; at++) {
        if (at->id != ATTRIBUTE_PROGRAMMATIC_EVENT && at->id != ATTRIBUTE_COMPLETION_EVENT)
            continue;
        Stream *stream;
        Event *event;
        CUDA_TRY(stream_find(config->stream, &stream));
        CUDA_TRY(event_find(at->val.event, &event));
        CUDA_TRY(event_record(event, stream, false));
    }
    return cudaSuccess;
}

API cudaLaunchKernelExC(const CudaLaunchConfig *config, const void *kernel, void **arguments) {
    REQUIRE(config && (config->attrs || !config->numAttrs));
    ENTER_STREAM(config->stream);
    KernelLaunch shape = {
        .grid = config->gridDim, .block = config->blockDim, .dynamic_shared_bytes = config->dynamicSmemBytes};
    for (u32 i = 0; i < config->numAttrs; i++) {
        const CudaLaunchAttribute *attribute = &config->attrs[i];
        CHECK(attribute_check(attribute->id, &attribute->val));
        if (attribute->id == ATTRIBUTE_COOPERATIVE)
            shape.cooperative = attribute->val.number;
    }
    CHECK(launch(kernel, shape, arguments, stream));
    return result(config->numAttrs ? record_launch_events(config) : cudaSuccess);
}
PER_THREAD(cudaLaunchKernelExC, _ptsz, const CudaLaunchConfig *, const void *, void **);

CudaError hints_set(void **hints, u32 attribute, const CudaLaunchAttributeValue *value) {
    CUDA_TRY(attribute_check(attribute, value));
    if (!*hints)
        *hints = NEW_ARRAY(CudaLaunchAttributeValue, ATTRIBUTE_COUNT);
    ((CudaLaunchAttributeValue *)*hints)[attribute] = *value;
    return cudaSuccess;
}

CudaError hints_get(const void *hints, u32 attribute, CudaLaunchAttributeValue *value) {
    if (attribute >= ATTRIBUTE_COUNT || !value)
        return cudaErrorInvalidValue;
    *value = hints ? ((const CudaLaunchAttributeValue *)hints)[attribute] : (CudaLaunchAttributeValue){0};
    return cudaSuccess;
}

void hints_copy(void **to, const void *from) {
    size_t size = ATTRIBUTE_COUNT * sizeof(CudaLaunchAttributeValue);
    void *copy = from ? memcpy(must_calloc(1, size), from, size) : NULL;
    free(*to);
    *to = copy;
}
