/* The few words in which CUDA and OpenCL differ, so that both run the same kernel source. */
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define FUNCTION __attribute__((noinline))
#define GLOBAL __global
#define SHARED __local
#define THREAD_X ((int)get_local_id(0))
#define THREAD_Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BLOCK_WIDTH ((int)get_local_size(0))
#define BLOCK_HEIGHT ((int)get_local_size(1))
#define GRID_WIDTH ((int)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define fmaf fma
#define rsqrtf rsqrt
#define sqrtf sqrt
#define expf exp
#define logf log
#define sinf sin
#else
#define KERNEL extern "C" __global__ void
#define FUNCTION __device__ __noinline__
#define GLOBAL
#define SHARED __shared__
#define THREAD_X ((int)threadIdx.x)
#define THREAD_Y ((int)threadIdx.y)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BLOCK_WIDTH ((int)blockDim.x)
#define BLOCK_HEIGHT ((int)blockDim.y)
#define GRID_WIDTH ((int)gridDim.x)
#define BARRIER() __syncthreads()
#endif

#define X (BLOCK_X * BLOCK_WIDTH + THREAD_X)
#define Y (BLOCK_Y * BLOCK_HEIGHT + THREAD_Y)

/* Every kernel reads a and b and writes c, each of 2^20 elements. */
#define PARAMS(T) GLOBAL const T *a, GLOBAL const T *b, GLOBAL T *c, int n
