// Pointers that mean something else in a replay, and launches that a trace cannot hold.
#include "../../kernels/example.h"

typedef int (*Operation)(int);

__device__ int twice(int x) {
    return 2 * x;
}

__device__ int square(int x) {
    return x * x;
}

__device__ Operation operations[] = {twice, square};
__device__ const char *greeting = "hello";
__managed__ int managed_total;

struct Shape {
    __device__ virtual int sides() const {
        return 3;
    }
};

struct Square : Shape {
    __device__ int sides() const override {
        return 4;
    }
};

__global__ void through_table(int *out) {
    out[threadIdx.x] = operations[threadIdx.x % 2](threadIdx.x) + greeting[threadIdx.x % 5];
}

__global__ void through_argument(Operation operation, int *out) {
    out[threadIdx.x] = operation(threadIdx.x);
}

__global__ void make_shapes(Shape **shapes) {
    shapes[threadIdx.x] = threadIdx.x % 3 ? new Shape : new Square;
}

__global__ void use_shapes(Shape **shapes, int *out) {
    out[threadIdx.x] = shapes[threadIdx.x]->sides();
    atomicAdd(&managed_total, out[threadIdx.x]);
    free(shapes[threadIdx.x]);
}

__global__ void add_all(int *out, const int *managed, const int *pinned, const int *pooled) {
    out[threadIdx.x] = managed[threadIdx.x] + pinned[threadIdx.x] + pooled[threadIdx.x];
}

__global__ void to_surface(cudaSurfaceObject_t surface) {
    surf2Dwrite<unsigned char>(7 * threadIdx.x, surface, threadIdx.x % 8, threadIdx.x / 8);
}

__global__ void from_textures(cudaTextureObject_t linear, cudaTextureObject_t image, int *out) {
    float texel = tex2D<float>(image, threadIdx.x % 8, threadIdx.x / 8);
    out[threadIdx.x] = tex1Dfetch<int>(linear, threadIdx.x) + int(1000 * texel);
}

int main() {
    const int n = 32;
    int *out = device_zeros<int>(n);
    through_table<<<1, n>>>(out);
    Operation second;
    check(cudaMemcpyFromSymbol(&second, operations, sizeof second, sizeof second));
    through_argument<<<1, n>>>(second, out);
    Shape **shapes = device_zeros<Shape *>(n);
    make_shapes<<<1, n>>>(shapes);
    use_shapes<<<1, n>>>(shapes, out);

    int *managed, *pinned, *pooled;
    check(cudaMallocManaged(&managed, n * sizeof(int)));
    check(cudaMallocHost(&pinned, n * sizeof(int)));
    check(cudaMallocAsync(&pooled, n * sizeof(int), 0));
    for (int i = 0; i < n; i++)
        managed[i] = pinned[i] = i;
    check(cudaMemcpy(pooled, pinned, n * sizeof(int), cudaMemcpyHostToDevice));
    add_all<<<1, n>>>(out, managed, pinned, pooled);

    cudaResourceDesc linear = {cudaResourceTypeLinear}, image = {cudaResourceTypeArray};
    linear.res.linear = {to_device(random_values<int>(n, 9)), cudaCreateChannelDesc<int>(), n * sizeof(int)};
    cudaChannelFormatDesc bytes = cudaCreateChannelDesc<unsigned char>();
    check(cudaMallocArray(&image.res.array.array, &bytes, 8, n / 8, cudaArraySurfaceLoadStore));
    cudaTextureDesc fetching = {}, sampling = {};
    sampling.readMode = cudaReadModeNormalizedFloat;
    cudaTextureObject_t textures[2];
    cudaSurfaceObject_t surface;
    check(cudaCreateTextureObject(&textures[0], &linear, &fetching, nullptr));
    check(cudaCreateTextureObject(&textures[1], &image, &sampling, nullptr));
    check(cudaCreateSurfaceObject(&surface, &image));
    to_surface<<<1, n>>>(surface);
    from_textures<<<1, n>>>(textures[0], textures[1], out);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    check(cudaStreamCreate(&stream));
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    through_table<<<1, n, 0, stream>>>(out);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphLaunch(executable, stream));
    return verdict(to_host(out, n)[3] == 9 + 'l');
}
