// add_race.cu with the race mended: each thread's load and store are one atomic step. x always ends as 9.
#include "example.h"

__global__ void add_atomic(int *x) {
    if (threadIdx.x % 32 == 0)
        atomicAdd(x, threadIdx.x == 0 ? 5 : 2);
}

int main() {
    int *x = to_device(std::vector<int>{2});
    add_atomic<<<1, 64>>>(x);
    printf("x is %d\n", to_host(x, 1)[0]);
}
