// A race. One block writes data and then a flag, with no fence; another reads the flag and then the data.
// On a busy GPU the reader sometimes sees the flag set and the data still missing.
#include "example.h"

__global__ void message_passing(volatile int *data, volatile int *flag, int *seen) {
    if (blockIdx.x == 0) {
        *data = 42;
        *flag = 1;
    } else {
        int flag_seen = *flag;
        int data_seen = *data;
        seen[0] = flag_seen;
        seen[1] = data_seen;
    }
}

int main() {
    int *data = device_zeros<int>(1), *flag = device_zeros<int>(1), *seen = device_zeros<int>(2);
    message_passing<<<2, 1>>>(data, flag, seen);
    auto values = to_host(seen, 2);
    printf("the reader saw flag %d and data %d\n", values[0], values[1]);
}
