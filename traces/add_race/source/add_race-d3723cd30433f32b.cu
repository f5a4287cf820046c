// A race. x starts at 2, and two threads add 5 and 2 to it, each with a load and a store. It ends as 4, 7 or 9.
#include "example.h"

__global__ void add_race(volatile int *x, int *old) {
    if (threadIdx.x % 32 == 0) {
        int warp = threadIdx.x / 32, seen = *x;
        *x = seen + (warp == 0 ? 5 : 2);
        old[warp] = seen;
    }
}

int main() {
    int *x = to_device(std::vector<int>{2}), *old = device_zeros<int>(2);
    add_race<<<1, 64>>>(x, old);
    auto seen = to_host(old, 2);
    printf("the threads read %d and %d, and x is %d\n", seen[0], seen[1], to_host(x, 1)[0]);
}
