#include "frontend/cuda/device_runtime.h"

#include "frontend/cuda/complaint.h"
#include "frontend/embedded.h"

#include <string.h>

extern const EmbeddedFile device_runtime_files[];

enum { STREAM_TAIL_LAUNCH = 3, LARGEST_PARAMETERS = 4096 };

/* As child_launches.ptx writes it. */
typedef struct {
    u64 kernel, stream;
    Dim3 grid, block;
    u32 shared_bytes;
    u32 launched;
    _Alignas(64) u8 params[LARGEST_PARAMETERS];
} ChildLaunch;

static const struct {
    const char *file, *needed_by; /* text that only a module that calls into the file holds */
} PARTS[] = {{"graph_conditions.ptx", "cudaGraphSetConditional"}, {"child_launches.ptx", "__cudaCDP2"}};

static bool mentions(const DeviceCode *code, const char *text) {
    FOR_EACH(unit, &code->units)
        if (strstr(unit->text, text))
            return true;
    return false;
}

void device_runtime_link(DeviceCode *code) {
    for (const EmbeddedFile *file = device_runtime_files; file->name; file++)
        for (u32 i = 0; i < COUNT_OF(PARTS); i++)
            if (strcmp(PARTS[i].file, file->name) == 0 && mentions(code, PARTS[i].needed_by))
                VEC_PUSH(&code->units, (PtxSource){file->name, file->text, strlen(file->text)});
}

static CudaError push_child(const Work *parent, const PtxModule *ptx, const ChildLaunch *child, Works *stack) {
    const char *symbol = ptx_kernel_at_address(ptx, child->kernel);
    KernelLaunch launch = {.function = symbol ? module_find_function(parent->kernel.function->module, symbol) : NULL,
                           .grid = child->grid,
                           .block = child->block,
                           .dynamic_shared_bytes = child->shared_bytes};
    if (!launch.function)
        return complain_of_misuse(cudaErrorLaunchFailure, FINDING_INVALID_LAUNCH, 0,
                                  "runs a kernel that launches something other than a kernel");
    CudaError error = launch_prepare_packed(&launch, parent->context, child->params, sizeof child->params);
    if (error == cudaSuccess)
        VEC_PUSH(stack, (Work){.kind = WORK_KERNEL, .context = parent->context, .kernel = launch});
    return error == cudaErrorInvalidPtx ? error : cudaSuccess; /* a GPU drops an invalid launch, and goes on */
}

/* Tail launches wait for all the others, and for their descendants. */
static CudaError push_children(const Work *parent, const PtxModule *ptx, ChildLaunch *queue, u32 count, Works *stack) {
    for (int tail = 1; tail >= 0; tail--)
        for (ChildLaunch *child = queue + count; child-- > queue;)
            if (child->launched && (child->stream == STREAM_TAIL_LAUNCH) == tail) {
                child->launched = 0;
                CUDA_TRY(push_child(parent, ptx, child, stack));
            }
    return cudaSuccess;
}

static void *bytes_of(const PtxVariable *variable, u64 size) {
    return variable ? memory_bytes(driver.memory, variable->address, size) : NULL;
}

CudaError device_runtime_take_launches(const Work *parent, Works *stack) {
    PtxModule *ptx;
    CUDA_TRY(module_load(parent->kernel.function->module, parent->context, &ptx));
    u32 *count = bytes_of(ptx_find_variable(ptx, "__gpusim_child_count"), sizeof(u32));
    if (!count || !*count)
        return cudaSuccess;
    u32 queued = *count;
    *count = 0;
    const PtxVariable *variable = ptx_find_variable(ptx, "__gpusim_child_queue");
    ChildLaunch *queue = bytes_of(variable, queued * sizeof(ChildLaunch));
    if (!queue)
        return complain_of_unsupported("%u launches from one kernel", queued);
    return push_children(parent, ptx, queue, queued, stack);
}
