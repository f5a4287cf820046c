// Launches one block of the shape X Y Z, and lets each warp say which threads it holds.
#include "example.h"

__global__ void roll_call() {
    unsigned lanes = __activemask(), warp, lane;
    asm("mov.u32 %0, %%warpid;" : "=r"(warp));
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    int last = 31 - __clz(lanes);
    int x = __shfl_sync(lanes, threadIdx.x, last);
    int y = __shfl_sync(lanes, threadIdx.y, last);
    int z = __shfl_sync(lanes, threadIdx.z, last);
    if (lane == 0)
        printf("warp %u: %d threads, from (%d, %d, %d) to (%d, %d, %d)\n", warp, __popc(lanes), threadIdx.x,
               threadIdx.y, threadIdx.z, x, y, z);
}

int main(int argc, char **argv) {
    auto size = [&](int i) { return argc > i ? atoi(argv[i]) : 1; };
    roll_call<<<1, dim3(size(1), size(2), size(3))>>>();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}
