/* Copies and memsets. */
#include "frontend/cudart/copies.h"

#include "frontend/cuda/array.h"
#include "frontend/cudart/versions.h"

enum { BLOCKING, ASYNCHRONOUS };

/* The body of an entry point whose arguments one of the describe functions takes. */
#define TRANSFER(handle, asynchronous, describe, ...) \
    ENTER_STREAM(handle);                             \
    Transfer transfer;                                \
    CHECK(describe(__VA_ARGS__, &transfer));          \
    return result(stream_transfer(stream, transfer, asynchronous))

static CopyEnd array_end(Handle array, size_t x, size_t y) {
    return (CopyEnd){.array = array, .offset = {x, y, 0}};
}

API cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy_1d, to, from, size, kind);
}
PER_THREAD(cudaMemcpy, _ptds, void *, const void *, size_t, int);

API cudaMemcpyAsync(void *to, const void *from, size_t size, int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy_1d, to, from, size, kind);
}
PER_THREAD(cudaMemcpyAsync, _ptsz, void *, const void *, size_t, int, Handle);

API cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                 int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy, pointer_end(to, to_pitch), pointer_end(from, from_pitch),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2D, _ptds, void *, size_t, const void *, size_t, size_t, size_t, int);

API cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                      int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy, pointer_end(to, to_pitch), pointer_end(from, from_pitch),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2DAsync, _ptsz, void *, size_t, const void *, size_t, size_t, size_t, int, Handle);

API cudaMemcpy3D(const CudaMemcpy3DParms *copy) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy_3d, copy);
}
PER_THREAD(cudaMemcpy3D, _ptds, const CudaMemcpy3DParms *);

API cudaMemcpy3DAsync(const CudaMemcpy3DParms *copy, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy_3d, copy);
}
PER_THREAD(cudaMemcpy3DAsync, _ptsz, const CudaMemcpy3DParms *, Handle);

API cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset, int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy_to_symbol, symbol, from, size, offset, kind);
}
PER_THREAD(cudaMemcpyToSymbol, _ptds, const void *, const void *, size_t, size_t, int);

API cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset, int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy_to_symbol, symbol, from, size, offset, kind);
}
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, const void *, const void *, size_t, size_t, int, Handle);

API cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy_from_symbol, to, symbol, size, offset, kind);
}
PER_THREAD(cudaMemcpyFromSymbol, _ptds, void *, const void *, size_t, size_t, int);

API cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset, int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy_from_symbol, to, symbol, size, offset, kind);
}
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, void *, const void *, size_t, size_t, int, Handle);

API cudaMemcpy2DToArray(Handle to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
                        int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy, array_end(to, x, y), pointer_end(from, pitch),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2DToArray, _ptds, Handle, size_t, size_t, const void *, size_t, size_t, size_t, int);

API cudaMemcpy2DToArrayAsync(Handle to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
                             int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy, array_end(to, x, y), pointer_end(from, pitch),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2DToArrayAsync, _ptsz, Handle, size_t, size_t, const void *, size_t, size_t, size_t, int, Handle);

API cudaMemcpy2DFromArray(void *to, size_t pitch, Handle from, size_t x, size_t y, size_t width, size_t height,
                          int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy, pointer_end(to, pitch), array_end(from, x, y),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2DFromArray, _ptds, void *, size_t, Handle, size_t, size_t, size_t, size_t, int);

API cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, Handle from, size_t x, size_t y, size_t width, size_t height,
                               int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_copy, pointer_end(to, pitch), array_end(from, x, y),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2DFromArrayAsync, _ptsz, void *, size_t, Handle, size_t, size_t, size_t, size_t, int, Handle);

API cudaMemcpy2DArrayToArray(Handle to, size_t to_x, size_t to_y, Handle from, size_t from_x, size_t from_y,
                             size_t width, size_t height, int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_copy, array_end(to, to_x, to_y), array_end(from, from_x, from_y),
             (Extent){width, height, 1}, kind);
}
PER_THREAD(cudaMemcpy2DArrayToArray, _ptds, Handle, size_t, size_t, Handle, size_t, size_t, size_t, size_t, int);

/* A run of bytes in an array goes on from the end of one row to the start of the next, as its storage does. */
static CudaError unroll(CopyEnd *end, size_t size) {
    Array *array;
    if (!end->array)
        return cudaSuccess;
    CUDA_TRY(array_find(HANDLE_ARRAY, end->array, &array));
    CUDA_TRY(array_region(array, end->offset, (Extent){1, 1, 1}, &end->region));
    *end = (CopyEnd){.region = region_at(end->region.address, size)};
    return cudaSuccess;
}

static CudaError describe_run(CopyEnd to, CopyEnd from, size_t size, int kind, Transfer *out) {
    CUDA_TRY(unroll(&to, size));
    CUDA_TRY(unroll(&from, size));
    return describe_copy(to, from, (Extent){size, 1, 1}, kind, out);
}

API cudaMemcpyToArray(Handle to, size_t x, size_t y, const void *from, size_t size, int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_run, array_end(to, x, y), pointer_end(from, size), size, kind);
}
PER_THREAD(cudaMemcpyToArray, _ptds, Handle, size_t, size_t, const void *, size_t, int);

API cudaMemcpyToArrayAsync(Handle to, size_t x, size_t y, const void *from, size_t size, int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_run, array_end(to, x, y), pointer_end(from, size), size, kind);
}
PER_THREAD(cudaMemcpyToArrayAsync, _ptsz, Handle, size_t, size_t, const void *, size_t, int, Handle);

API cudaMemcpyFromArray(void *to, Handle from, size_t x, size_t y, size_t size, int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_run, pointer_end(to, size), array_end(from, x, y), size, kind);
}
PER_THREAD(cudaMemcpyFromArray, _ptds, void *, Handle, size_t, size_t, size_t, int);

API cudaMemcpyFromArrayAsync(void *to, Handle from, size_t x, size_t y, size_t size, int kind, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_run, pointer_end(to, size), array_end(from, x, y), size, kind);
}
PER_THREAD(cudaMemcpyFromArrayAsync, _ptsz, void *, Handle, size_t, size_t, size_t, int, Handle);

API cudaMemcpyArrayToArray(Handle to, size_t to_x, size_t to_y, Handle from, size_t from_x, size_t from_y, size_t size,
                           int kind) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_run, array_end(to, to_x, to_y), array_end(from, from_x, from_y), size,
             kind);
}
PER_THREAD(cudaMemcpyArrayToArray, _ptds, Handle, size_t, size_t, Handle, size_t, size_t, size_t, int);

static CudaError describe_peer_copy(const CudaMemcpy3DPeerParms *peer, Transfer *out) {
    Context *context;
    if (!peer)
        return cudaErrorInvalidValue;
    CUDA_TRY(context_find(peer->srcDevice, &context));
    CUDA_TRY(context_find(peer->dstDevice, &context));
    CudaMemcpy3DParms copy = {peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
                              peer->dstPos,   peer->dstPtr, peer->extent, COPY_DEVICE_TO_DEVICE};
    return describe_copy_3d(&copy, out);
}

API cudaMemcpy3DPeerAsync(const CudaMemcpy3DPeerParms *copy, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_peer_copy, copy);
}
PER_THREAD(cudaMemcpy3DPeerAsync, _ptsz, const CudaMemcpy3DPeerParms *, Handle);

/* It is ordered with the work of both GPUs, and of the current one. */
API cudaMemcpy3DPeer(const CudaMemcpy3DPeerParms *copy) {
    ENTER_STREAM(STREAM_DEFAULT);
    Transfer transfer;
    CHECK(describe_peer_copy(copy, &transfer));
    clock_join(&stream->clock, &context_at((u32)copy->srcDevice)->all_work);
    clock_join(&stream->clock, &context_at((u32)copy->dstDevice)->all_work);
    CHECK(stream_transfer(stream, transfer, BLOCKING));
    CHECK(stream_find(STREAM_DEFAULT, &stream)); /* other threads ran meanwhile */
    return result(stream_synchronize(stream));
}
PER_THREAD(cudaMemcpy3DPeer, _ptds, const CudaMemcpy3DPeerParms *);

static CudaMemcpy3DPeerParms peer_row(void *to, int to_device, void *from, int from_device, size_t size) {
    return (CudaMemcpy3DPeerParms){.srcPtr = {from, size, size, 1},
                                   .srcDevice = from_device,
                                   .dstPtr = {to, size, size, 1},
                                   .dstDevice = to_device,
                                   .extent = {size, 1, 1}};
}

API cudaMemcpyPeer(void *to, int to_device, void *from, int from_device, size_t size) {
    CudaMemcpy3DPeerParms copy = peer_row(to, to_device, from, from_device, size);
    return size ? cudaMemcpy3DPeer(&copy) : cudaSuccess;
}

API cudaMemcpyPeerAsync(void *to, int to_device, void *from, int from_device, size_t size, Handle handle) {
    CudaMemcpy3DPeerParms copy = peer_row(to, to_device, from, from_device, size);
    return size ? cudaMemcpy3DPeerAsync(&copy, handle) : cudaSuccess;
}

CudaError copy_batch(void *const *to, const void *const *from, const size_t *sizes, size_t count, size_t *failed,
                     Handle handle) {
    REQUIRE(to && from && sizes && count);
    for (size_t i = 0; i < count; i++) {
        STORE_IF_WANTED(failed, i);
        CHECK(cudaMemcpyAsync(to[i], from[i], sizes[i], COPY_DEFAULT, handle));
    }
    STORE_IF_WANTED(failed, SIZE_MAX);
    return cudaSuccess;
}

API cudaMemset(void *to, int value, size_t size) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_memset, (CudaPitchedPtr){.ptr = to}, (CudaExtent){size, 1, 1},
             (u8)value, 1);
}
PER_THREAD(cudaMemset, _ptds, void *, int, size_t);

API cudaMemsetAsync(void *to, int value, size_t size, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_memset, (CudaPitchedPtr){.ptr = to}, (CudaExtent){size, 1, 1}, (u8)value,
             1);
}
PER_THREAD(cudaMemsetAsync, _ptsz, void *, int, size_t, Handle);

API cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_memset, (CudaPitchedPtr){.ptr = to, .pitch = pitch},
             (CudaExtent){width, height, 1}, (u8)value, 1);
}
PER_THREAD(cudaMemset2D, _ptds, void *, size_t, int, size_t, size_t);

API cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_memset, (CudaPitchedPtr){.ptr = to, .pitch = pitch},
             (CudaExtent){width, height, 1}, (u8)value, 1);
}
PER_THREAD(cudaMemset2DAsync, _ptsz, void *, size_t, int, size_t, size_t, Handle);

API cudaMemset3D(CudaPitchedPtr to, int value, CudaExtent extent) {
    TRANSFER(STREAM_DEFAULT, BLOCKING, describe_memset, to, extent, (u8)value, 1);
}
PER_THREAD(cudaMemset3D, _ptds, CudaPitchedPtr, int, CudaExtent);

API cudaMemset3DAsync(CudaPitchedPtr to, int value, CudaExtent extent, Handle handle) {
    TRANSFER(handle, ASYNCHRONOUS, describe_memset, to, extent, (u8)value, 1);
}
PER_THREAD(cudaMemset3DAsync, _ptsz, CudaPitchedPtr, int, CudaExtent, Handle);
