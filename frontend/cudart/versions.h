/* The entry points whose parameters differ between CUDA 12 and 13. The newest form of each is written once, under its
 * CUDA 12 name. version12.c adds the older forms, and CMakeLists.txt gives the newest their CUDA 13 names. */
#pragma once

#include "frontend/cudart/entry.h"

CudaError get_device_properties(void *properties, int ordinal, size_t size);

/* The attributes that a batch also takes are hints. */
CudaError copy_batch(void *const *to, const void *const *from, const size_t *sizes, size_t count, size_t *failed,
                     Handle handle);

API cudaMemAdvise_v2(const void *pointer, size_t size, int advice, CudaMemLocation location);
API cudaMemPrefetchAsync_v2(const void *pointer, size_t size, CudaMemLocation location, u32 flags, Handle handle);
API cudaStreamGetCaptureInfo_v3(Handle handle, int *status, u64 *id, Handle *graph, const Handle **dependencies,
                                const CudaGraphEdgeData **edges, size_t *count);
API cudaStreamUpdateCaptureDependencies_v2(Handle handle, const Handle *dependencies, const CudaGraphEdgeData *edges,
                                           size_t count, u32 flags);
API cudaGraphAddNode_v2(Handle *out, Handle graph, const Handle *dependencies, const CudaGraphEdgeData *edges,
                        size_t count, CudaGraphNodeParams *params);
API cudaGraphAddDependencies_v2(Handle handle, const Handle *from, const Handle *to, const CudaGraphEdgeData *edges,
                                size_t count);
API cudaGraphRemoveDependencies_v2(Handle handle, const Handle *from, const Handle *to, const CudaGraphEdgeData *edges,
                                   size_t count);
API cudaGraphGetEdges_v2(Handle handle, Handle *from, Handle *to, CudaGraphEdgeData *edges, size_t *count);
API cudaGraphNodeGetDependencies_v2(Handle handle, Handle *out, CudaGraphEdgeData *edges, size_t *count);
API cudaGraphNodeGetDependentNodes_v2(Handle handle, Handle *out, CudaGraphEdgeData *edges, size_t *count);
