__device__ int per_gpu = 1;
__managed__ int for_all_gpus = 1;

__global__ void double_both(int *out) {
    *out = (per_gpu *= 2) * 100 + (for_all_gpus *= 2);
}

TOPIC(several_gpus) {
    int *numbers[2];
    for (int gpu = 0; gpu < 2; gpu++) {
        DO(cudaSetDevice(gpu));
        numbers[gpu] = zeros(1);
        double_both<<<1, 1>>>(numbers[gpu]);
        VALUE(fetch(numbers[gpu]));
    }
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    append<<<1, 1>>>(numbers[0], 7);
    DO(cudaMemcpyPeer(numbers[1], 1, numbers[0], 0, sizeof(int)));
    DO(cudaSetDevice(0));
    DO(cudaDeviceReset());
    DO(cudaSetDevice(1));
    VALUE(fetch(numbers[1]));
}

TOPIC(no_peer_access) {
    int *on_first_gpu = zeros(1);
    DO(cudaSetDevice(1));
    append<<<1, 1>>>(on_first_gpu, 7);
    SHOW(cudaDeviceSynchronize());
    DO(cudaSetDevice(0));
    SHOW(cudaDeviceSynchronize());
}
