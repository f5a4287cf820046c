// Names and source text that would break a graph or a page if they were not escaped.
template <typename T, int STRIDE> __global__ void gather(T *out, int n) {
    if (threadIdx.x < n && (threadIdx.x & 3)) // </script><b id="x">\N]]>
        out[threadIdx.x * STRIDE] = 1; // &amp; café <!--
    __syncthreads();
}

int main() {
    float *out;
    cudaMalloc(&out, 4096);
    gather<float, 16><<<1, 32>>>(out, 30);
    return cudaDeviceSynchronize();
}
