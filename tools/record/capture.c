#include "tools/record/capture.h"

#include "tools/record/allocations.h"
#include "tools/record/driver.h"

#include <cupti.h>
#include <string.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

enum { MAX_PARAMETER_BYTES = 32 << 10, DEFAULT_SHARED_LIMIT = 48 << 10 };

/* For the parameter structs whose members have the same names. */
#define SHAPE_OF(source)                                                      \
    .grid = {(source)->gridDimX, (source)->gridDimY, (source)->gridDimZ},     \
    .block = {(source)->blockDimX, (source)->blockDimY, (source)->blockDimZ}, \
    .shared_bytes = (source)->sharedMemBytes, .stream = (source)->hStream

static void read_attributes(const CUlaunchConfig *config, LaunchCall *call) {
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            call->cooperative = value->cooperative;
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            call->has_clusters = value->clusterDim.x * value->clusterDim.y * value->clusterDim.z > 1;
    }
}

bool launch_call_read(CUpti_CallbackId id, const void *parameters, LaunchCall *call) {
    const cuLaunchKernel_params *plain = parameters;
    const cuLaunchCooperativeKernel_params *joint = parameters;
    const cuLaunchKernelEx_params *configured = parameters;
    switch (id) {
    case CALL(cuLaunchKernel):
    case CALL(cuLaunchKernel_ptsz):
        *call = (LaunchCall){plain->f, SHAPE_OF(plain), .arguments = plain->kernelParams, .extra = plain->extra};
        return true;
    case CALL(cuLaunchCooperativeKernel):
    case CALL(cuLaunchCooperativeKernel_ptsz):
        *call = (LaunchCall){joint->f, SHAPE_OF(joint), .arguments = joint->kernelParams, .cooperative = true};
        return true;
    case CALL(cuLaunchKernelEx):
    case CALL(cuLaunchKernelEx_ptsz):
        if (!configured->config)
            return false;
        *call = (LaunchCall){configured->f, SHAPE_OF(configured->config), .arguments = configured->kernelParams,
                             .extra = configured->extra};
        read_attributes(configured->config, call);
        return true;
    default: return false;
    }
}

const char *launch_call_symbol(const LaunchCall *call) {
    const char *symbol = NULL;
    return cuFuncGetName(&symbol, function_of(call->function)) == CUDA_SUCCESS ? symbol : "(unknown)";
}

typedef struct {
    VEC(Variable) layout;
    u8 bytes[MAX_PARAMETER_BYTES];
} Arguments;

static const u8 *packed_arguments(void *const *extra) {
    for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2)
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            return extra[1];
    return NULL;
}

static GsStatus read_arguments(const LaunchCall *call, CUfunction function, Arguments *arguments, GsError *err) {
    const u8 *packed = packed_arguments(call->extra);
    size_t offset, size;
    for (size_t i = 0; cuFuncGetParamInfo(function, i, &offset, &size) == CUDA_SUCCESS; i++) {
        const void *value = call->arguments ? call->arguments[i] : packed ? packed + offset : NULL;
        if (!value || offset + size > sizeof arguments->bytes)
            return gs_fail(err, GS_UNSUPPORTED, "its arguments cannot be read");
        memcpy(arguments->bytes + offset, value, size);
        VEC_PUSH(&arguments->layout, (Variable){.offset = (u32)offset, .size = (u32)size});
    }
    return GS_OK;
}

/* The driver does not name them all. Those left out keep their initial values in a replay. */
static GsStatus locate_variables(Capture *capture, CUfunction function, PtxModule *ptx, GsError *err) {
    CUmodule module;
    CUcontext context;
    CUDA_TRY(cuFuncGetModule, &module, function);
    CUDA_TRY(cuCtxGetCurrent, &context);
    for (u32 i = 0; i < ptx_variable_count(ptx); i++) {
        PtxVariable *variable = ptx_variable_at(ptx, i);
        CUdeviceptr address;
        size_t size;
        bool found = cuModuleGetGlobal(&address, &size, module, variable->symbol) == CUDA_SUCCESS;
        variable->address = found && size >= variable->size ? address : 0;
        if (variable->address)
            allocations_add(capture->table, address, size, variable->constant ? MEMORY_CONSTANT : MEMORY_VARIABLE,
                            context);
    }
    return GS_OK;
}

static GsStatus read_from_gpu(const Allocation *allocation, u64 offset, void *to, u64 size, GsError *err) {
    CUresult result = allocation->kind == MEMORY_ARRAY ? textures_read_array(allocation, offset, to, size)
                                                       : cuMemcpy((uintptr_t)to, allocation->address + offset, size);
    return result == CUDA_SUCCESS
               ? GS_OK
               : gs_fail(err, GS_UNSUPPORTED, "its memory cannot be read: %s", cuda_error_name(result));
}

static u64 stream_number(Capture *capture, CUstream stream) {
    if (!stream || stream == CU_STREAM_LEGACY)
        return 0;
    void **number = map_slot_bytes(&capture->streams, &stream, sizeof stream);
    if (!*number)
        *number = arena_copy(&capture->streams.keys, &(u64){capture->streams.count}, 1, sizeof(u64));
    return *(u64 *)*number;
}

static GsStatus describe(Capture *capture, const LaunchCall *call, Arguments *arguments, TracedLaunch *launch,
                         GsError *err) {
    CUfunction function = function_of(call->function);
    PtxModule *ptx;
    int registers, shared_limit, static_shared;
    if (call->has_clusters)
        return gs_fail(err, GS_UNSUPPORTED, "it runs in clusters of blocks");
    GS_TRY(cuda_status(cuCtxSynchronize(), "earlier work on the GPU", err));
    GS_TRY(images_find(&capture->images, call->function, &ptx, err));
    CUDA_TRY(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    CUDA_TRY(cuFuncGetAttribute, &shared_limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
    GS_TRY(read_arguments(call, function, arguments, err));
    GS_TRY(locate_variables(capture, function, ptx, err));
    CUDA_TRY(cuFuncGetAttribute, &static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    *launch =
        (TracedLaunch){.module = ptx,
                       .symbol = launch_call_symbol(call),
                       .params = arguments->layout.items,
                       .param_count = arguments->layout.count,
                       .param_bytes = arguments->bytes,
                       .grid = call->grid,
                       .block = call->block,
                       .dynamic_shared_bytes = call->shared_bytes,
                       .dynamic_shared_limit = shared_limit + static_shared > DEFAULT_SHARED_LIMIT ? shared_limit : 0,
                       .cooperative = call->cooperative,
                       .registers_per_thread = (u32)registers,
                       .stream = stream_number(capture, call->stream)};
    return GS_OK;
}

GsStatus capture_before(Capture *capture, const LaunchCall *call, PendingLaunch **out, GsError *err) {
    Arguments *arguments = NEW(Arguments);
    TracedLaunch launch;
    MemoryView memory = {capture->table, read_from_gpu,
                         capture->textures.undescribed_count ? NULL : &capture->textures.objects};
    GsStatus status = GS_UNSUPPORTED;
    if (describe(capture, call, arguments, &launch, err) == GS_OK)
        status = trace_before_launch(capture->writer, &launch, memory, out, err);
    VEC_FREE(&arguments->layout);
    free(arguments);
    return status;
}

GsStatus capture_after(Capture *capture, PendingLaunch *pending, CUresult result, GsError *err) {
    if (result == CUDA_SUCCESS)
        result = cuCtxSynchronize();
    char *failure = result == CUDA_SUCCESS ? NULL : must_format("on the GPU it gave %s", cuda_error_name(result));
    GsStatus status = trace_after_launch(capture->writer, pending, failure, err);
    free(failure);
    return status;
}
