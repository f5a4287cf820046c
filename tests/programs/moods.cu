// Launches one good kernel, then ends in the way that its argument names.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>

__global__ void fill(int *out, int count) {
    if (threadIdx.x < count)
        out[threadIdx.x] = 7;
}

__global__ void endless(int *out) {
    for (int i = 1; i != 0; i += 2 * out[0])
        out[1] = i;
}

template <int N> __global__ void numbered(int *out) {
    if (threadIdx.x % (N + 1)) out[threadIdx.x] = N;
}

template <int N> void launch_numbered(int *out) {
    numbered<N><<<1, 32>>>(out);
    if constexpr (N > 1) launch_numbered<N - 1>(out);
}

int main(int argc, char **argv) {
    std::string mood = argc > 1 ? argv[1] : "";
    int *out, first = 0;
    cudaMalloc(&out, 40 * sizeof(int));
    fill<<<1, 64>>>(out, 40);
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    printf("first is %d\n", first);
    fflush(stdout);

    if (mood == "crashes") raise(SIGKILL);
    if (mood == "interrupts") kill(getppid(), SIGTERM), pause();
    if (mood == "overruns") fill<<<1, 64>>>(out, 41);
    if (mood == "hangs") endless<<<1, 32>>>(out);
    if (mood == "sprawls") launch_numbered<60>(out);
    if (mood == "repeats")
        for (int i = 0; i < atoi(argv[2]); i++) fill<<<1, 32>>>(out, 0);
    cudaDeviceSynchronize();
    cudaFree(out);
    return mood == "fails" ? 7 : 0;
}
