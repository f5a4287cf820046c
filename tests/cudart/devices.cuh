TOPIC(attributes) {
    // These tell one machine from another, or announce a feature that gpusim refuses.
    const int left_out[] = {33,  34,  44,  96,  102, 103, 107, 110, 112, 113, 114, 116, 117, 118, 119, 120,
                            121, 122, 123, 124, 125, 126, 127, 128, 129, 139, 140, 141, 142, 144, 145};
    for (int attribute = 1; attribute < 150; attribute++) {
        bool shown = true;
        for (int other : left_out)
            shown &= other != attribute;
        int value = 0;
        cudaError_t error = cudaDeviceGetAttribute(&value, cudaDeviceAttr(attribute), 0);
        if (shown)
            printf("%d: %d %s\n", attribute, value, error ? cudaGetErrorName(error) : "ok");
    }
}

TOPIC(error_texts) {
    for (int code = 0; code < 1000; code++)
        if (code == 10 || strcmp(cudaGetErrorName(cudaError_t(code)), "unrecognized error code") != 0)
            printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
}

TOPIC(devices) {
    cudaDeviceProp p;
    DO(cudaGetDeviceProperties(&p, 0));
    puts(p.name);
    VALUE(p.sharedMemPerBlockOptin);
    VALUE(p.maxThreadsDim[2]);
    VALUE(p.maxTexture2DLinear[2]);
    VALUE(p.multiProcessorCount);
    VALUE(p.reservedSharedMemPerBlock);
    int number = -1, other = -1;
    SHOW(cudaGetDeviceCount(&number));
    VALUE(number);
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaGetDeviceProperties(&p, 1));
    SHOW(cudaGetDeviceProperties(nullptr, 0));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 1));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaSetDevice(1));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    VALUE(number);
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    DO(cudaDeviceGetStreamPriorityRange(&number, &other));
    VALUE(number);
    VALUE(other);
    unsigned flags = 0;
    DO(cudaGetDeviceFlags(&flags));
    VALUE(flags);
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    DO(cudaGetDeviceFlags(&flags));
    VALUE(flags);
    SHOW(cudaSetDeviceFlags(3));
    SHOW(cudaSetDeviceFlags(0x1000));
    size_t limit = 0;
    for (int i = 0; i <= cudaLimitPersistingL2CacheSize; i++) {
        cudaError_t error = cudaDeviceGetLimit(&limit, cudaLimit(i));
        printf("limit %d: %zu %s\n", i, error ? 0 : limit, cudaGetErrorName(error));
    }
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    DO(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    VALUE(limit);
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    cudaFuncCache cache;
    DO(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    DO(cudaDeviceGetCacheConfig(&cache));
    VALUE(cache);
    char bus[32];
    DO(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    DO(cudaDeviceGetByPCIBusId(&number, bus));
    VALUE(number);

    cudaSetDevice(7);
    DO(cudaSetDevice(0));
    VALUE(cudaPeekAtLastError());
    VALUE(cudaGetLastError());
    VALUE(cudaGetLastError());
}

__device__ int counter = 5;

TOPIC(reset) {
    int *pointer = zeros(1), value = 6;
    DO(cudaMemcpyToSymbol(counter, &value, sizeof value));
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(pointer));
    DO(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    VALUE(value);
    pointer = zeros(1);
    append<<<1, 1>>>(pointer, 4);
    VALUE(fetch(pointer));
}
