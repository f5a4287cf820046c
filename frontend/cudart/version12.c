/* What only libcudart.so.12 has. */
#include "frontend/cuda/allocation.h"
#include "frontend/cudart/properties.h"
#include "frontend/cudart/versions.h"

const int runtime_version = 12090;

API cudaGetDeviceProperties(void *properties, int ordinal) {
    return get_device_properties(properties, ordinal, PROPERTIES_BYTES_11);
}

API cudaGetDeviceProperties_v2(void *properties, int ordinal) {
    return get_device_properties(properties, ordinal, PROPERTIES_BYTES_12);
}

static CudaMemLocation location_of(int ordinal) {
    return (CudaMemLocation){ordinal == LOCATION_HOST ? LOCATION_TYPE_HOST : LOCATION_TYPE_DEVICE, ordinal};
}

API cudaMemAdvise(const void *pointer, size_t size, int advice, int ordinal) {
    return cudaMemAdvise_v2(pointer, size, advice, location_of(ordinal));
}

API cudaMemPrefetchAsync(const void *pointer, size_t size, int ordinal, Handle stream) {
    return cudaMemPrefetchAsync_v2(pointer, size, location_of(ordinal), 0, stream);
}
PER_THREAD(cudaMemPrefetchAsync, _ptsz, const void *, size_t, int, Handle);

API cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *sizes, size_t count,
                         const void *attributes UNUSED, const size_t *firsts UNUSED, size_t attribute_count UNUSED,
                         size_t *failed, Handle stream) {
    return copy_batch(to, from, sizes, count, failed, stream);
}
PER_THREAD(cudaMemcpyBatchAsync, _ptsz, void *const *, const void *const *, const size_t *, size_t, const void *,
           const size_t *, size_t, size_t *, Handle);

API cudaStreamGetCaptureInfo_v2(Handle stream, int *status, u64 *id, Handle *graph, const Handle **dependencies,
                                size_t *count) {
    return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, NULL, count);
}
PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz, Handle, int *, u64 *, Handle *, const Handle **, size_t *);

API cudaStreamGetCaptureInfo(Handle stream, int *status, u64 *id) {
    return cudaStreamGetCaptureInfo_v3(stream, status, id, NULL, NULL, NULL, NULL);
}
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz, Handle, int *, u64 *);

API cudaStreamUpdateCaptureDependencies(Handle stream, const Handle *dependencies, size_t count, u32 flags) {
    return cudaStreamUpdateCaptureDependencies_v2(stream, dependencies, NULL, count, flags);
}
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz, Handle, const Handle *, size_t, u32);

API cudaGraphAddNode(Handle *out, Handle graph, const Handle *dependencies, size_t count, CudaGraphNodeParams *params) {
    return cudaGraphAddNode_v2(out, graph, dependencies, NULL, count, params);
}

API cudaGraphAddDependencies(Handle graph, const Handle *from, const Handle *to, size_t count) {
    return cudaGraphAddDependencies_v2(graph, from, to, NULL, count);
}

API cudaGraphRemoveDependencies(Handle graph, const Handle *from, const Handle *to, size_t count) {
    return cudaGraphRemoveDependencies_v2(graph, from, to, NULL, count);
}

API cudaGraphGetEdges(Handle graph, Handle *from, Handle *to, size_t *count) {
    return cudaGraphGetEdges_v2(graph, from, to, NULL, count);
}

API cudaGraphNodeGetDependencies(Handle node, Handle *out, size_t *count) {
    return cudaGraphNodeGetDependencies_v2(node, out, NULL, count);
}

API cudaGraphNodeGetDependentNodes(Handle node, Handle *out, size_t *count) {
    return cudaGraphNodeGetDependentNodes_v2(node, out, NULL, count);
}

/* They converted doubles for GPUs that had none, and have done nothing since. */
API cudaSetDoubleForDevice(double *value UNUSED) {
    return cudaSuccess;
}

API cudaSetDoubleForHost(double *value UNUSED) {
    return cudaSuccess;
}
