__global__ void sample_1d(cudaTextureObject_t texture, int x, float *out) {
    *out = tex1Dfetch<float>(texture, x);
}

__global__ void sample_2d(cudaTextureObject_t texture, float x, float y, float level, float *out) {
    *out = tex2DLod<float>(texture, x, y, level);
}

__global__ void sample_layer(cudaTextureObject_t texture, float x, float y, int layer, float *out) {
    *out = tex2DLayered<float>(texture, x, y, layer);
}

__global__ void paint(cudaSurfaceObject_t surface) {
    surf2Dwrite(float(threadIdx.x + 100 * threadIdx.y), surface, threadIdx.x * 4, threadIdx.y);
}

TOPIC(arrays) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>(), three = {8, 8, 8, 0, cudaChannelFormatKindSigned};
    cudaArray_t array;
    SHOW(cudaMallocArray(&array, &three, 4, 4));
    SHOW(cudaMallocArray(&array, &format, 0, 4));
    SHOW(cudaMallocArray(&array, &format, 200000, 4));
    SHOW(cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 0, 4)));
    SHOW(cudaMalloc3DArray(&array, &format, make_cudaExtent(4, 4, 5), cudaArrayCubemap));
    SHOW(cudaMallocArray(&array, &format, 8, 4, cudaArraySurfaceLoadStore));
    cudaExtent extent;
    unsigned flags;
    DO(cudaArrayGetInfo(&format, &extent, &flags, array));
    printf("%zu %zu %zu, flags %u, %d bits\n", extent.width, extent.height, extent.depth, flags, format.x);

    cudaResourceDesc resource{cudaResourceTypeArray};
    resource.res.array.array = array;
    cudaSurfaceObject_t surface;
    DO(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<1, dim3(8, 4)>>>(surface);
    float host[32] = {};
    SHOW(cudaMemcpy2DFromArray(host, 16, array, 8, 1, 12, 2, cudaMemcpyDeviceToHost));
    VALUE(host[0]);
    VALUE(host[6]);
    SHOW(cudaMemcpy2DFromArray(host, 32, array, 8, 0, 32, 1, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2DToArray(array, 0, 3, host, 32, 32, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromArray(host, array, 24, 0, 48, cudaMemcpyDeviceToHost));
    VALUE(host[11]);
    SHOW(cudaDestroySurfaceObject(surface));
    SHOW(cudaFreeArray(array));
    SHOW(cudaFreeArray(nullptr));
}

TOPIC(textures) {
    float host[64], *out = zeros<float>(1), *linear = zeros<float>(1024);
    for (int i = 0; i < 64; i++)
        host[i] = i * 4;
    DO(cudaMemcpy(linear, host, sizeof host, cudaMemcpyHostToDevice));
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaTextureObject_t texture;
    cudaTextureDesc sampling{};
    cudaResourceDesc resource{cudaResourceTypeLinear};
    resource.res.linear = {linear + 1, format, 64};
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    resource.res.linear.devPtr = linear;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample_1d<<<1, 1>>>(texture, 5, out);
    VALUE(fetch(out));
    SHOW(cudaDestroyTextureObject(texture));
    SHOW(cudaDestroyTextureObject(0));

    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {linear, format, 4, 4, 20};
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    resource.res.pitch2D.pitchInBytes = 32;
    sampling.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample_2d<<<1, 1>>>(texture, 1.0f, 1.5f, 0, out);
    VALUE(fetch(out));
    sampling.readMode = cudaReadModeNormalizedFloat;
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sampling.readMode = cudaReadModeElementType;
    resource.res.pitch2D.desc = cudaCreateChannelDesc<int>();
    SHOW(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

    cudaMemcpy3DParms copy{};
    DO(cudaMalloc3DArray(&copy.dstArray, &format, make_cudaExtent(4, 4, 4), cudaArrayLayered));
    copy.srcPtr = make_cudaPitchedPtr(host, 16, 4, 4);
    copy.extent = make_cudaExtent(4, 4, 4);
    copy.kind = cudaMemcpyHostToDevice;
    DO(cudaMemcpy3D(&copy));
    resource = {cudaResourceTypeArray};
    resource.res.array.array = copy.dstArray;
    sampling.filterMode = cudaFilterModePoint;
    DO(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample_layer<<<1, 1>>>(texture, 1, 2, 3, out);
    VALUE(fetch(out));

    cudaArray_t level;
    resource = {cudaResourceTypeMipmappedArray};
    DO(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, make_cudaExtent(8, 8, 0), 9));
    SHOW(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 4));
    SHOW(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, 1));
    DO(cudaMemcpy2DToArray(level, 0, 0, host, 16, 16, 4, cudaMemcpyHostToDevice));
    sampling.normalizedCoords = 1;
    sampling.maxMipmapLevelClamp = 3;
    DO(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    sample_2d<<<1, 1>>>(texture, 0.3f, 0.6f, 1, out);
    VALUE(fetch(out));
    cudaTextureDesc back;
    DO(cudaGetTextureObjectTextureDesc(&back, texture));
    VALUE(back.normalizedCoords);
    SHOW(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}
