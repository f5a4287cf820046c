static void describe(const char *label, const void *pointer) {
    cudaPointerAttributes a{};
    DO(cudaPointerGetAttributes(&a, pointer));
    printf("%s: type %d, device %d, device pointer %d, host pointer %d\n", label, a.type, a.device,
           a.devicePointer == pointer, a.hostPointer == pointer);
}

TOPIC(allocation) {
    int local = 0, *device = &local, *managed = &local, *pinned = &local, *mapped = nullptr;
    SHOW(cudaMalloc(&device, 0));
    VALUE(device == nullptr);
    SHOW(cudaMallocManaged(&managed, 0));
    VALUE(managed == nullptr);
    SHOW(cudaMallocHost(&pinned, 0));
    VALUE(pinned == nullptr);
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMalloc(&device, size_t(1) << 40));
    SHOW(cudaMalloc(&device, size_t(-4)));
    SHOW(cudaMallocManaged(&managed, 4, 0));
    SHOW(cudaHostAlloc(&pinned, 4, 0x100));
    DO(cudaMalloc(&device, 100));
    DO(cudaMallocManaged(&managed, 100));
    DO(cudaHostAlloc(&pinned, 100, cudaHostAllocPortable));
    VALUE(uintptr_t(device) % 256);
    describe("device", device + 1);
    describe("managed", managed + 1);
    describe("pinned", pinned + 1);
    describe("stack", &local);
    describe("null", nullptr);
    unsigned flags = 0;
    SHOW(cudaHostGetFlags(&flags, pinned));
    VALUE(flags);
    SHOW(cudaHostGetFlags(&flags, &local));
    SHOW(cudaHostGetDevicePointer(&mapped, pinned, 0));
    VALUE(mapped == pinned);
    SHOW(cudaHostGetDevicePointer(&mapped, &local, 0));
    *managed = 1, *pinned = 2;
    append<<<1, 1>>>(managed, 3);
    append<<<1, 1>>>(pinned, 4);
    DO(cudaDeviceSynchronize());
    VALUE(*managed);
    VALUE(*pinned);
    SHOW(cudaFree(nullptr));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFree(&local));
    SHOW(cudaFree(device + 1));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(&local));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFree(managed));
    SHOW(cudaFree(device));
    SHOW(cudaFree(device));

    size_t pitch = 0, before = 0, after = 0, total = 0;
    for (size_t width : {1, 512, 513, 4000}) {
        DO(cudaMallocPitch(&device, &pitch, width, 3));
        VALUE(pitch);
    }
    cudaPitchedPtr volume;
    DO(cudaMalloc3D(&volume, make_cudaExtent(100, 3, 2)));
    printf("volume %zu %zu %zu\n", volume.pitch, volume.xsize, volume.ysize);
    DO(cudaMemGetInfo(&before, &total));
    SHOW(cudaMalloc(&device, size_t(40) << 30));
    DO(cudaMemGetInfo(&after, &total));
    VALUE((before - after) >> 30);
    SHOW(cudaMalloc(&managed, size_t(40) << 30));
    append<<<1, 1>>>(device + (size_t(9) << 30), 4);
    SHOW(cudaFree(device));
}

TOPIC(registration) {
    int *host = static_cast<int *>(aligned_alloc(4096, 8192)), *mapped = nullptr;
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostRegister(host, 0, 0));
    SHOW(cudaHostRegister(host, 8192, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(host + 4, 16, 0));
    DO(cudaHostGetDevicePointer(&mapped, host + 1, 0));
    host[1] = 7;
    append<<<1, 1>>>(mapped, 8);
    DO(cudaDeviceSynchronize());
    VALUE(host[1]);
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostUnregister(host + 1));
    SHOW(cudaHostUnregister(host));
    free(host);
}

static int range_attribute(cudaMemRangeAttribute attribute, const void *pointer) {
    int value = 99;
    DO(cudaMemRangeGetAttribute(&value, sizeof value, attribute, pointer, 4096));
    return value;
}

TOPIC(managed_hints) {
    int *managed, *device = zeros(1024);
    cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, host{cudaMemLocationTypeHost, 0};
    cudaMemLocation absent{cudaMemLocationTypeDevice, 5};
    DO(cudaMallocManaged(&managed, 4096));
    SHOW(cudaMemPrefetchAsync(managed, 4096, gpu, 0));
    SHOW(cudaMemPrefetchAsync(managed, 4096, host, 0));
    SHOW(cudaMemPrefetchAsync(managed, 4096, absent, 0));
    SHOW(cudaMemPrefetchAsync(device, 4096, gpu, 0));
    SHOW(cudaMemAdvise(managed, 4096, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaMemAdvise(managed, 4096, cudaMemAdviseSetPreferredLocation, host));
    SHOW(cudaMemAdvise(device, 4096, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaMemAdvise(managed, 4096, cudaMemoryAdvise(9), gpu));
    SHOW(cudaStreamAttachMemAsync(new_stream(), managed));
    SHOW(cudaStreamAttachMemAsync(new_stream(), device));
    VALUE(range_attribute(cudaMemRangeAttributeReadMostly, managed));
    VALUE(range_attribute(cudaMemRangeAttributePreferredLocation, managed));
    VALUE(range_attribute(cudaMemRangeAttributeAccessedBy, managed));
    VALUE(range_attribute(cudaMemRangeAttributeLastPrefetchLocation, managed));
}

static uint64_t pool_attribute(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
    uint64_t value = 0;
    DO(cudaMemPoolGetAttribute(pool, attribute, &value));
    return value;
}

TOPIC(pools) {
    cudaStream_t stream = new_stream();
    cudaMemPool_t pool, standard;
    int *a, *b;
    DO(cudaDeviceGetDefaultMemPool(&standard, 0));
    DO(cudaMallocAsync(&a, 1000, stream));
    DO(cudaMemsetAsync(a, 0, 1000, stream));
    append<<<1, 1, 0, stream>>>(a, 3);
    VALUE(fetch(a));
    VALUE(pool_attribute(standard, cudaMemPoolAttrUsedMemCurrent));
    VALUE(pool_attribute(standard, cudaMemPoolAttrReservedMemCurrent));
    VALUE(pool_attribute(standard, cudaMemPoolReuseAllowOpportunistic));
    SHOW(cudaFreeAsync(a, stream));
    DO(cudaStreamSynchronize(stream));
    VALUE(pool_attribute(standard, cudaMemPoolAttrUsedMemCurrent));
    VALUE(pool_attribute(standard, cudaMemPoolAttrUsedMemHigh));
    VALUE(pool_attribute(standard, cudaMemPoolAttrReservedMemCurrent));
    SHOW(cudaFreeAsync(nullptr, stream));
    SHOW(cudaFreeAsync(zeros(1), stream));
    SHOW(cudaMemPoolDestroy(standard));

    cudaMemPoolProps properties{};
    SHOW(cudaMemPoolCreate(&pool, &properties));
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemPoolCreate(&pool, &properties));
    uint64_t threshold = UINT64_MAX;
    DO(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &threshold));
    DO(cudaMallocFromPoolAsync(&b, 1 << 20, pool, stream));
    SHOW(cudaFree(b));
    DO(cudaStreamSynchronize(stream));
    VALUE(pool_attribute(pool, cudaMemPoolAttrReservedMemCurrent));
    DO(cudaMemPoolTrimTo(pool, 0));
    VALUE(pool_attribute(pool, cudaMemPoolAttrReservedMemCurrent));
    SHOW(cudaMemPoolDestroy(pool));
}
