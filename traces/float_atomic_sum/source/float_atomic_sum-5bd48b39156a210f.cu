// Sums floats with atomics. Rounding makes the total depend on their order; the integer count beside it never does.
#include "example.h"

__global__ void sum_above(const float *values, int n, float threshold, float *total, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && values[i] > threshold) {
        atomicAdd(total, values[i]);
        atomicAdd(count, 1);
    }
}

int main() {
    const int n = 30000;
    float *total = device_zeros<float>(1);
    int *count = device_zeros<int>(1);
    sum_above<<<(n + 255) / 256, 256>>>(to_device(random_values<float>(n, 1000, 0.001f)), n, 0.25f, total, count);
    printf("%d values add up to %.3f\n", to_host(count, 1)[0], to_host(total, 1)[0]);
}
