/* Holds what libcudart declares for itself to NVIDIA's headers. */
#include "frontend/cudart/abi.h"
#include "frontend/cudart/properties.h"
#include "frontend/session/gpus.h"
#include "tests/support/testing.h"

#include <cuda_runtime_api.h>

#define SAME(ours, theirs) assert_int_equal(ours, theirs)

#define FIELD(name) \
    SAME(offsetof(Ours, name), offsetof(Theirs, name)), SAME(sizeof((Ours){0}.name), sizeof((Theirs){0}.name))

#define COMPARE(ours, theirs, size_relation, ...)               \
    do {                                                        \
        typedef ours Ours;                                      \
        typedef theirs Theirs;                                  \
        assert_true(sizeof(Ours) size_relation sizeof(Theirs)); \
        __VA_ARGS__;                                            \
    } while (0)

#define WHOLE(ours, theirs, ...) COMPARE(ours, theirs, ==, __VA_ARGS__)
#define PREFIX(ours, theirs, ...) COMPARE(ours, theirs, <=, __VA_ARGS__)

TEST(structures_are_laid_out_alike) {
    WHOLE(CudaExtent, struct cudaExtent, FIELD(width), FIELD(height), FIELD(depth));
    WHOLE(CudaPos, struct cudaPos, FIELD(x), FIELD(y), FIELD(z));
    WHOLE(CudaPitchedPtr, struct cudaPitchedPtr, FIELD(ptr), FIELD(pitch), FIELD(xsize), FIELD(ysize));
    WHOLE(CudaMemcpy3DParms, struct cudaMemcpy3DParms, FIELD(srcArray), FIELD(srcPos), FIELD(srcPtr), FIELD(dstArray),
          FIELD(dstPos), FIELD(dstPtr), FIELD(extent), FIELD(kind));
    WHOLE(CudaMemcpy3DPeerParms, struct cudaMemcpy3DPeerParms, FIELD(srcPtr), FIELD(srcDevice), FIELD(dstArray),
          FIELD(dstPos), FIELD(dstPtr), FIELD(dstDevice), FIELD(extent));
    WHOLE(CudaMemLocation, struct cudaMemLocation, FIELD(type), FIELD(id));
    WHOLE(CudaMemAccessDesc, struct cudaMemAccessDesc, FIELD(location), FIELD(flags));
    WHOLE(CudaMemPoolProps, struct cudaMemPoolProps, FIELD(allocType), FIELD(location), FIELD(maxSize));
    WHOLE(CudaFuncAttributes, struct cudaFuncAttributes, FIELD(sharedSizeBytes), FIELD(constSizeBytes),
          FIELD(localSizeBytes), FIELD(maxThreadsPerBlock), FIELD(numRegs), FIELD(ptxVersion), FIELD(binaryVersion),
          FIELD(maxDynamicSharedSizeBytes), FIELD(preferredShmemCarveout));
    WHOLE(CudaChannelFormatDesc, struct cudaChannelFormatDesc, FIELD(x), FIELD(y), FIELD(z), FIELD(w), FIELD(f));
    WHOLE(CudaTextureDesc, struct cudaTextureDesc, FIELD(addressMode), FIELD(filterMode), FIELD(readMode), FIELD(sRGB),
          FIELD(borderColor), FIELD(normalizedCoords), FIELD(maxAnisotropy), FIELD(mipmapFilterMode),
          FIELD(mipmapLevelBias), FIELD(minMipmapLevelClamp), FIELD(maxMipmapLevelClamp), FIELD(seamlessCubemap));
    WHOLE(CudaKernelNodeParams, struct cudaKernelNodeParams, FIELD(func), FIELD(gridDim), FIELD(blockDim),
          FIELD(sharedMemBytes), FIELD(kernelParams), FIELD(extra));
    WHOLE(CudaMemsetParams, struct cudaMemsetParams, FIELD(dst), FIELD(pitch), FIELD(value), FIELD(elementSize),
          FIELD(width), FIELD(height));
    WHOLE(CudaHostNodeParams, struct cudaHostNodeParams, FIELD(fn), FIELD(userData));
    WHOLE(CudaMemAllocNodeParams, struct cudaMemAllocNodeParams, FIELD(poolProps), FIELD(bytesize), FIELD(dptr));
    WHOLE(CudaConditionalNodeParams, struct cudaConditionalNodeParams, FIELD(handle), FIELD(type), FIELD(size),
          FIELD(phGraph_out));
    WHOLE(CudaGraphNodeParams, struct cudaGraphNodeParams, FIELD(type), FIELD(kernel), FIELD(memcpy.copyParams),
          FIELD(memset), FIELD(host), FIELD(graph.graph), FIELD(graph.ownership), FIELD(alloc), FIELD(free),
          FIELD(conditional));
    WHOLE(CudaLaunchAttribute, struct cudaLaunchAttribute_st, FIELD(id), FIELD(val));
    WHOLE(CudaLaunchConfig, struct cudaLaunchConfig_st, FIELD(gridDim), FIELD(blockDim), FIELD(dynamicSmemBytes),
          FIELD(stream), FIELD(attrs), FIELD(numAttrs));
    WHOLE(CudaGraphEdgeData, struct cudaGraphEdgeData_st, FIELD(type));
    WHOLE(CudaGraphInstantiateParams, struct cudaGraphInstantiateParams_st, FIELD(flags), FIELD(errNode_out),
          FIELD(result_out));
    WHOLE(CudaGraphExecUpdateResultInfo, struct cudaGraphExecUpdateResultInfo_st, FIELD(result), FIELD(errorNode),
          FIELD(errorFromNode));
    PREFIX(CudaPointerAttributes, struct cudaPointerAttributes, FIELD(type), FIELD(device), FIELD(devicePointer),
           FIELD(hostPointer));
    PREFIX(CudaResourceDesc, struct cudaResourceDesc, FIELD(resType), FIELD(res.array), FIELD(res.linear.devPtr),
           FIELD(res.linear.desc), FIELD(res.linear.sizeInBytes), FIELD(res.pitch2D.width), FIELD(res.pitch2D.height),
           FIELD(res.pitch2D.pitchInBytes));
    PREFIX(CudaResourceViewDesc, struct cudaResourceViewDesc, FIELD(format), FIELD(firstMipmapLevel),
           FIELD(lastMipmapLevel), FIELD(firstLayer), FIELD(lastLayer));
}

TEST(constants_are_equal) {
    SAME(COPY_HOST_TO_DEVICE, cudaMemcpyHostToDevice);
    SAME(COPY_DEFAULT, cudaMemcpyDefault);
    SAME(LOCATION_TYPE_HOST, cudaMemLocationTypeHost);
    SAME(LOCATION_TYPE_LAST, cudaMemLocationTypeHostNumaCurrent);
    SAME(ALLOCATION_TYPE_PINNED, cudaMemAllocationTypePinned);
    SAME(ATTRIBUTE_COOPERATIVE, cudaLaunchAttributeCooperative);
    SAME(ATTRIBUTE_CLUSTER_SIZE, cudaLaunchAttributeClusterDimension);
    SAME(ATTRIBUTE_PROGRAMMATIC_EVENT, cudaLaunchAttributeProgrammaticEvent);
    SAME(ATTRIBUTE_PRIORITY, cudaLaunchAttributePriority);
    SAME(ATTRIBUTE_COMPLETION_EVENT, cudaLaunchAttributeLaunchCompletionEvent);
    SAME(ATTRIBUTE_DEVICE_UPDATABLE, cudaLaunchAttributeDeviceUpdatableKernelNode);
    SAME(RESOURCE_PITCHED, cudaResourceTypePitch2D);
}

#define HOLDS(type, name, attribute, value) SAME(properties.name, (type)(value));
#define ABSENT(...)

TEST(each_property_lands_in_its_field) {
    Gpu h100;
    assert_true(gpu_find_built_in("h100", &h100));
    const Gpu *gpu = &h100;
    const u32 ordinal = 3;
    struct cudaDeviceProp properties;
    properties_fill(gpu, ordinal, CUDART_VERSION / 1000, &properties, sizeof properties);
    assert_string_equal(properties.name, gpu->name);
#if CUDART_VERSION < 13000
    SAME(sizeof properties, PROPERTIES_BYTES_12);
    SAME(offsetof(struct cudaDeviceProp, hostRegisterSupported), PROPERTIES_BYTES_11);
    DEVICE_PROPERTIES(HOLDS, HOLDS, ABSENT)
#else
    SAME(sizeof properties, PROPERTIES_BYTES_13);
    DEVICE_PROPERTIES(HOLDS, ABSENT, HOLDS)
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(structures_are_laid_out_alike),
                                       cmocka_unit_test(constants_are_equal),
                                       cmocka_unit_test(each_property_lands_in_its_field)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
