// Running totals in three launches: within each block, over the blocks' totals, and adding those back.
#include "example.h"

const int THREADS = 256;

__global__ void scan_blocks(int *data, int *totals, int n) {
    extern __shared__ int sums[];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    sums[t] = i < n ? data[i] : 0;
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        int left = t >= stride ? sums[t - stride] : 0;
        __syncthreads();
        sums[t] += left;
    }
    if (i < n)
        data[i] = sums[t];
    if (totals && t == blockDim.x - 1)
        totals[blockIdx.x] = sums[t];
}

__global__ void add_totals(int *data, const int *totals, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < n)
        data[i] += totals[blockIdx.x - 1];
}

int main() {
    const int n = 40000, blocks = (n + THREADS - 1) / THREADS;
    auto values = random_values<int>(n, 4);
    int *data = to_device(values), *totals = device_zeros<int>(blocks);
    scan_blocks<<<blocks, THREADS, THREADS * sizeof(int)>>>(data, totals, n);
    scan_blocks<<<1, THREADS, THREADS * sizeof(int)>>>(totals, nullptr, blocks);
    add_totals<<<blocks, THREADS>>>(data, totals, n);

    for (int i = 1; i < n; i++)
        values[i] += values[i - 1];
    return verdict(to_host(data, n) == values);
}
