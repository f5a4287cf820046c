// The first programs of a course, and one kernel for each kind of memory.
#include "example.h"

__global__ void hello() {
    printf("Hello from thread %d\n", threadIdx.x);
}

__global__ void add(int a, int b, int *sum) {
    *sum = a + b;
}

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int n, int *result) {
    *result = fibonacci(n);
}

__constant__ int weights[4] = {1, 10, 100, 1000};

__global__ void every_space(const int *in, cudaTextureObject_t texture, int *out) {
    __shared__ int mirrored[32];
    int t = threadIdx.x;    // a register
    volatile int powers[4]; // local memory
    for (int i = 0; i < 4; i++)
        powers[i] = t << i;
    mirrored[31 - t] = in[t];
    __syncthreads();
    out[t] = mirrored[t] + powers[t % 4] + weights[t % 4] + tex1Dfetch<int>(texture, t);
}

static cudaTextureObject_t texture_of(int *values, size_t count) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {values, cudaCreateChannelDesc<int>(), count * sizeof(int)};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

int main() {
    int *answers;
    check(cudaMallocManaged(&answers, 2 * sizeof(int)));
    hello<<<1, 2>>>();
    add<<<1, 1>>>(2, 7, &answers[0]);
    recurse<<<1, 1>>>(10, &answers[1]);
    check(cudaDeviceSynchronize());
    printf("2 + 7 = %d, and Fibonacci number 10 is %d\n", answers[0], answers[1]);

    auto values = random_values<int>(32, 100);
    int *in = to_device(values), *out = device_zeros<int>(32);
    every_space<<<1, 32>>>(in, texture_of(in, 32), out);
    auto sums = to_host(out, 32);
    const int host_weights[] = {1, 10, 100, 1000};
    bool correct = true;
    for (int t = 0; t < 32; t++)
        correct &= sums[t] == values[31 - t] + (t << t % 4) + host_weights[t % 4] + values[t];
    return verdict(correct);
}
