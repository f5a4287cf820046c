// Two kernels that mean to give each thread an element of its own, and get the index wrong.
#include "example.h"

__global__ void fill_image(int *image, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y + blockDim.y + threadIdx.y; // the first + should be *
    image[y * width + x] = 1;
}

__global__ void fill_box(int *box) {
    int i = threadIdx.z * blockDim.y * blockDim.x + threadIdx.y * blockDim.z + threadIdx.x; // blockDim.z should be .x
    box[i] = 1;
}

int main() {
    const int width = 512, side = 16;
    fill_image<<<dim3(width / side, width / side), dim3(side, side)>>>(device_zeros<int>(width * width), width);
    fill_box<<<1, dim3(8, 4, 4)>>>(device_zeros<int>(8 * 4 * 4));
    check(cudaDeviceSynchronize());
}
