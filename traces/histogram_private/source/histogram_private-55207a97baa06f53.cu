// A histogram of bytes. Each block counts in shared memory, and then adds its bins to the global ones.
#include "example.h"

const int BINS = 256;

__global__ void histogram_private(const unsigned char *data, int size, unsigned *histogram) {
    __shared__ unsigned bins[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        bins[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[data[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&histogram[bin], bins[bin]);
}

int main() {
    const int size = 100003;
    auto data = random_values<unsigned char>(size, 200);
    unsigned *histogram = device_zeros<unsigned>(BINS);
    histogram_private<<<32, 256>>>(to_device(data), size, histogram);

    std::vector<unsigned> expected(BINS);
    for (unsigned char byte : data)
        expected[byte]++;
    return verdict(to_host(histogram, BINS) == expected);
}
