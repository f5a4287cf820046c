// Built with -rdc and a default stream for each thread.
#include <cstdio>

__global__ void append(int *number, int digit, int depth) {
    *number = *number * 10 + digit;
    if (depth > 0) {
        append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 9, 0);
        append<<<1, 1>>>(number, digit + 1, depth - 1);
    }
}

int main() {
    int *number;
    cudaMallocManaged(&number, sizeof *number);
    *number = 0;
    // Only a thread's own default stream can be captured, and not the legacy one.
    cudaGraph_t graph;
    printf("%s\n", cudaGetErrorName(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal)));
    cudaStreamEndCapture(0, &graph);
    append<<<1, 1>>>(number, 1, 2);
    cudaStreamSynchronize(0);
    printf("number %d\n", *number);
}
