#include "frontend/cudart/node_actions.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/event.h"
#include "frontend/cudart/copies.h"
#include "frontend/cudart/launches.h"
#include "frontend/cudart/pools.h"

enum { CHILD_IS_MOVED = 1, MOST_BODIES = 1 << 16 };

static CudaError describe_kernel(const CudaKernelNodeParams *kernel, Work *out) {
    if (kernel->extra)
        return complain_of_unsupported("the 'extra' form of a kernel's arguments");
    KernelLaunch shape = {
        .grid = kernel->gridDim, .block = kernel->blockDim, .dynamic_shared_bytes = kernel->sharedMemBytes};
    return describe_launch(kernel->func, shape, kernel->kernelParams, context_current(), out);
}

static CudaError describe_fill(const CudaMemsetParams *fill, Transfer *out) {
    if (fill->elementSize != 1 && fill->elementSize != 2 && fill->elementSize != 4)
        return cudaErrorInvalidValue;
    return describe_memset((CudaPitchedPtr){.ptr = fill->dst, .pitch = fill->pitch},
                           (CudaExtent){fill->width * fill->elementSize, fill->height, 1}, fill->value,
                           fill->elementSize, out);
}

static CudaError describe_allocation(CudaMemAllocNodeParams *allocation, Work *out) {
    *out = (Work){.kind = WORK_ALLOCATE, .memory.size = allocation->bytesize};
    if (!allocation->bytesize)
        return cudaErrorInvalidValue;
    CUDA_TRY(pool_location(&allocation->poolProps.location, allocation->poolProps.allocType, &out->context));
    CUDA_TRY(allocation_reserve_address(allocation->bytesize, &out->memory.address));
    allocation->dptr = as_pointer(out->memory.address);
    return cudaSuccess;
}

static CudaError describe_work(CudaGraphNodeParams *params, Work *out) {
    switch (params->type) {
    case NODE_EMPTY: return cudaSuccess;
    case NODE_KERNEL: return describe_kernel(&params->kernel, out);
    case NODE_ALLOCATE: return describe_allocation(&params->alloc, out);
    case NODE_COPY:
    case NODE_MEMSET:
        out->kind = WORK_TRANSFER;
        CUDA_TRY(params->type == NODE_COPY ? describe_copy_3d(&params->memcpy.copyParams, &out->transfer)
                                           : describe_fill(&params->memset, &out->transfer));
        return transfer_check(&out->transfer, true);
    case NODE_HOST:
        *out = (Work){.kind = WORK_HOST_CALL, .host = {.function = params->host.fn, .data = params->host.userData}};
        return params->host.fn ? cudaSuccess : cudaErrorInvalidValue;
    case NODE_FREE:
        *out = (Work){.kind = WORK_FREE, .memory.address = (uintptr_t)params->free};
        return is_device_address(out->memory.address) ? cudaSuccess : cudaErrorInvalidValue;
    case NODE_SIGNAL_SEMAPHORE:
    case NODE_WAIT_SEMAPHORE: return complain_of_unsupported("external semaphores");
    default: return cudaErrorInvalidValue;
    }
}

static CudaError describe_conditional(CudaConditionalNodeParams *conditional, Action *out) {
    static const u32 most_bodies[] = {[CHOICE_IF] = 2, [CHOICE_WHILE] = 1, [CHOICE_SWITCH] = MOST_BODIES};
    if (conditional->type > CHOICE_SWITCH || !conditional->size || conditional->size > most_bodies[conditional->type] ||
        !memory_bytes(driver.memory, conditional->handle, sizeof(u32)))
        return cudaErrorInvalidValue;
    *out = action_of_work(
        &(Work){.kind = WORK_CHOICE, .choice = {.kind = conditional->type, .condition_address = conditional->handle}});
    for (u32 i = 0; i < conditional->size; i++)
        action_adopt_graph(out, graph_create());
    conditional->phGraph_out = out->graphs.items;
    return cudaSuccess;
}

static CudaError describe_child(Handle handle, bool moved, Action *out) {
    Graph *child;
    CUDA_TRY(graph_find(handle, &child));
    if (moved && child->owned)
        return cudaErrorInvalidValue;
    action_adopt_graph(out, moved ? child : graph_clone(child));
    return cudaSuccess;
}

CudaError action_from_params(CudaGraphNodeParams *params, Action *out) {
    Event *event;
    Work work = {0};
    *out = (Action){.type = params->type};
    switch (params->type) {
    case NODE_CONDITIONAL: return describe_conditional(&params->conditional, out);
    case NODE_GRAPH: return describe_child(params->graph.graph, params->graph.ownership == CHILD_IS_MOVED, out);
    case NODE_WAIT_EVENT:
    case NODE_RECORD_EVENT: out->event = params->event; return event_find(params->event, &event);
    default:
        CUDA_TRY(describe_work(params, &work));
        *out = action_of_work(&work);
        return cudaSuccess;
    }
}

static CudaPitchedPtr pitched_pointer(Region region) {
    u64 rows = region.row_pitch ? region.slice_pitch / region.row_pitch : 0;
    return (CudaPitchedPtr){as_pointer(region.address), region.row_pitch, region.row_pitch, rows};
}

CudaMemcpy3DParms params_of_copy(const Transfer *copy) {
    return (CudaMemcpy3DParms){.srcPtr = pitched_pointer(copy->from),
                               .dstPtr = pitched_pointer(copy->to),
                               .extent = {copy->extent.width, copy->extent.height, copy->extent.depth},
                               .kind = COPY_DEFAULT};
}

static CudaMemsetParams params_of_fill(const Transfer *fill) {
    return (CudaMemsetParams){.dst = as_pointer(fill->to.address),
                              .pitch = fill->to.row_pitch,
                              .value = fill->pattern,
                              .elementSize = fill->pattern_bytes,
                              .width = fill->extent.width / fill->pattern_bytes,
                              .height = fill->extent.height};
}

static CudaKernelNodeParams params_of_kernel(Node *node) {
    const KernelLaunch *launch = &node->action.work.kernel;
    LoadedFunction *loaded;
    if (function_load(launch->function, node->action.work.context, &loaded) == cudaSuccess) {
        const Program *program = kernel_program(loaded->kernel);
        node->arguments = must_realloc(node->arguments, program->param_count + 1, sizeof(void *));
        for (u32 i = 0; i < program->param_count; i++)
            node->arguments[i] = launch->params + program->params[i].offset;
    }
    return (CudaKernelNodeParams){launch->function->key, launch->grid, launch->block, (u32)launch->dynamic_shared_bytes,
                                  node->arguments,       NULL};
}

static CudaMemAllocNodeParams params_of_allocation(const Work *work) {
    CudaMemPoolProps pool = {.allocType = ALLOCATION_TYPE_PINNED,
                             .location = {LOCATION_TYPE_DEVICE, (int)work->context->ordinal}};
    return (CudaMemAllocNodeParams){
        .poolProps = pool, .bytesize = work->memory.size, .dptr = as_pointer(work->memory.address)};
}

CudaGraphNodeParams params_of_node(Node *node) {
    const Work *work = &node->action.work;
    CudaGraphNodeParams params = {.type = node->action.type};
    switch (node->action.type) {
    case NODE_KERNEL: params.kernel = params_of_kernel(node); break;
    case NODE_COPY: params.memcpy.copyParams = params_of_copy(&work->transfer); break;
    case NODE_MEMSET: params.memset = params_of_fill(&work->transfer); break;
    case NODE_HOST: params.host = (CudaHostNodeParams){work->host.function, work->host.data}; break;
    case NODE_GRAPH: params.graph.graph = node->action.graphs.items[0]; break;
    case NODE_ALLOCATE: params.alloc = params_of_allocation(work); break;
    case NODE_FREE: params.free = as_pointer(work->memory.address); break;
    default: params.event = node->action.event;
    }
    return params;
}
