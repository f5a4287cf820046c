// Times each workload at two sizes. nvcc builds the CUDA side, and a C++ compiler the OpenCL side.
// Arguments: the folder of kernels.cl, then the names of the workloads to run (default: all).
// Prints "name size launches seconds result" for each: the best of ROUNDS rounds, each on new input, and a hash of
// all results, or "~" and their sum where the last bits may differ between the two sides.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

constexpr size_t ELEMENTS = 1 << 20, LARGEST_BYTES = 8 * ELEMENTS;
constexpr int ROUNDS = 4;

struct Shape {
    int grid_x, grid_y, block_x, block_y, launches;
};

static void must(int status) {
    if (status == 0) return;
    fprintf(stderr, "a call failed with status %d\n", status);
    exit(1);
}

#ifdef __CUDACC__
#include "kernels.cl"

#include "cuda_kernels.cuh"

using Kernel = const void *;
#define KERNEL_NAMED(name) (Kernel) name
static void *buffers[3];

static void open_device(const char *) {
    for (void *&buffer : buffers) must(cudaMalloc(&buffer, LARGEST_BYTES));
}

static void upload(int buffer, const void *data, size_t bytes) {
    must(cudaMemcpy(buffers[buffer], data, bytes, cudaMemcpyHostToDevice));
}

static void download(int buffer, void *data, size_t bytes) {
    must(cudaMemcpy(data, buffers[buffer], bytes, cudaMemcpyDeviceToHost));
}

static void launch_and_wait(Kernel kernel, Shape shape, int n) {
    void *args[] = {&buffers[0], &buffers[1], &buffers[2], &n};
    for (int i = 0; i < shape.launches; i++)
        must(cudaLaunchKernel(kernel, dim3(shape.grid_x, shape.grid_y), dim3(shape.block_x, shape.block_y), args, 0, 0));
    must(cudaDeviceSynchronize());
}
#else
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

using Kernel = cl_kernel;
#define KERNEL_NAMED(name) clCreateKernel(program, #name, nullptr)
static cl_mem buffers[3];
static cl_command_queue queue;
static cl_program program;

static void open_device(const char *folder) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = nullptr;
    must(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && !device; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
        if (strstr(name, "Portable Computing Language"))
            must(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    }
    must(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    const char *source = "#include <kernels.cl>";
    std::string options = std::string("-cl-fp32-correctly-rounded-divide-sqrt -I") + folder;
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    must(clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr));
    for (cl_mem &buffer : buffers) buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, LARGEST_BYTES, nullptr, nullptr);
}

static void upload(int buffer, const void *data, size_t bytes) {
    must(clEnqueueWriteBuffer(queue, buffers[buffer], CL_TRUE, 0, bytes, data, 0, nullptr, nullptr));
}

static void download(int buffer, void *data, size_t bytes) {
    must(clEnqueueReadBuffer(queue, buffers[buffer], CL_TRUE, 0, bytes, data, 0, nullptr, nullptr));
}

static void launch_and_wait(Kernel kernel, Shape shape, int n) {
    for (int i = 0; i < 3; i++) must(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    must(clSetKernelArg(kernel, 3, sizeof n, &n));
    size_t local[] = {size_t(shape.block_x), size_t(shape.block_y)};
    size_t global[] = {shape.grid_x * local[0], shape.grid_y * local[1]};
    for (int i = 0; i < shape.launches; i++)
        must(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr));
    must(clFinish(queue));
}
#endif

enum Result { EXACT, APPROXIMATE };

template <typename T> static void upload_inputs(uint64_t &random) {
    std::vector<T> values(ELEMENTS);
    for (int buffer = 0; buffer < 2; buffer++) {
        for (T &value : values) {
            random = random * 6364136223846793005u + 1442695040888963407u;
            // Small whole floats keep every sum exact, however a compiler fuses it.
            value = T(unsigned(random >> (std::is_integral<T>::value ? 32 : 60)));
        }
        upload(buffer, values.data(), ELEMENTS * sizeof(T));
    }
}

template <typename T> static void time_workload(const char *name, Kernel kernel, Result result, int n, Shape shape) {
    using Clock = std::chrono::steady_clock;
    std::vector<uint32_t> output(ELEMENTS * sizeof(T) / sizeof(uint32_t));
    uint64_t random = 1, hash = 0;
    double best = 1e9, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        upload_inputs<T>(random);
        std::fill(output.begin(), output.end(), 0);
        upload(2, output.data(), ELEMENTS * sizeof(T));
        auto start = Clock::now();
        launch_and_wait(kernel, shape, n);
        best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
        download(2, output.data(), ELEMENTS * sizeof(T));
        for (uint32_t word : output) {
            float value;
            memcpy(&value, &word, sizeof value);
            sum += result == APPROXIMATE ? value : 0;
            hash = (hash ^ word) * 1099511628211u + 1;
        }
    }
    printf("%s %d %d %.9f ", name, n, ROUNDS * shape.launches, best);
    result == EXACT ? printf("%016llx\n", (unsigned long long)hash) : printf("~%.9g\n", sum);
}

static Shape line(int threads, int block) { return {threads / block, 1, block, 1, 1}; }
static Shape square(int side, int block) { return {side / block, side / block, block, block, 1}; }

int main(int argc, char **argv) {
    std::vector<std::string> chosen(argv + 2, argv + argc);
    open_device(argv[1]);
#define TIME(name, type, result, small, large, ...)                         \
    if (chosen.empty() || std::count(chosen.begin(), chosen.end(), #name)) \
        for (int n : {small, large}) time_workload<type>(#name, KERNEL_NAMED(name), result, n, __VA_ARGS__)

    TIME(vector_add, float, EXACT, 1 << 14, 1 << 20, line(n, 256));
    TIME(transpose, float, EXACT, 128, 1024, square(n, 32));
    TIME(matmul_naive, float, EXACT, 64, 256, square(n, 16));
    TIME(matmul_tiled, float, EXACT, 64, 256, square(n, 32));
    TIME(polynomial_f64, double, EXACT, 1 << 12, 1 << 18, line(n, 256));
    TIME(jacobi, float, EXACT, 128, 1024, square(n, 16));
    TIME(convolution, float, EXACT, 64, 512, square(n, 16));
    TIME(sparse_rows, unsigned, EXACT, 1 << 11, 1 << 16, line(n, 128));
    TIME(tree_walk, unsigned, EXACT, 1 << 12, 1 << 18, line(n, 256));
    TIME(reduction, float, EXACT, 1 << 14, 1 << 20, line(n, 256));
    TIME(scan, unsigned, EXACT, 1 << 13, 1 << 19, line(n, 1024));
    TIME(bitonic_sort, unsigned, EXACT, 1 << 11, 1 << 17, line(n, 512));
    TIME(histogram, unsigned, EXACT, 1 << 14, 1 << 20, line(n / 64, 256));
    TIME(histogram_global, unsigned, EXACT, 1 << 14, 1 << 20, line(n, 256));
    TIME(queue_append, unsigned, EXACT, 1 << 14, 1 << 20, line(n, 256));
    TIME(mandelbrot, unsigned, EXACT, 64, 512, square(n, 16));
    TIME(collatz, unsigned, EXACT, 1 << 10, 1 << 16, line(n, 128));
    TIME(hash_64, unsigned, EXACT, 1 << 12, 1 << 18, line(n, 256));
    TIME(euclid, unsigned, EXACT, 1 << 12, 1 << 18, line(n, 256));
    TIME(n_body, float, APPROXIMATE, 256, 2048, line(n, 128));
    TIME(math_library, float, APPROXIMATE, 1 << 12, 1 << 18, line(n, 256));
    TIME(local_median, unsigned, EXACT, 1 << 10, 1 << 16, line(n, 128));
    TIME(calls, unsigned, EXACT, 1 << 11, 1 << 17, line(n, 256));
    TIME(blocks_of_32, float, EXACT, 1 << 14, 1 << 20, line(n, 32));
    TIME(tiny_launches, unsigned, EXACT, 100, 2000, Shape{1, 1, 64, 1, n});
#ifdef __CUDACC__
    TIME(warp_shuffles, unsigned, EXACT, 1 << 14, 1 << 20, line(n, 256));
    TIME(polynomial_f16, __half, EXACT, 1 << 12, 1 << 18, line(n, 256));
    TIME(matmul_tensor, __half, EXACT, 64, 512, Shape{n / 16, n / 16, 32, 1, 1});
#endif
}
