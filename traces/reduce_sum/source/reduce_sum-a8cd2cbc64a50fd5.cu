// Sums in a tree, two ways. The first keeps every other thread busy, so its warps split; the second does not.
#include "example.h"

const int THREADS = 256;

__global__ void reduce_interleaved(const int *in, int *sums, int n) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? in[i] : 0;
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        if (t % (2 * stride) == 0)
            partial[t] += partial[t + stride];
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void reduce_sequential(const int *in, int *sums, int n) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? in[i] : 0;
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            partial[t] += partial[t + stride];
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

int main() {
    const int n = 60000, blocks = (n + THREADS - 1) / THREADS;
    auto values = random_values<int>(n, 100);
    int *in = to_device(values), *sums = device_zeros<int>(blocks), *total = device_zeros<int>(1), expected = 0;
    for (int value : values)
        expected += value;

    bool correct = true;
    for (auto reduce : {reduce_interleaved, reduce_sequential}) {
        reduce<<<blocks, THREADS>>>(in, sums, n);
        reduce<<<1, THREADS>>>(sums, total, blocks);
        correct &= to_host(total, 1)[0] == expected;
    }
    return verdict(correct);
}
