// Smooths a signal twice with a __constant__ mask. __device__ variables hold the limit and count what it clips.
#include "example.h"

const int RADIUS = 2;

__constant__ float mask[2 * RADIUS + 1];
__device__ float limit = 6.5f;
__device__ unsigned clipped;

__global__ void convolve(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float sum = 0;
    for (int k = -RADIUS; k <= RADIUS; k++)
        if (i + k >= 0 && i + k < n)
            sum += mask[k + RADIUS] * in[i + k];
    if (sum > limit) {
        sum = limit;
        atomicAdd(&clipped, 1);
    }
    out[i] = sum;
}

int main() {
    const int n = 20000, blocks = (n + 255) / 256;
    const float weights[] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f}, lower_limit = 5.5f;
    float *a = to_device(random_values<float>(n, 10)), *b = device_zeros<float>(n);
    check(cudaMemcpyToSymbol(mask, weights, sizeof weights));
    convolve<<<blocks, 256>>>(a, b, n);
    check(cudaMemcpyToSymbol(limit, &lower_limit, sizeof lower_limit));
    convolve<<<blocks, 256>>>(b, a, n);

    unsigned count;
    check(cudaMemcpyFromSymbol(&count, clipped, sizeof count));
    printf("%u values were clipped\n", count);
}
