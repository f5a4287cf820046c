// The Mandelbrot set. Neighbouring pixels need different numbers of steps, so warps split along its edge.
#include "example.h"

__global__ void mandelbrot(int *steps, int width, int height, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float c_re = -2.0f + 3.0f * x / width, c_im = -1.0f + 2.0f * y / height;
    float re = 0, im = 0;
    int step = 0;
    while (step < limit && re * re + im * im <= 4.0f) {
        float next = re * re - im * im + c_re;
        im = 2.0f * re * im + c_im;
        re = next;
        step++;
    }
    steps[y * width + x] = step;
}

int main() {
    const int width = 300, height = 200, limit = 200;
    int *device_steps = device_zeros<int>(width * height);
    mandelbrot<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(device_steps, width, height, limit);

    auto steps = to_host(device_steps, width * height);
    for (int y = 0; y < height; y += 10, putchar('\n'))
        for (int x = 0; x < width; x += 4)
            putchar(steps[y * width + x] == limit ? '#' : steps[y * width + x] > 6 ? '+' : ' ');
}
