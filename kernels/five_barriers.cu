// A histogram with 4,096 private bins and five barriers. Which of them are required?
#include "example.h"

const int BINS = 4096;

__global__ void histogram(const unsigned *data, int size, unsigned *bins) {
    __shared__ unsigned private_bins[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
        private_bins[bin] = 0;
        __syncthreads(); // A
    }
    __syncthreads(); // B
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
        __syncthreads(); // C
        atomicAdd(&private_bins[data[i]], 1);
    }
    __syncthreads(); // D
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&bins[bin], private_bins[bin]);
    __syncthreads(); // E
}

int main(int argc, char **argv) {
    const int size = argc > 1 ? atoi(argv[1]) : 10000;
    auto data = random_values<unsigned>(size, BINS);
    unsigned *bins = device_zeros<unsigned>(BINS);
    histogram<<<4, 256>>>(to_device(data), size, bins);

    std::vector<unsigned> expected(BINS);
    for (unsigned value : data)
        expected[value]++;
    return verdict(to_host(bins, BINS) == expected);
}
