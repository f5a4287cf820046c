// Measures the timing parameters of a GPU description on the GPU at hand, and prints them as JSON.
// docs/gpus.md says how to use it, and where the parameters that it doesn't print come from.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

constexpr int CHAIN = 128, ROUNDS = 8, CHAINS = 4, WARP = 32, FULL_BLOCK = 1024, LINE = 128, SECTOR = 32;
constexpr size_t MIB = 1 << 20, BUFFER_BYTES = 1024 * MIB;

__device__ long long elapsed;
__device__ unsigned sink;
static cudaDeviceProp gpu;
static char *buffer;

static void must(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "describe: %s\n", cudaGetErrorString(status));
    exit(1);
}

static double elapsed_cycles() {
    long long cycles = 0;
    must(cudaMemcpyFromSymbol(&cycles, elapsed, sizeof cycles));
    return (double)cycles;
}

static void print(const char *key, double value) {
    printf(",\n  \"%s\": %.0f", key, value);
}

// An operation turns a Value into the next. `zero` is 0, which the compiler can't know.
#define OPERATION(Name, Type, ...)                                               \
    struct Name {                                                                \
        using Value = Type;                                                      \
        static __device__ Value next(Value x, unsigned zero, unsigned *shared) { \
            __VA_ARGS__;                                                         \
        }                                                                        \
    }

OPERATION(Integer, unsigned, return __funnelshift_l(x, zero, x));
OPERATION(Single, float, return fmaf(x, x, x));
OPERATION(Double, double, return fma(x, x, x));
OPERATION(Special, float, asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)); return x);
OPERATION(SharedLoad, unsigned, return *(volatile unsigned *)((char *)shared + x));
OPERATION(Barrier, unsigned, __syncthreads(); return x);
OPERATION(Fence, unsigned, __threadfence(); return x);

struct Accumulators {
    float a, b, c, d;
    __device__ Accumulators(unsigned value = 0) : a(value), b(value + 1), c(value + 2), d(value + 3) {}
    __device__ operator unsigned() const {
        return a + b + c + d;
    }
};
OPERATION(Tensor, Accumulators,
          asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
                       "{%0,%1,%2,%3};"
                       : "+f"(x.a), "+f"(x.b), "+f"(x.c), "+f"(x.d)
                       : "r"(zero));
          return x);

// The first round warms the instruction cache.
template <class Operation, int chains, int length> __global__ void repeat(unsigned zero, int rounds) {
    __shared__ unsigned shared[WARP];
    shared[threadIdx.x % WARP] = zero;
    typename Operation::Value values[chains];
    for (int i = 0; i < chains; i++)
        values[i] = zero * (threadIdx.x + i);
    long long start = 0;
    for (int pass = 0; pass < 2; pass++) {
        __syncthreads();
        start = clock64();
#pragma unroll 1
        for (int round = 0; round < rounds; round++)
#pragma unroll
            for (int i = 0; i < length * chains; i++)
                values[i % chains] = Operation::next(values[i % chains], zero, shared);
    }
    __syncthreads();
    elapsed = clock64() - start;
    for (auto value : values)
        sink = sink + (unsigned)value;
}

template <class Operation, int length = CHAIN> static double latency() {
    repeat<Operation, 1, length><<<1, WARP>>>(0, ROUNDS * CHAIN / length);
    return elapsed_cycles() / (ROUNDS * CHAIN);
}

template <class Operation> static double lanes_per_cycle() {
    repeat<Operation, CHAINS, CHAIN><<<1, FULL_BLOCK>>>(0, ROUNDS);
    return (double)ROUNDS * CHAIN * CHAINS * FULL_BLOCK / elapsed_cycles();
}

enum Way { THROUGH_L1, PAST_L1, BY_ATOMIC, BY_TEXTURE };

// Each word holds the index of the next.
template <Way way> __global__ void chase(unsigned *words, cudaTextureObject_t texture, int warming, int steps) {
    unsigned at = 0;
    long long start = 0;
    for (int count : {warming, steps}) {
        start = clock64();
#pragma unroll 16
        for (int i = 0; i < count; i++)
            at = way == THROUGH_L1  ? __ldca(words + at)
                 : way == PAST_L1   ? __ldcg(words + at)
                 : way == BY_ATOMIC ? atomicAdd(words + at + threadIdx.x, 0)
                                    : tex1Dfetch<unsigned>(texture, (int)at);
        sink = at;
    }
    elapsed = clock64() - start;
}

template <Way way> static double load_latency(size_t bytes, bool warm) {
    std::vector<unsigned> order(bytes / LINE), words(bytes / sizeof(unsigned));
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    for (size_t i = 0; i < order.size(); i++)
        words[order[i] * WARP] = order[(i + 1) % order.size()] * WARP;
    must(cudaMemcpy(buffer, words.data(), bytes, cudaMemcpyHostToDevice));
    must(cudaMemset(buffer + bytes, 0, BUFFER_BYTES - bytes)); // pushes them out of L2
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {buffer, cudaCreateChannelDesc<unsigned>(), bytes};
    cudaTextureDesc sampler = {};
    cudaTextureObject_t texture = 0;
    must(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    int steps = 2048;
    chase<way><<<1, 1>>>((unsigned *)buffer, texture, warm ? (int)order.size() : 0, steps);
    double cycles = elapsed_cycles();
    must(cudaDestroyTextureObject(texture));
    return cycles / steps;
}

enum Traffic { READ, WRITE, ADD };

// Threads sweep over `count` places that lie `stride` bytes apart; `count` is a power of two.
template <Traffic traffic> __global__ void sweep(char *bytes, unsigned count, unsigned stride, int steps) {
    unsigned threads = gridDim.x * blockDim.x, index = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
#pragma unroll 8
    for (int i = 0; i < steps; i++, index += threads) {
        char *at = bytes + (size_t)(index & (count - 1)) * stride;
        if (traffic == READ) {
            uint4 value = __ldcg((uint4 *)at);
            sum += value.x ^ value.y ^ value.z ^ value.w;
        } else if (traffic == WRITE) {
            __stcg((uint4 *)at, uint4{});
        } else {
            atomicAdd((unsigned *)at, 1);
        }
    }
    if (sum == 1)
        sink = sum;
}

__global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}

// Its time under Nsight Compute is launch_cycles.
__global__ void empty() {}

template <class Launch> static double milliseconds(Launch launch) {
    cudaEvent_t start, stop;
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    float best = 1e9f, time = 0;
    for (int round = 0; round < 3; round++) {
        must(cudaEventRecord(start));
        launch();
        must(cudaEventRecord(stop));
        must(cudaEventSynchronize(stop));
        must(cudaEventElapsedTime(&time, start, stop));
        best = std::min(best, time);
    }
    return best;
}

template <class Launch> static double cycles(Launch launch) {
    constexpr long long SPIN = 50000000;
    static double per_millisecond = SPIN / milliseconds([] { spin<<<1, 1>>>(SPIN); });
    return milliseconds(launch) * per_millisecond;
}

template <Traffic traffic> static double accesses_per_cycle(int blocks, size_t bytes, unsigned stride) {
    int steps = 2048;
    return (double)blocks * FULL_BLOCK * steps /
           cycles([=] { sweep<traffic><<<blocks, FULL_BLOCK>>>(buffer, (unsigned)(bytes / stride), stride, steps); });
}

static void describe_core() {
    double alu = latency<Single>();
    print("alu_latency", alu);
    print("f64_latency", latency<Double>());
    print("special_latency", latency<Special>());
    print("tensor_latency", latency<Tensor>());
    print("shared_latency", latency<SharedLoad>());
    print("branch_latency", latency<Single, 1>() - 2 * alu); // the loop also counts and compares
    print("barrier_latency", latency<Barrier>());
    print("fence_latency", latency<Fence>());
    print("int_lanes", lanes_per_cycle<Integer>());
    print("f64_lanes", lanes_per_cycle<Double>());
    print("special_lanes", lanes_per_cycle<Special>());
    print("tensor_lanes", lanes_per_cycle<Tensor>());
    int blocks = 1 << 20;
    print("blocks_per_kilocycle", 1000.0 * blocks / cycles([=] { empty<<<blocks, WARP>>>(); }));
    int resident = gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / FULL_BLOCK);
    print("block_latency", cycles([=] { empty<<<blocks / 4, FULL_BLOCK>>>(); }) * resident / (blocks / 4));
}

static void describe_memory() {
    double alu = latency<Single>(); // each step of a chase also turns an index into an address
    print("l1_latency", load_latency<THROUGH_L1>(MIB / 64, true) - alu);
    print("texture_latency", load_latency<BY_TEXTURE>(MIB / 64, true));
    print("l2_latency", load_latency<PAST_L1>(2 * MIB, true) - alu);
    print("atomic_latency", load_latency<BY_ATOMIC>(2 * MIB, true) - alu);
    print("dram_latency", load_latency<PAST_L1>(8 * MIB, false) - alu);
    int all = 2 * gpu.multiProcessorCount, wide = sizeof(uint4);
    print("sm_read_bytes_per_cycle", wide * accesses_per_cycle<READ>(1, 2 * MIB, wide));
    print("sm_write_bytes_per_cycle", wide * accesses_per_cycle<WRITE>(1, 2 * MIB, wide));
    print("l2_read_bytes_per_cycle", wide * accesses_per_cycle<READ>(all, 8 * MIB, wide));
    print("l2_write_bytes_per_cycle", wide * accesses_per_cycle<WRITE>(all, 8 * MIB, wide));
    print("atomics_per_kilocycle", 1000 * accesses_per_cycle<ADD>(4, LINE, SECTOR));
    print("dram_bytes_per_cycle", wide * accesses_per_cycle<READ>(all, BUFFER_BYTES, wide));
}

int main() {
    must(cudaGetDeviceProperties(&gpu, 0));
    must(cudaMalloc(&buffer, BUFFER_BYTES));
    empty<<<1, WARP>>>();
    printf("{\n  \"base\": \"h100\",\n  \"name\": \"%s\"", gpu.name);
    describe_core();
    describe_memory();
    printf("\n}\n");
    must(cudaDeviceSynchronize());
}
