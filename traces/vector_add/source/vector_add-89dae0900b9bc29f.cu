// c = a + b, one thread for each element. Only the last warp splits at the bounds test.
#include "example.h"

__global__ void vector_add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

int main() {
    const int n = 50000;
    auto a = random_values<float>(n, 100, 0.1f), b = random_values<float>(n, 100, 0.1f);
    float *c = device_zeros<float>(n);
    vector_add<<<(n + 255) / 256, 256>>>(to_device(a), to_device(b), c, n);

    auto sums = to_host(c, n);
    for (int i = 0; i < n; i++)
        a[i] += b[i];
    return verdict(sums == a);
}
