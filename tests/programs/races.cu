// Small racy kernels for gpusim explore. Each gets zeroed memory, and leaves its results in `out`.
#include <cooperative_groups.h>
#include <cuda/atomic>

__device__ float total;

__global__ void all_lanes_store(volatile int *out, int *) {
    *out = threadIdx.x;
}

__global__ void count_everyone(int *out, int *) {
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    atomicAdd(&count, 1);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(out, count);
}

__global__ void float_sum(int *, int *) {
    atomicAdd(&total, blockIdx.x == 0 ? 1e8f : blockIdx.x == 1 ? -1e8f : 1.0f);
}

template <bool fenced> __global__ void lock(volatile int *out, int *mutex) {
    while (atomicCAS(mutex, 0, 1) != 0) {
    }
    if (fenced)
        __threadfence();
    *out = *out + 1;
    if (fenced)
        __threadfence();
    atomicExch(mutex, 0);
}

__global__ void ticket_lock(int *out, int *words) {
    cuda::atomic_ref<int, cuda::thread_scope_device> next(words[0]), serving(words[1]);
    int ticket = next.fetch_add(1, cuda::memory_order_relaxed);
    for (unsigned nap = 8; serving.load(cuda::memory_order_acquire) != ticket; nap *= 2)
        __nanosleep(nap);
    *out = *out * 10 + blockIdx.x + 1;
    serving.store(ticket + 1, cuda::memory_order_release);
}

__global__ void swap_loop(int *out, int *) {
    for (int seen = *(volatile int *)out, expected = -1; seen != expected;)
        expected = seen, seen = atomicCAS(out, expected, 2 * expected + threadIdx.x);
}

__global__ void load_buffering(int *out, volatile int *x) {
    int me = blockIdx.x, seen = x[me];
    x[1 - me] = 1;
    out[me] = seen;
}

__global__ void independent_reads(int *out, volatile int *x) {
    int me = blockIdx.x;
    if (me < 2) {
        x[me] = 1;
    } else {
        out[2 * me - 4] = x[me - 2];
        __threadfence();
        out[2 * me - 3] = x[3 - me];
    }
}

__global__ void neighbours(int *out, int *) {
    __shared__ volatile int cells[3];
    cells[threadIdx.x] = threadIdx.x + 1;
    int right = cells[(threadIdx.x + 1) % 3];
    out[threadIdx.x] = right + 10 * __shfl_sync(7, right, 0);
}

__global__ void grid_barrier(int *out, int *x) {
    if (threadIdx.x == 1)
        x[blockIdx.x] = 7;
    cooperative_groups::this_grid().sync();
    if (threadIdx.x == 2)
        out[blockIdx.x] = x[(blockIdx.x + 1) % gridDim.x];
}

__global__ void two_locks(int *out, int *mutexes) {
    for (int i = 0; i < 2; i++)
        while (atomicCAS(&mutexes[i ^ blockIdx.x], 0, 1) != 0) {
        }
    atomicAdd(out, 1);
    atomicExch(&mutexes[0], 0);
    atomicExch(&mutexes[1], 0);
}

__global__ void early_index(int *out, volatile int *x) {
    if (blockIdx.x == 0) {
        x[0] = 1000;
        x[0] = 1;
    } else {
        out[x[0]] = 1;
    }
}

__global__ void lost_updates(volatile int *out, int *) {
    *out = *out + 1;
}

__global__ void vectors(int *out, int2 *x) {
    if (blockIdx.x == 0)
        *x = make_int2(1, 2);
    else
        *(int2 *)out = *x;
}

template <typename Out, typename Scratch> void launch(void (*kernel)(Out *, Scratch *), int blocks, int threads) {
    Out *out;
    Scratch *scratch;
    void *arguments[] = {&out, &scratch};
    cudaMalloc(&out, 4 * sizeof(int));
    cudaMallocManaged(&scratch, 4 * sizeof(int));
    cudaMemset((void *)out, 0, 4 * sizeof(int));
    cudaMemset((void *)scratch, 0, 4 * sizeof(int));
    cudaLaunchCooperativeKernel((void *)kernel, blocks, threads, arguments);
    cudaDeviceSynchronize();
}

int main() {
    launch(all_lanes_store, 1, 32);
    launch(count_everyone, 8, 256);
    launch(float_sum, 3, 1);
    launch(lock<true>, 2, 2);
    launch(lock<false>, 2, 1);
    launch(ticket_lock, 3, 1);
    launch(swap_loop, 1, 3);
    launch(load_buffering, 2, 1);
    launch(independent_reads, 4, 1);
    launch(neighbours, 1, 3);
    launch(grid_barrier, 3, 64);
    launch(two_locks, 2, 1);
    launch(early_index, 2, 1);
    launch(lost_updates, 1, 6);
    launch(lost_updates, 4, 256);
    launch(vectors, 2, 1);
}
