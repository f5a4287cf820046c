#include "frontend/cudart/copies.h"

#include "frontend/cuda/array.h"
#include "frontend/text.h"

CopyEnd pointer_end(const void *pointer, size_t pitch) {
    return (CopyEnd){.region = region_at((uintptr_t)pointer, pitch)};
}

static CudaError misuse_direction(void) {
    return complain_of_misuse(cudaErrorInvalidMemcpyDirection, FINDING_INVALID_CALL, 0,
                              "is given a cudaMemcpyKind that does not fit it");
}

/* CUDA checks an end that the kind calls device memory, and lets one that it calls host memory be anything. */
static CudaError resolve_end(CopyEnd end, Extent extent, bool said_device, bool said_host, Region *out) {
    if (end.array) {
        Array *array;
        CUDA_TRY(array_find(HANDLE_ARRAY, end.array, &array));
        return said_host ? misuse_direction() : array_region(array, end.offset, extent, out);
    }
    bool has_rows = extent.height > 1 || extent.depth > 1;
    if (extent.width > end.region.row_pitch)
        return complain_of_misuse(has_rows ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue, FINDING_INVALID_CALL,
                                  0, "is given rows of %s bytes and a pitch of only %s", grouped(extent.width).text,
                                  grouped(end.region.row_pitch).text);
    if (extent.depth > 1 && extent.height * end.region.row_pitch > end.region.slice_pitch)
        return complain_of_misuse(cudaErrorInvalidPitchValue, FINDING_INVALID_CALL, 0,
                                  "is given more rows than a slice has");
    *out = region_offset(end.region, end.offset);
    out->place = said_device ? PLACE_MAPPED : PLACE_ANY;
    return cudaSuccess;
}

static bool is_to_device(int kind) {
    return kind == COPY_HOST_TO_DEVICE || kind == COPY_DEVICE_TO_DEVICE;
}

static bool is_from_device(int kind) {
    return kind == COPY_DEVICE_TO_HOST || kind == COPY_DEVICE_TO_DEVICE;
}

CudaError describe_copy(CopyEnd to, CopyEnd from, Extent extent, int kind, Transfer *out) {
    *out = (Transfer){.extent = extent};
    if (kind < 0 || kind > COPY_DEFAULT)
        return misuse_direction();
    if (extent_is_empty(extent))
        return cudaSuccess;
    bool stated = kind != COPY_DEFAULT;
    CUDA_TRY(resolve_end(to, extent, is_to_device(kind), stated && !is_to_device(kind), &out->to));
    return resolve_end(from, extent, is_from_device(kind), stated && !is_from_device(kind), &out->from);
}

CudaError describe_copy_1d(void *to, const void *from, size_t size, int kind, Transfer *out) {
    return describe_copy(pointer_end(to, size), pointer_end(from, size), (Extent){size, 1, 1}, kind, out);
}

static Region pitched_region(CudaPitchedPtr pointer) {
    return (Region){(uintptr_t)pointer.ptr, pointer.pitch, pointer.pitch * pointer.ysize, PLACE_ANY};
}

/* Positions in an array count texels, and so does the extent, for which this sets *unit. */
static CudaError end_3d(Handle handle, CudaPitchedPtr pointer, CudaPos position, u64 *unit, CopyEnd *out) {
    *out = (CopyEnd){handle, pitched_region(pointer), {position.x, position.y, position.z}};
    if (!handle == !pointer.ptr)
        return cudaErrorInvalidValue;
    if (handle) {
        Array *array;
        CUDA_TRY(array_find(HANDLE_ARRAY, handle, &array));
        *unit = image_texel_bytes(&array->image);
        out->offset.width *= *unit;
    }
    return cudaSuccess;
}

CudaError describe_copy_3d(const CudaMemcpy3DParms *copy, Transfer *out) {
    if (!copy)
        return cudaErrorInvalidValue;
    CopyEnd to, from;
    u64 unit = 1;
    CUDA_TRY(end_3d(copy->dstArray, copy->dstPtr, copy->dstPos, &unit, &to));
    CUDA_TRY(end_3d(copy->srcArray, copy->srcPtr, copy->srcPos, &unit, &from));
    Extent extent = {copy->extent.width * unit, copy->extent.height, copy->extent.depth};
    return describe_copy(to, from, extent, copy->kind, out);
}

static CudaError symbol_end(const void *symbol, size_t size, size_t offset, CopyEnd *out) {
    const PtxVariable *variable;
    CUDA_TRY(variable_find(symbol, context_current(), &variable));
    *out = (CopyEnd){.region = region_at(variable->address + offset, size)};
    if (offset > variable->size || size > variable->size - offset)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_OUT_OF_BOUNDS, 0,
                                  "copies %s bytes at offset %s of a variable of %s bytes", grouped(size).text,
                                  grouped(offset).text, grouped(variable->size).text);
    return cudaSuccess;
}

CudaError describe_copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset, int kind,
                                  Transfer *out) {
    CopyEnd to;
    CUDA_TRY(symbol_end(symbol, size, offset, &to));
    CUDA_TRY(kind == COPY_DEFAULT || is_to_device(kind) ? cudaSuccess : misuse_direction());
    return describe_copy(to, pointer_end(from, size), (Extent){size, 1, 1}, kind, out);
}

CudaError describe_copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset, int kind, Transfer *out) {
    CopyEnd from;
    CUDA_TRY(symbol_end(symbol, size, offset, &from));
    CUDA_TRY(kind == COPY_DEFAULT || is_from_device(kind) ? cudaSuccess : misuse_direction());
    return describe_copy(pointer_end(to, size), from, (Extent){size, 1, 1}, kind, out);
}

CudaError describe_memset(CudaPitchedPtr to, CudaExtent extent, u32 pattern, u32 pattern_bytes, Transfer *out) {
    *out = (Transfer){
        .extent = {extent.width, extent.height, extent.depth}, .pattern = pattern, .pattern_bytes = pattern_bytes};
    if (extent_is_empty(out->extent))
        return cudaSuccess;
    if (extent.height == 1 && extent.depth == 1)
        to.pitch = extent.width;
    CudaError error = resolve_end((CopyEnd){.region = pitched_region(to)}, out->extent, true, false, &out->to);
    return error ? cudaErrorInvalidValue : cudaSuccess;
}
