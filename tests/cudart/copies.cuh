TOPIC(copy_directions) {
    int pageable[2] = {}, *pinned, *managed;
    DO(cudaMallocHost(&pinned, 8));
    DO(cudaMallocManaged(&managed, 8));
    int *places[] = {pinned, managed, zeros(2), pageable};
    const char *names[] = {"pinned", "managed", "device", "pageable"};
    for (int from = 0; from < 4; from++)
        for (int to = 0; to < 4; to++) {
            printf("%s to %s:", names[from], names[to]);
            for (int kind = 0; kind < 6; kind++)
                printf(" %d", cudaMemcpy(places[to], places[from] + 1, 4, cudaMemcpyKind(kind)));
            puts("");
        }
}

TOPIC(copy_errors) {
    char host[4096] = {}, *device = zeros<char>(1000), *pinned;
    DO(cudaMallocHost(&pinned, 100));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 999, 2, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, device, 101, cudaMemcpyDeviceToHost));
    SHOW(cudaMemset(device, 0, 1001));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0x1ab, 4));
    VALUE(checksum(pinned, 4));
    SHOW(cudaMemcpy2D(device, 10, host, 20, 20, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 10, host, 20, 20, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 100, host, 20, 20, 11, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device + 80, 100, host, 20, 20, 10, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(device, 10, 0, 20, 2));
    SHOW(cudaMemcpyPeer(device, 0, device + 4, 3, 4));
    SHOW(cudaMemcpyPeer(device, 0, device + 4, 0, 4));
    DO(cudaFree(device));
    SHOW(cudaMemset(device, 0, 4));
    SHOW(cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice));
}

TOPIC(copy_shapes) {
    static unsigned char host[6000], back[6000];
    for (size_t i = 0; i < sizeof host; i++)
        host[i] = i * 7 + i / 256;
    unsigned char *device = zeros<unsigned char>(sizeof host);
    auto contents = [&] {
        DO(cudaMemcpy(back, device, sizeof back, cudaMemcpyDeviceToHost));
        return checksum(back, sizeof back);
    };
    DO(cudaMemcpy2D(device + 3, 100, host, 31, 17, 9, cudaMemcpyHostToDevice));
    VALUE(contents());
    DO(cudaMemset2D(device + 1, 50, 0xee, 5, 7));
    VALUE(contents());
    DO(cudaMemset3D(make_cudaPitchedPtr(device, 40, 40, 6), 0x11, make_cudaExtent(3, 4, 5)));
    VALUE(contents());

    cudaMemcpy3DParms copy{};
    copy.srcPtr = make_cudaPitchedPtr(host, 20, 20, 10);
    copy.srcPos = make_cudaPos(1, 2, 3);
    copy.dstPtr = make_cudaPitchedPtr(device, 64, 64, 8);
    copy.dstPos = make_cudaPos(4, 1, 2);
    copy.extent = make_cudaExtent(11, 5, 4);
    copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    VALUE(contents());
    copy.extent.width = 21;
    SHOW(cudaMemcpy3D(&copy));
    copy.extent = make_cudaExtent(11, 9, 2);
    SHOW(cudaMemcpy3D(&copy));
    copy.srcPtr.ptr = nullptr;
    SHOW(cudaMemcpy3D(&copy));

    void *to[] = {device, device + 100};
    const void *from[] = {host + 5, host + 50};
    size_t sizes[] = {10, 20}, first = 0;
    cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
    SHOW(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, new_stream()));
    VALUE(contents());
}

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total;
__managed__ int shared_with_host = 40;

__global__ void weigh() {
    total = weights[0] + weights[3] + shared_with_host++;
}

TOPIC(symbols) {
    int value = 10, *address = nullptr;
    size_t size = 0;
    VALUE(shared_with_host);
    SHOW(cudaMemcpyToSymbol(weights, &value, 4, 12));
    weigh<<<1, 1>>>();
    SHOW(cudaMemcpyFromSymbol(&value, total, 4));
    VALUE(value);
    VALUE(shared_with_host);
    SHOW(cudaGetSymbolSize(&size, weights));
    VALUE(size);
    SHOW(cudaGetSymbolAddress((void **)&address, total));
    VALUE(fetch(address));
    SHOW(cudaMemcpyFromSymbol(&value, shared_with_host, 4));
    VALUE(value);
    SHOW(cudaMemcpyToSymbol(weights, &value, 4, 13));
    SHOW(cudaMemcpyToSymbol(weights, &value, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(&value, weights, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(value, &value, 4));
    SHOW(cudaMemcpyToSymbol("total", &value, 4));
    SHOW(cudaGetSymbolSize(&size, value));
    SHOW(cudaFree(address));
}
