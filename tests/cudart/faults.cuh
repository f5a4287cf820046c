#include <cassert>

__global__ void store_at(int *pointer) {
    *pointer = 1;
}

__global__ void insist(int value) {
    assert(value == 1);
}

__global__ void give_up() {
    __trap();
}

TOPIC(sticky_error) {
    int *number = zeros(1), value = 0;
    cudaDeviceProp properties;
    cudaStream_t stream = new_stream();
    cudaEvent_t event = new_event();
    SHOW_LAUNCH(store_at<<<1, 1>>>(nullptr));
    VALUE(cudaDeviceSynchronize());
    VALUE(cudaGetLastError());
    VALUE(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&number, 4));
    SHOW(cudaMemcpy(&value, number, 4, cudaMemcpyDeviceToHost));
    SHOW_LAUNCH(append<<<1, 1>>>(number, 1));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaEventRecord(event));
    SHOW(cudaGetDevice(&value));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaFree(number));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&number, 4));
}

TOPIC(misaligned) {
    store_at<<<1, 1>>>(reinterpret_cast<int *>(zeros<char>(8) + 1));
    SHOW(cudaDeviceSynchronize());
}

TOPIC(assertion) {
    insist<<<1, 1>>>(2);
    SHOW(cudaDeviceSynchronize());
}

TOPIC(trap) {
    give_up<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
}
