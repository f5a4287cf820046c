/* Allocating and freeing device, managed and pinned memory, and asking what a pointer is. */
#include "frontend/cuda/allocation.h"
#include "frontend/cuda/capture.h"
#include "frontend/cudart/entry.h"

enum { PITCH_ALIGNMENT = 512 };
enum { ATTACH_GLOBAL = 1, ATTACH_HOST };
enum { HOST_MAPPED = 2, HOST_ALLOC_FLAGS = 7, HOST_REGISTER_FLAGS = 15 };
enum { TYPE_UNREGISTERED, TYPE_HOST, TYPE_DEVICE, TYPE_MANAGED };

static CudaError allocate(void **pointer, size_t size, Source source, u32 flags) {
    if (!pointer)
        return cudaErrorInvalidValue;
    CUDA_TRY(capture_forbid_unsafe_call());
    *pointer = NULL;
    if (!size)
        return cudaSuccess;
    Allocation *allocation;
    CUDA_TRY(allocation_create(context_current(), source, size, &allocation));
    ((Origin *)allocation->origin)->flags = flags;
    *pointer = as_pointer(allocation->address);
    return cudaSuccess;
}

static CudaError release(const void *pointer, Source source) {
    if (!pointer)
        return cudaSuccess;
    CUDA_TRY(capture_forbid_unsafe_call());
    return allocation_free((uintptr_t)pointer, source);
}

API cudaMalloc(void **pointer, size_t size) {
    ENTER();
    return result(allocate(pointer, size, FROM_MALLOC, 0));
}

API cudaMallocManaged(void **pointer, size_t size, u32 flags) {
    ENTER();
    REQUIRE(flags == ATTACH_GLOBAL || flags == ATTACH_HOST);
    return result(allocate(pointer, size, FROM_MALLOC_MANAGED, flags));
}

API cudaFree(void *pointer) {
    ENTER();
    return result(release(pointer, FROM_MALLOC));
}

static CudaError allocate_pitched(void **pointer, size_t *pitch, CudaExtent extent) {
    size_t size;
    *pitch = round_up(extent.width, PITCH_ALIGNMENT);
    if (*pitch < extent.width || __builtin_mul_overflow(*pitch, extent.height, &size) ||
        __builtin_mul_overflow(size, extent.depth, &size))
        return cudaErrorMemoryAllocation;
    return allocate(pointer, size, FROM_MALLOC, 0);
}

API cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    ENTER();
    REQUIRE(pitch);
    return result(allocate_pitched(pointer, pitch, (CudaExtent){width, height, 1}));
}

API cudaMalloc3D(CudaPitchedPtr *out, CudaExtent extent) {
    ENTER();
    REQUIRE(out);
    *out = (CudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return result(allocate_pitched(&out->ptr, &out->pitch, extent));
}

API cudaHostAlloc(void **pointer, size_t size, u32 flags) {
    ENTER();
    REQUIRE(flags <= HOST_ALLOC_FLAGS);
    return result(allocate(pointer, size, FROM_MALLOC_HOST, flags));
}

API cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, 0);
}

API cudaFreeHost(void *pointer) {
    ENTER();
    return result(release(pointer, FROM_MALLOC_HOST));
}

API cudaHostRegister(void *pointer, size_t size, u32 flags) {
    ENTER();
    REQUIRE(pointer && size && flags <= HOST_REGISTER_FLAGS);
    Allocation *allocation;
    CHECK(allocation_register(context_current(), pointer, size, &allocation));
    ((Origin *)allocation->origin)->flags = flags;
    return cudaSuccess;
}

API cudaHostUnregister(void *pointer) {
    ENTER();
    REQUIRE(pointer);
    return result(release(pointer, FROM_REGISTRATION));
}

static const Allocation *find_pinned(const void *pointer) {
    const Allocation *allocation = memory_find(driver.memory, (uintptr_t)pointer);
    return allocation && allocation->kind == MEMORY_PINNED ? allocation : NULL;
}

API cudaHostGetDevicePointer(void **device, void *host, u32 flags) {
    ENTER();
    REQUIRE(device && !flags && find_pinned(host));
    *device = host;
    return cudaSuccess;
}

API cudaHostGetFlags(u32 *flags, void *host) {
    ENTER();
    const Allocation *allocation = find_pinned(host);
    REQUIRE(flags && allocation);
    *flags = ((const Origin *)allocation->origin)->flags | HOST_MAPPED;
    return cudaSuccess;
}

API cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER();
    STORE_IF_WANTED(free_bytes, driver.gpu->memory_bytes - context_current()->allocated_bytes);
    STORE_IF_WANTED(total_bytes, driver.gpu->memory_bytes);
    return cudaSuccess;
}

API cudaPointerGetAttributes(CudaPointerAttributes *attributes, const void *pointer) {
    ENTER_QUERY();
    REQUIRE(attributes);
    const Allocation *allocation = memory_find(driver.memory, (uintptr_t)pointer);
    int type = !allocation                          ? TYPE_UNREGISTERED
               : allocation->kind == MEMORY_PINNED  ? TYPE_HOST
               : allocation->kind == MEMORY_MANAGED ? TYPE_MANAGED
                                                    : TYPE_DEVICE;
    *attributes = (CudaPointerAttributes){.type = type,
                                          .device = allocation ? (int)allocation->device : LOCATION_NONE,
                                          .devicePointer = allocation ? pointer : NULL,
                                          .hostPointer = type == TYPE_DEVICE ? NULL : pointer};
    return cudaSuccess;
}
