/* The structures of CUDA's runtime API, as far as we read or write them, so that building needs no toolkit.
 * Fields have CUDA's names, and tests/cudart/abi_test.c holds them to its headers. Opaque pointers are Handles. */
#pragma once

#include "sim/base/types.h"

typedef struct {
    u64 width, height, depth;
} CudaExtent;

typedef struct {
    void *ptr;
    size_t pitch, xsize, ysize;
} CudaPitchedPtr;

typedef struct {
    u64 x, y, z;
} CudaPos;

enum { COPY_HOST_TO_HOST, COPY_HOST_TO_DEVICE, COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE, COPY_DEFAULT };

typedef struct {
    u64 srcArray;
    CudaPos srcPos;
    CudaPitchedPtr srcPtr;
    u64 dstArray;
    CudaPos dstPos;
    CudaPitchedPtr dstPtr;
    CudaExtent extent;
    int kind;
} CudaMemcpy3DParms;

typedef struct {
    u64 srcArray;
    CudaPos srcPos;
    CudaPitchedPtr srcPtr;
    int srcDevice;
    u64 dstArray;
    CudaPos dstPos;
    CudaPitchedPtr dstPtr;
    int dstDevice;
    CudaExtent extent;
} CudaMemcpy3DPeerParms;

/* CUDA 13 adds reserved fields at the end of this and of the two resource descriptions. */
typedef struct {
    int type, device;
    const void *devicePointer, *hostPointer;
} CudaPointerAttributes;

enum { LOCATION_TYPE_DEVICE = 1, LOCATION_TYPE_HOST, LOCATION_TYPE_LAST = 4 };

typedef struct {
    int type, id;
} CudaMemLocation;

typedef struct {
    CudaMemLocation location;
    u32 flags;
} CudaMemAccessDesc;

enum { ALLOCATION_TYPE_PINNED = 1 };

typedef struct {
    int allocType, handleTypes;
    CudaMemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
    u8 reserved[56];
} CudaMemPoolProps;

typedef struct {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
    int reserved[22];
} CudaFuncAttributes;

enum {
    ATTRIBUTE_COOPERATIVE = 2,
    ATTRIBUTE_CLUSTER_SIZE = 4,
    ATTRIBUTE_PROGRAMMATIC_EVENT = 7,
    ATTRIBUTE_PRIORITY,
    ATTRIBUTE_COMPLETION_EVENT = 12,
    ATTRIBUTE_DEVICE_UPDATABLE,
    ATTRIBUTE_COUNT = 17
};

typedef union {
    char pad[64];
    int number;
    Dim3 clusterDim;
    u64 event;
} CudaLaunchAttributeValue;

typedef struct {
    u32 id;
    CudaLaunchAttributeValue val;
} CudaLaunchAttribute;

typedef struct {
    Dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    u64 stream;
    const CudaLaunchAttribute *attrs;
    u32 numAttrs;
} CudaLaunchConfig;

enum { RESOURCE_ARRAY, RESOURCE_MIPMAP, RESOURCE_LINEAR, RESOURCE_PITCHED };

typedef struct {
    int x, y, z, w, f;
} CudaChannelFormatDesc;

typedef struct {
    int resType;
    union {
        u64 array;
        struct {
            void *devPtr;
            CudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            CudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
} CudaResourceDesc;

typedef struct {
    u32 format;
    size_t width, height, depth;
    u32 firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
} CudaResourceViewDesc;

typedef struct {
    u32 addressMode[3];
    u32 filterMode, readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    u32 maxAnisotropy, mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
} CudaTextureDesc;

typedef struct {
    const void *func;
    Dim3 gridDim, blockDim;
    u32 sharedMemBytes;
    void **kernelParams, **extra;
} CudaKernelNodeParams;

typedef struct {
    void *dst;
    size_t pitch;
    u32 value, elementSize;
    size_t width, height;
} CudaMemsetParams;

typedef struct {
    void (*fn)(void *data);
    void *userData;
} CudaHostNodeParams;

typedef struct {
    CudaMemPoolProps poolProps;
    const CudaMemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
} CudaMemAllocNodeParams;

typedef struct {
    u64 handle;
    u32 type, size;
    u64 *phGraph_out;
} CudaConditionalNodeParams;

typedef struct {
    u32 type;
    int reserved0[3];
    union {
        long long reserved1[29];
        CudaKernelNodeParams kernel;
        struct {
            int flags, reserved[3];
            CudaMemcpy3DParms copyParams;
        } memcpy;
        CudaMemsetParams memset;
        CudaHostNodeParams host;
        struct {
            u64 graph;
            int ownership;
        } graph;
        u64 event;
        CudaMemAllocNodeParams alloc;
        void *free;
        CudaConditionalNodeParams conditional;
    };
    long long reserved2;
} CudaGraphNodeParams;

typedef struct {
    u8 from_port, to_port, type, reserved[5];
} CudaGraphEdgeData;

typedef struct {
    u64 flags, uploadStream, errNode_out;
    int result_out;
} CudaGraphInstantiateParams;

typedef struct {
    int result;
    u64 errorNode, errorFromNode;
} CudaGraphExecUpdateResultInfo;
