// Linear algebra with different access patterns, and four loops that each wait for something else.
// The argument is the width of the matrices.
#include "example.h"

#include <cmath>

__global__ void matvec_by_rows(const float *A, const float *x, float *y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += A[row * n + k] * x[k];
    y[row] = sum;
}

// The same product, for a matrix that is stored by columns.
__global__ void matvec_by_columns(const float *A, const float *x, float *y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += A[k * n + row] * x[k];
    y[row] = sum;
}

__global__ void matmul(const float *A, const float *B, float *C, int n) {
    int row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += A[row * n + k] * B[k * n + col];
    C[row * n + col] = sum;
}

// Step k of an LU decomposition in place, without pivoting. Each block takes one row below the pivot.
__global__ void lu_step(float *A, int n, int k) {
    int row = k + 1 + blockIdx.x;
    float factor = A[row * n + k] / A[k * n + k];
    for (int col = k + 1 + threadIdx.x; col < n; col += blockDim.x)
        A[row * n + col] -= factor * A[k * n + col];
    __syncthreads();
    if (threadIdx.x == 0)
        A[row * n + k] = factor;
}

constexpr int STEPS = 2048;

template <class T, class Step> __device__ void iterate(T *out, Step step) {
    T value = out[threadIdx.x];
#pragma unroll 32
    for (int i = 0; i < STEPS; i++)
        value = step(value);
    out[threadIdx.x] = value;
}

__global__ void loop_of_sines(float *out) {
    iterate(out, [](float value) { return __sinf(value); });
}

__global__ void loop_of_doubles(double *out) {
    iterate(out, [](double value) { return value * 0.5 + 1; });
}

__global__ void loop_of_floats(float *out) {
    iterate(out, [](float value) { return value * 0.5f + 1; });
}

__global__ void loop_of_branches(float *out) {
    float value = out[threadIdx.x];
#pragma unroll 1
    for (int i = 0; i < STEPS; i++)
        value = value * 0.5f + 1;
    out[threadIdx.x] = value;
}

static bool products_are_right(int n) {
    const int threads = 32, blocks = (n + threads - 1) / threads;
    auto A = random_values<float>(n * n, 10), x = random_values<float>(n, 10);
    float *device_A = to_device(A), *device_x = to_device(x), *y = device_zeros<float>(n);
    float *C = device_zeros<float>(n * n), by_rows = 0, by_columns = 0, corner = 0;
    for (int k = 0; k < n; k++) {
        by_rows += A[k] * x[k];
        by_columns += A[k * n] * x[k];
        corner += A[k] * A[k * n];
    }
    matvec_by_rows<<<blocks, threads>>>(device_A, device_x, y, n);
    bool right = to_host(y, 1)[0] == by_rows;
    matvec_by_columns<<<blocks, threads>>>(device_A, device_x, y, n);
    matmul<<<dim3(blocks, n), threads>>>(device_A, to_device(A), C, n);
    return right && to_host(y, 1)[0] == by_columns && to_host(C, 1)[0] == corner;
}

static bool decomposition_is_right(int n) {
    auto A = random_values<float>(n * n, 10);
    for (int i = 0; i < n; i++)
        A[i * n + i] += 10 * n; // so that no pivot is small
    float *device_A = to_device(A);
    for (int k = 0; k < n - 1; k++)
        lu_step<<<n - 1 - k, 32>>>(device_A, n, k);
    auto LU = to_host(device_A, n * n);
    float last = LU.back();
    for (int k = 0; k < n - 1; k++)
        last += LU[(n - 1) * n + k] * LU[k * n + n - 1];
    return std::fabs(last - A.back()) < 1e-4f * A.back();
}

static bool loops_are_right() {
    const int crowd = 1024, warp = 32; // many warps contend for a unit; a lone one waits for its own results
    float *sines = device_zeros<float>(crowd), *floats = device_zeros<float>(warp), *more = device_zeros<float>(warp);
    double *doubles = device_zeros<double>(crowd);
    loop_of_sines<<<1, crowd>>>(sines);
    loop_of_doubles<<<1, crowd>>>(doubles);
    loop_of_floats<<<1, warp>>>(floats);
    loop_of_branches<<<1, warp>>>(more);
    return to_host(sines, 1)[0] == 0 && to_host(doubles, 1)[0] == 2 && to_host(floats, 1)[0] == 2 &&
           to_host(more, 1)[0] == 2;
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? atoi(argv[1]) : 128;
    return verdict(products_are_right(n) && decomposition_is_right(n) && loops_are_right());
}
