// P = M x N for square matrices of any width, through 32x32 tiles in shared memory. The argument is the width.
#include "example.h"

const int TILE = 32;

__global__ void matmul_tiled(const float *M, const float *N, float *P, int width) {
    __shared__ float M_tile[TILE][TILE], N_tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0;
    for (int start = 0; start < width; start += TILE) {
        M_tile[ty][tx] = row < width && start + tx < width ? M[row * width + start + tx] : 0;
        N_tile[ty][tx] = start + ty < width && col < width ? N[(start + ty) * width + col] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += M_tile[ty][k] * N_tile[k][tx];
        __syncthreads();
    }
    if (row < width && col < width)
        P[row * width + col] = sum;
}

int main(int argc, char **argv) {
    const int width = argc > 1 ? atoi(argv[1]) : 200, tiles = (width + TILE - 1) / TILE;
    auto M = random_values<float>(width * width, 100, 0.01f), N = random_values<float>(width * width, 100, 0.01f);
    float *P = device_zeros<float>(width * width);
    matmul_tiled<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(to_device(M), to_device(N), P, width);

    auto product = to_host(P, width * width);
    bool correct = true;
    for (int i = 0; i < width; i++) { // the diagonal
        float sum = 0;
        for (int k = 0; k < width; k++)
            sum = fmaf(M[i * width + k], N[k * width + i], sum);
        correct &= product[i * width + i] == sum;
    }
    return verdict(correct);
}
