// Each GPU doubles its share of a vector. GPU 0 gathers the shares and returns them to the host.
#include "example.h"

#include <algorithm>

__global__ void twice(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] *= 2;
}

int main() {
    const int count = 1000000, threads = 256;
    int gpus;
    check(cudaGetDeviceCount(&gpus));
    float *host, *whole;
    check(cudaMallocHost(&host, count * sizeof(float)));
    check(cudaMalloc(&whole, count * sizeof(float)));
    std::fill(host, host + count, 1.0f);
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));

    check(cudaEventRecord(start));
    for (int gpu = 0; gpu < gpus; gpu++) {
        const int first = count * gpu / gpus, share = count * (gpu + 1) / gpus - first;
        const size_t bytes = share * sizeof(float);
        float *part = whole;
        check(cudaSetDevice(gpu));
        if (gpu > 0)
            check(cudaMalloc(&part, bytes));
        check(cudaMemcpyAsync(part, host + first, bytes, cudaMemcpyHostToDevice));
        twice<<<(share + threads - 1) / threads, threads>>>(part, share);
        if (gpu > 0)
            check(cudaMemcpyPeerAsync(whole + first, 0, part, gpu, bytes));
    }
    for (int gpu = gpus - 1; gpu >= 0; gpu--) {
        check(cudaSetDevice(gpu));
        check(cudaDeviceSynchronize());
    }
    check(cudaMemcpy(host, whole, count * sizeof(float), cudaMemcpyDeviceToHost));
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));

    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    printf("%.0f us\n", 1000 * milliseconds);
    return verdict(std::count(host, host + count, 2.0f) == count);
}
