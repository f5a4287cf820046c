// P = M x N with one thread for each element of P, straight from global memory. The argument is the width.
#include "example.h"

__global__ void matmul_untiled(const float *M, const float *N, float *P, int width) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < width && col < width) {
        float sum = 0;
        for (int k = 0; k < width; k++) {
            float m = M[row * width + k];
            float n = N[k * width + col];
            sum += m * n;
        }
        P[row * width + col] = sum;
    }
}

int main(int argc, char **argv) {
    const int width = argc > 1 ? atoi(argv[1]) : 32, side = 32, blocks = (width + side - 1) / side;
    auto M = random_values<float>(width * width, 10), N = random_values<float>(width * width, 10);
    float *P = device_zeros<float>(width * width);
    matmul_untiled<<<dim3(blocks, blocks), dim3(side, side)>>>(to_device(M), to_device(N), P, width);

    auto product = to_host(P, width * width);
    bool correct = true;
    for (int i = 0; i < width; i++) { // the diagonal
        float sum = 0;
        for (int k = 0; k < width; k++)
            sum += M[i * width + k] * N[k * width + i];
        correct &= product[i * width + i] == sum;
    }
    return verdict(correct);
}
