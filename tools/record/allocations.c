#include "tools/record/allocations.h"

#include <cupti.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

/* Stand in for an allocation's bytes, and tell apart those that cuMemMap made. */
static u8 on_the_gpu, mapped_on_the_gpu;

/* Removes all that lies in a range, but for the parts of a mapping outside it. */
static void remove_range(Memory *table, u64 address, u64 size) {
    for (;;) {
        Allocation *found = memory_find(table, address), *part;
        found = found ? found : memory_next(table, address);
        if (!found || found->address >= address + size)
            return;
        Allocation old = *found;
        GsError impossible;
        memory_free(table, found);
        if (old.bytes == &mapped_on_the_gpu && old.address < address)
            memory_map(table, old.address, address - old.address, old.bytes, old.kind, &part, &impossible);
        if (old.bytes == &mapped_on_the_gpu && old.address + old.size > address + size)
            memory_map(table, address + size, old.address + old.size - address - size, old.bytes, old.kind, &part,
                       &impossible);
    }
}

void allocations_add(Memory *table, u64 address, u64 size, MemoryKind kind, CUcontext context) {
    Allocation *allocation = memory_find(table, address);
    if (!size || (allocation && allocation->address == address && allocation->size == size && allocation->kind == kind))
        return;
    GsError unusable;
    remove_range(table, address, size);
    if (memory_map(table, address, size, &on_the_gpu, kind, &allocation, &unusable) == GS_OK)
        allocation->observed = context;
}

/* Mappings that touch are one allocation, since an array may span them. */
static void add_mapping(Memory *table, u64 start, u64 end) {
    const Allocation *before = memory_find(table, start - 1), *after = memory_find(table, end);
    start = before && before->bytes == &mapped_on_the_gpu ? before->address : start;
    end = after && after->bytes == &mapped_on_the_gpu ? after->address + after->size : end;
    Allocation *joined;
    GsError unusable;
    remove_range(table, start, end - start);
    memory_map(table, start, end - start, &mapped_on_the_gpu, MEMORY_DEVICE, &joined, &unusable);
}

/* The calls of one case have the same leading parameters. */
void allocations_follow(Memory *table, CUpti_CallbackId id, const void *parameters, CUcontext context) {
    const cuMemAlloc_v2_params *device = parameters;
    const cuMemAllocPitch_v2_params *pitched = parameters;
    const cuMemAllocHost_v2_params *host = parameters;
    const cuMemHostRegister_v2_params *registered = parameters;
    const cuModuleGetGlobal_v2_params *variable = parameters;
    const cuMemUnmap_params *range = parameters;
    switch (id) {
    case CALL(cuMemAlloc_v2): allocations_add(table, *device->dptr, device->bytesize, MEMORY_DEVICE, context); break;
    case CALL(cuMemAllocAsync):
    case CALL(cuMemAllocAsync_ptsz):
    case CALL(cuMemAllocFromPoolAsync):
    case CALL(cuMemAllocFromPoolAsync_ptsz):
        allocations_add(table, *device->dptr, device->bytesize, MEMORY_DEVICE, NULL);
        break;
    case CALL(cuMemAllocManaged):
        allocations_add(table, *device->dptr, device->bytesize, MEMORY_MANAGED, context);
        break;
    case CALL(cuMemAllocPitch_v2):
        allocations_add(table, *pitched->dptr, *pitched->pPitch * pitched->Height, MEMORY_DEVICE, context);
        break;
    case CALL(cuMemAllocHost_v2):
    case CALL(cuMemHostAlloc):
        allocations_add(table, (uintptr_t)*host->pp, host->bytesize, MEMORY_PINNED, context);
        break;
    case CALL(cuMemHostRegister_v2):
        allocations_add(table, (uintptr_t)registered->p, registered->bytesize, MEMORY_PINNED, context);
        break;
    case CALL(cuModuleGetGlobal_v2):
    case CALL(cuLibraryGetGlobal):
    case CALL(cuLibraryGetManaged):
        if (variable->dptr && variable->bytes)
            allocations_add(table, *variable->dptr, *variable->bytes, MEMORY_VARIABLE, context);
        break;
    case CALL(cuMemMap): add_mapping(table, range->ptr, range->ptr + range->size); break;
    case CALL(cuMemUnmap): remove_range(table, range->ptr, range->size); break;
    case CALL(cuMemFree_v2):
    case CALL(cuMemFreeAsync):
    case CALL(cuMemFreeAsync_ptsz): remove_range(table, ((const cuMemFree_v2_params *)parameters)->dptr, 1); break;
    case CALL(cuMemFreeHost):
    case CALL(cuMemHostUnregister):
        remove_range(table, (uintptr_t)((const cuMemFreeHost_params *)parameters)->p, 1);
        break;
    default: break;
    }
}

void allocations_drop_context(Memory *table, CUcontext context) {
    for (Allocation *allocation = memory_next(table, 0); allocation;) {
        u64 address = allocation->address;
        if (allocation->observed == context)
            memory_free(table, allocation);
        allocation = memory_next(table, address + 1);
    }
}
