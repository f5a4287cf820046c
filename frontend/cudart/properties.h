/* What a device says of itself. The fixed values are an H100's, less the features that gpusim refuses. */
#pragma once

#include "sim/gpu.h"

enum {
    PROPERTIES_START = 288, /* after the name and identifiers */
    PROPERTIES_BYTES_11 = 728,
    PROPERTIES_BYTES_12 = 1032,
    PROPERTIES_BYTES_13 = 1008,
    TEXTURE_ALIGNMENT = 512,
    TEXTURE_PITCH_ALIGNMENT = 32,
    LARGEST_LINEAR_TEXTURE = 1 << 28,
};

/* The fields of cudaDeviceProp in order, by the CUDA versions that have them; those after the last are 0.
 * Each row is a type, a name, the cudaDeviceAttr that gives the same figure or 0, and its value. */
#define DEVICE_PROPERTIES(BOTH, ONLY_12, ONLY_13)                                      \
    BOTH(size_t, totalGlobalMem, 0, gpu->memory_bytes)                                 \
    BOTH(size_t, sharedMemPerBlock, 8, gpu->shared_bytes_per_block)                    \
    BOTH(int, regsPerBlock, 12, gpu->registers_per_sm)                                 \
    BOTH(int, warpSize, 10, WARP_SIZE)                                                 \
    BOTH(size_t, memPitch, 11, INT32_MAX)                                              \
    BOTH(int, maxThreadsPerBlock, 1, gpu->threads_per_block)                           \
    BOTH(int, maxThreadsDim[0], 2, gpu->max_block_x)                                   \
    BOTH(int, maxThreadsDim[1], 3, gpu->max_block_y)                                   \
    BOTH(int, maxThreadsDim[2], 4, gpu->max_block_z)                                   \
    BOTH(int, maxGridSize[0], 5, gpu->max_grid_x)                                      \
    BOTH(int, maxGridSize[1], 6, gpu->max_grid_y)                                      \
    BOTH(int, maxGridSize[2], 7, gpu->max_grid_z)                                      \
    ONLY_12(int, clockRate, 13, gpu->clock_khz)                                        \
    BOTH(size_t, totalConstMem, 9, gpu->constant_bytes)                                \
    BOTH(int, major, 75, gpu->compute_major)                                           \
    BOTH(int, minor, 76, gpu->compute_minor)                                           \
    BOTH(size_t, textureAlignment, 14, TEXTURE_ALIGNMENT)                              \
    BOTH(size_t, texturePitchAlignment, 51, TEXTURE_PITCH_ALIGNMENT)                   \
    ONLY_12(int, deviceOverlap, 15, 1)                                                 \
    BOTH(int, multiProcessorCount, 16, gpu->sm_count)                                  \
    ONLY_12(int, kernelExecTimeoutEnabled, 17, 0)                                      \
    BOTH(int, integrated, 18, 0)                                                       \
    BOTH(int, canMapHostMemory, 19, 1)                                                 \
    ONLY_12(int, computeMode, 20, 0)                                                   \
    BOTH(int, maxTexture1D, 21, 131072)                                                \
    BOTH(int, maxTexture1DMipmap, 77, 32768)                                           \
    ONLY_12(int, maxTexture1DLinear, 69, LARGEST_LINEAR_TEXTURE)                       \
    BOTH(int, maxTexture2D[0], 22, 131072)                                             \
    BOTH(int, maxTexture2D[1], 23, 65536)                                              \
    BOTH(int, maxTexture2DMipmap[0], 73, 32768)                                        \
    BOTH(int, maxTexture2DMipmap[1], 74, 32768)                                        \
    BOTH(int, maxTexture2DLinear[0], 70, 131072)                                       \
    BOTH(int, maxTexture2DLinear[1], 71, 65000)                                        \
    BOTH(int, maxTexture2DLinear[2], 72, 2097120)                                      \
    BOTH(int, maxTexture2DGather[0], 45, 32768)                                        \
    BOTH(int, maxTexture2DGather[1], 46, 32768)                                        \
    BOTH(int, maxTexture3D[0], 24, 16384)                                              \
    BOTH(int, maxTexture3D[1], 25, 16384)                                              \
    BOTH(int, maxTexture3D[2], 26, 16384)                                              \
    BOTH(int, maxTexture3DAlt[0], 47, 8192)                                            \
    BOTH(int, maxTexture3DAlt[1], 48, 8192)                                            \
    BOTH(int, maxTexture3DAlt[2], 49, 32768)                                           \
    BOTH(int, maxTextureCubemap, 52, 32768)                                            \
    BOTH(int, maxTexture1DLayered[0], 42, 32768)                                       \
    BOTH(int, maxTexture1DLayered[1], 43, 2048)                                        \
    BOTH(int, maxTexture2DLayered[0], 27, 32768)                                       \
    BOTH(int, maxTexture2DLayered[1], 28, 32768)                                       \
    BOTH(int, maxTexture2DLayered[2], 29, 2048)                                        \
    BOTH(int, maxTextureCubemapLayered[0], 53, 32768)                                  \
    BOTH(int, maxTextureCubemapLayered[1], 54, 2046)                                   \
    BOTH(int, maxSurface1D, 55, 32768)                                                 \
    BOTH(int, maxSurface2D[0], 56, 131072)                                             \
    BOTH(int, maxSurface2D[1], 57, 65536)                                              \
    BOTH(int, maxSurface3D[0], 58, 16384)                                              \
    BOTH(int, maxSurface3D[1], 59, 16384)                                              \
    BOTH(int, maxSurface3D[2], 60, 16384)                                              \
    BOTH(int, maxSurface1DLayered[0], 61, 32768)                                       \
    BOTH(int, maxSurface1DLayered[1], 62, 2048)                                        \
    BOTH(int, maxSurface2DLayered[0], 63, 32768)                                       \
    BOTH(int, maxSurface2DLayered[1], 64, 32768)                                       \
    BOTH(int, maxSurface2DLayered[2], 65, 2048)                                        \
    BOTH(int, maxSurfaceCubemap, 66, 32768)                                            \
    BOTH(int, maxSurfaceCubemapLayered[0], 67, 32768)                                  \
    BOTH(int, maxSurfaceCubemapLayered[1], 68, 2046)                                   \
    BOTH(size_t, surfaceAlignment, 30, TEXTURE_ALIGNMENT)                              \
    BOTH(int, concurrentKernels, 31, 1)                                                \
    BOTH(int, ECCEnabled, 32, 1)                                                       \
    BOTH(int, pciBusID, 33, ordinal + 1)                                               \
    BOTH(int, pciDeviceID, 34, 0)                                                      \
    BOTH(int, pciDomainID, 50, 0)                                                      \
    BOTH(int, tccDriver, 35, 0)                                                        \
    BOTH(int, asyncEngineCount, 40, 3)                                                 \
    BOTH(int, unifiedAddressing, 41, 1)                                                \
    ONLY_12(int, memoryClockRate, 36, 2619000)                                         \
    BOTH(int, memoryBusWidth, 37, 5120)                                                \
    BOTH(int, l2CacheSize, 38, gpu->l2_bytes)                                          \
    BOTH(int, persistingL2CacheMaxSize, 108, gpu->l2_bytes * 5 / 8)                    \
    BOTH(int, maxThreadsPerMultiProcessor, 39, gpu->threads_per_sm)                    \
    BOTH(int, streamPrioritiesSupported, 78, 1)                                        \
    BOTH(int, globalL1CacheSupported, 79, 1)                                           \
    BOTH(int, localL1CacheSupported, 80, 1)                                            \
    BOTH(size_t, sharedMemPerMultiprocessor, 81, gpu->shared_bytes_per_sm)             \
    BOTH(int, regsPerMultiprocessor, 82, gpu->registers_per_sm)                        \
    BOTH(int, managedMemory, 83, 1)                                                    \
    BOTH(int, isMultiGpuBoard, 84, 0)                                                  \
    BOTH(int, multiGpuBoardGroupID, 85, ordinal)                                       \
    BOTH(int, hostNativeAtomicSupported, 86, 0)                                        \
    ONLY_12(int, singleToDoublePrecisionPerfRatio, 87, 2)                              \
    BOTH(int, pageableMemoryAccess, 88, 0)                                             \
    BOTH(int, concurrentManagedAccess, 89, 1)                                          \
    BOTH(int, computePreemptionSupported, 90, 1)                                       \
    BOTH(int, canUseHostPointerForRegisteredMem, 91, 1)                                \
    BOTH(int, cooperativeLaunch, 95, 1)                                                \
    ONLY_12(int, cooperativeMultiDeviceLaunch, 96, 0)                                  \
    BOTH(size_t, sharedMemPerBlockOptin, 97, gpu->shared_bytes_per_block_opt_in)       \
    BOTH(int, pageableMemoryAccessUsesHostPageTables, 100, 0)                          \
    BOTH(int, directManagedMemAccessFromHost, 101, 0)                                  \
    BOTH(int, maxBlocksPerMultiProcessor, 106, gpu->blocks_per_sm)                     \
    BOTH(int, accessPolicyMaxWindowSize, 109, 134217728)                               \
    BOTH(size_t, reservedSharedMemPerBlock, 111, gpu->shared_bytes_reserved_per_block) \
    BOTH(int, hostRegisterSupported, 99, 1)                                            \
    BOTH(int, sparseCudaArraySupported, 112, 0)                                        \
    BOTH(int, hostRegisterReadOnlySupported, 113, 0)                                   \
    BOTH(int, timelineSemaphoreInteropSupported, 114, 0)                               \
    BOTH(int, memoryPoolsSupported, 115, 1)                                            \
    BOTH(int, gpuDirectRDMASupported, 116, 0)                                          \
    BOTH(int, gpuDirectRDMAFlushWritesOptions, 117, 0)                                 \
    BOTH(int, gpuDirectRDMAWritesOrdering, 118, 0)                                     \
    BOTH(int, memoryPoolSupportedHandleTypes, 119, 0)                                  \
    BOTH(int, deferredMappingCudaArraySupported, 121, 0)                               \
    BOTH(int, ipcEventSupported, 125, 0)                                               \
    BOTH(int, clusterLaunch, 120, 0)                                                   \
    BOTH(int, unifiedFunctionPointers, 129, 0)                                         \
    ONLY_13(int, deviceNumaConfig, 130, 0)                                             \
    ONLY_13(int, deviceNumaId, 131, -1)

/* Fills the first `size` bytes of a cudaDeviceProp of that major version. */
void properties_fill(const Gpu *gpu, u32 ordinal, int version, void *properties, size_t size);

/* False for a number that is no cudaDeviceAttr. */
bool properties_attribute(const Gpu *gpu, u32 ordinal, int attribute, int *value);
