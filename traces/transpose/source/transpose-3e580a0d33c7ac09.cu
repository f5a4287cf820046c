// Three transposes: with scattered stores, through a tile whose columns share a bank, and through a padded tile.
#include "example.h"

const int TILE = 32, ROWS = 8;

__global__ void transpose_naive(const float *in, float *out, int width) {
    int x = blockIdx.x * TILE + threadIdx.x;
    for (int row = threadIdx.y; row < TILE; row += ROWS)
        out[x * width + blockIdx.y * TILE + row] = in[(blockIdx.y * TILE + row) * width + x];
}

template <int PADDING> __global__ void transpose_tiled(const float *in, float *out, int width) {
    __shared__ float tile[TILE][TILE + PADDING];
    for (int row = threadIdx.y; row < TILE; row += ROWS)
        tile[row][threadIdx.x] = in[(blockIdx.y * TILE + row) * width + blockIdx.x * TILE + threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.y; row < TILE; row += ROWS)
        out[(blockIdx.x * TILE + row) * width + blockIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][row];
}

int main() {
    const int width = 256;
    auto matrix = random_values<float>(width * width, 100), expected = matrix;
    for (int i = 0; i < width * width; i++)
        expected[i] = matrix[i % width * width + i / width];

    const float *in = to_device(matrix);
    bool correct = true;
    for (auto transpose : {transpose_naive, transpose_tiled<0>, transpose_tiled<1>}) {
        float *out = device_zeros<float>(width * width);
        transpose<<<dim3(width / TILE, width / TILE), dim3(TILE, ROWS)>>>(in, out, width);
        correct &= to_host(out, width * width) == expected;
        check(cudaFree(out));
    }
    return verdict(correct);
}
