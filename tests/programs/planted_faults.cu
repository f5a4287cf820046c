// Kernels with one fault each, beside correct ones that look much the same. expect_marks.py reads the marks.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>

namespace cg = cooperative_groups;

// `a` and `b` start as zeros, and `fresh` straight from cudaMalloc.
#define KERNEL(name) __global__ void name(int *a, int *b, int *fresh)
#define T int(threadIdx.x)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)
const unsigned FULL = 0xffffffff;

// Races.

KERNEL(same_value) {
    a[0] = 1; // finds data-race: same value
}

KERNEL(lost_count) {
    a[0]++; // finds data-race: read and write a[0]
}

KERNEL(neighbouring_bytes) {
    char *bytes = (char *)a;
    bytes[I] = T;
    ((short *)b)[I] += bytes[I];
}

KERNEL(byte_of_a_word) {
    if (T == 0)
        ((char *)a)[7] = 1; // finds data-race
    if (T == 40)
        b[blockIdx.x] = a[1];
}

KERNEL(broadcast_then_reuse) {
    __shared__ int s;
    if (T == 0)
        s = a[0];
    __syncthreads();
    b[I] = s; // finds data-race
    if (T == 0)
        s = a[1];
    __syncthreads();
    a[2 + I] = s;
}

KERNEL(half_warps) {
    __shared__ int s[64];
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    s[T] = T;
    tile.sync();
    a[I] = s[T ^ 1];
    b[I] = s[T ^ 16]; // finds data-race: one warp
}

KERNEL(atomic_then_plain_read) {
    __shared__ int sum;
    if (T == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, T);
    if (T == blockDim.x - 1)
        a[blockIdx.x] = sum; // finds data-race
}

KERNEL(queue_length_read_early) {
    __shared__ int length;
    if (T == 0)
        length = 0;
    __syncthreads();
    b[blockIdx.x * blockDim.x + atomicAdd(&length, 1)] = T;
    if (T == blockDim.x - 1)
        a[blockIdx.x] = length; // finds data-race
}

KERNEL(tile_of_two_warps) {
    __shared__ int s[64];
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    s[T] = T;
    tile.sync();
    a[I] = tile.shfl(s[63 - T], 0);
}

KERNEL(last_block_resets_the_counter) {
    if (T)
        return;
    b[blockIdx.x] = 5;
    __threadfence();
    if (atomicAdd(a, 1) == gridDim.x - 1) {
        __threadfence();
        a[1] = b[0] + b[1];
        a[0] = 0;
    }
}

KERNEL(last_block_without_acquire) {
    if (T)
        return;
    b[blockIdx.x] = 5;
    __threadfence();
    if (atomicAdd(a, 1) == gridDim.x - 1)
        a[1] = b[0] + b[1]; // finds data-race: no fence follows
}

KERNEL(fence_of_block_scope) {
    if (I == 0) {
        b[0] = 7; // finds data-race
        __threadfence_block();
        atomicExch(a, 1);
    } else if (I == blockDim.x) {
        while (!atomicAdd(a, 0)) {}
        __threadfence();
        b[1] = b[0];
    }
}

KERNEL(every_thread_locks) {
    while (atomicCAS(a, 0, 1)) {}
    __threadfence();
    b[0] += T;
    __threadfence();
    atomicExch(a, 0);
}

KERNEL(ticket_lock) {
    cuda::atomic_ref<int, cuda::thread_scope_device> serving(a[1]);
    int ticket = atomicAdd(a, 1);
    while (serving.load(cuda::memory_order_acquire) != ticket) {}
    b[0] += T;
    serving.store(ticket + 1, cuda::memory_order_release);
}

#pragma nv_diag_suppress static_var_with_dynamic_init
KERNEL(split_barrier) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int early[64], late[64];
    if (T == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    early[T] = T;
    auto token = barrier.arrive();
    late[T] = T; // finds data-race
    barrier.wait(std::move(token));
    a[I] = early[63 - T];
    b[I] = late[63 - T];
}

// Volatile.

KERNEL(volatile_count) {
    *(volatile int *)a += 1; // finds volatile-race
}

KERNEL(volatile_maximum) {
    volatile int *most = a;
    if (I > *most)
        *most = I; // finds volatile-race
}

KERNEL(volatile_warp_sum) {
    __shared__ volatile int s[64];
    int sum = s[T] = T;
    __syncthreads();
    if (T < 32)
        for (int step = 32; step; step /= 2)
            s[T] = sum += s[T + step]; // finds volatile-race
    if (T == 0)
        a[blockIdx.x] = sum;
}

KERNEL(volatile_chain) {
    volatile int *ready = a, *sums = b;
    if (T)
        return;
    while (blockIdx.x && !ready[blockIdx.x - 1]) {}
    sums[blockIdx.x] = 1 + (blockIdx.x ? sums[blockIdx.x - 1] : 0);
    __threadfence();
    ready[blockIdx.x] = 1;
}

KERNEL(volatile_status_word) {
    volatile int *status = a;
    int before = 1;
    if (T)
        return;
    while (blockIdx.x && !(before = status[blockIdx.x - 1])) {}
    status[blockIdx.x] = before + 1;
}

KERNEL(volatile_early_exit) {
    volatile int *found = a;
    if (!*found && T % 7 == 3)
        *found = I;
}

KERNEL(volatile_under_a_weak_lock) {
    if (T)
        return;
    while (atomicCAS(a, 0, 1)) {}
    *(volatile int *)b = 1 + blockIdx.x; // finds volatile-race
    __threadfence();
    atomicExch(a, 0);
}

// Uninitialised values.

KERNEL(unset_bins) {
    atomicAdd(&fresh[T % 4], 1); // finds uninitialized-read: updated atomically
}

KERNEL(unset_shared_bins) {
    __shared__ int bins[4];
    atomicAdd(&bins[T % 4], 1); // finds uninitialized-read
    __syncthreads();
    if (T < 4)
        atomicAdd(&a[T], bins[T]);
}

KERNEL(unset_index) {
    a[I] = b[fresh[I] & 1]; // finds uninitialized-read: address
}

KERNEL(unset_condition) {
    if (fresh[I] == 12345) // finds uninitialized-read: branch
        atomicAdd(a, 1);
}

KERNEL(unset_and_printed) {
    if (I == 0)
        printf("%d\n", fresh[0]); // finds uninitialized-read: printed
}

KERNEL(unset_halo) {
    __shared__ int s[65];
    s[T] = T;
    __syncthreads();
    a[I] = s[T + 1]; // finds uninitialized-read: copied to the host
}

KERNEL(unset_local) {
    int counts[8];
    for (int i = 0; i < 4 + b[0]; i++)
        counts[i] = i;
    a[I] = 2 * counts[T % 8]; // finds uninitialized-read
}

__device__ __noinline__ int twice(int value) {
    return 2 * value;
}

KERNEL(unset_through_a_call) {
    int value = fresh[I]; // finds uninitialized-read
    a[I] = twice(value);
    b[I] = twice(T);
}

KERNEL(unset_through_a_shuffle) {
    if (T % 32)
        fresh[I] = 1;
    int value = ((volatile int *)fresh)[I]; // finds uninitialized-read
    value = __shfl_sync(FULL, value, 0);
    if (T == 5)
        a[I] = value + 1;
}

KERNEL(unset_but_discarded) {
    __shared__ int s[128];
    s[T] = T;
    __syncthreads();
    int value = ((volatile int *)s)[T + 8];
    a[I] = T + 8 < 64 ? value + 1 : 0;
    b[I] = value & b[I];
}

struct Flags {
    unsigned low : 4, middle : 12, high : 16;
};

KERNEL(bit_fields) {
    Flags *flags = (Flags *)fresh;
    flags[I].low = T;
    flags[I].middle = T;
    __syncthreads();
    a[I] = flags[I ^ 1].middle + flags[I ^ 1].low;
}

struct Padded {
    char tag;
    double value;
};

KERNEL(padding) {
    __shared__ Padded s[64];
    s[T].tag = T;
    s[T].value = T;
    __syncthreads();
    ((Padded *)a)[I] = s[63 - T];
}

// Overruns.

__device__ __noinline__ int next_of(const int *array) {
    return array[T + 1]; // finds out-of-bounds: first[64]
}

KERNEL(overrun_in_a_call) {
    __shared__ int first[64], second[64];
    first[T] = second[T] = T;
    __syncthreads();
    a[I] = next_of(first) + second[63 - T];
}

KERNEL(underrun) {
    __shared__ int fixed[64];
    extern __shared__ int dynamic[];
    fixed[T] = dynamic[T] = T;
    __syncthreads();
    a[I] = fixed[63 - T] + dynamic[T - 1]; // finds out-of-bounds: dynamic[-1]
}

KERNEL(heap_blocks) {
    int *own = new int[3];
    for (int i = 0; i <= 2 + b[0]; i++)
        own[i] = T;
    a[I] = own[b[0]];
    delete[] own;
}

KERNEL(heap_overrun) {
    int *own = (int *)malloc(4 * sizeof(int));
    own[4 + b[0]] = T; // finds out-of-bounds
    a[I] = own[b[0]] + 1; // finds uninitialized-read
    free(own);
}

KERNEL(heap_after_free) {
    volatile int *own = (int *)malloc(sizeof(int));
    *own = T;
    free((void *)own);
    a[I] = *own; // finds use-after-free
}

KERNEL(local_overrun) {
    int one[8] = {}, other[8] = {}, last[8] = {};
    one[T % 8]++;
    last[T % 8]++;
    other[T % 9]++; // finds out-of-bounds: local
    a[I] = one[b[0]] + other[b[1]] + last[b[2]];
}

KERNEL(swapped_buffers) {
    __shared__ int even[64], odd[64];
    int *from = even, *to = odd;
    from[T] = T;
    for (int turn = 0; turn < 3 + b[0]; turn++) {
        __syncthreads();
        to[T] = from[63 - T];
        int *next = to;
        to = from;
        from = next;
    }
    a[I] = from[T];
}

// Barriers and masks.

KERNEL(barrier_gone_round) {
    if (T < 40 + b[0])
        __syncthreads(); // finds barrier-divergence: go round
    a[I] = T;
}

KERNEL(barrier_in_both_branches) {
    if (T % 2) {
        a[I] = 1;
        __syncthreads(); // finds barrier-divergence: different barriers
    } else {
        __syncthreads();
        atomicAdd(b, 1);
    }
}

KERNEL(barrier_in_a_ragged_loop) {
    int sum = 0;
    for (int i = T; i < 100 + b[0]; i += blockDim.x) {
        sum += b[i];
        __syncthreads(); // finds barrier-divergence
    }
    a[I] = sum;
}

KERNEL(early_return) {
    __shared__ int s[64];
    if (T >= 40) {
        b[I] = -1;
        return;
    }
    s[T] = T;
    __syncthreads();
    a[I] = s[39 - T] + __any_sync(FULL, T == 3);
}

KERNEL(mask_names_absent_lanes) {
    int value = T;
    if (T % 32 < 16)
        value = __shfl_xor_sync(FULL, value, 1); // finds bad-warp-mask: go round
    a[I] = value;
}

KERNEL(shuffle_from_an_exited_lane) {
    if (T >= 40)
        return;
    int sum = T;
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(FULL, sum, step); // finds bad-warp-mask: takes no part
    if (T % 32 == 0)
        a[I] = sum;
}

KERNEL(partial_masks) {
    unsigned mask = __ballot_sync(FULL, T % 32 < 20);
    int sum = T;
    if (T % 32 < 20) {
        for (int step = 16; step; step /= 2) {
            int other = __shfl_down_sync(mask, sum, step);
            sum += T % 32 + step < 20 ? other : 0;
        }
    }
    a[I] = sum;
}

// Streams.

__global__ void fill(int *out, int value) {
    out[I] = value;
}

__global__ void fill_beside_a_copy(int *out) {
    out[I] = I; // finds data-race: transfer
}

__global__ void count(int *total) {
    atomicAdd(total, 1);
}

__global__ void serve(volatile int *go, int *data) {
    while (!*go) {}
    __threadfence_system();
    data[I]++;
}

const int BYTES = 4096;
static int host[BYTES / sizeof(int)];

static void use_streams(int *a) {
    int *pinned;
    cudaStream_t one, other;
    cudaEvent_t event;
    cudaMallocHost(&pinned, BYTES);
    cudaStreamCreate(&one);
    cudaStreamCreate(&other);
    cudaEventCreate(&event);

    for (int half = 0; half < 2; half++) {
        cudaStream_t stream = half ? one : other;
        cudaMemcpyAsync(a + 128 * half, pinned + 128 * half, 512, cudaMemcpyHostToDevice, stream);
        fill<<<2, 64, 0, stream>>>(a + 128 * half, half);
        cudaMemcpyAsync(pinned + 128 * half, a + 128 * half, 512, cudaMemcpyDeviceToHost, stream);
    }
    cudaEventRecord(event, one);
    cudaStreamWaitEvent(other, event);
    fill<<<4, 64, 0, other>>>(a, 3);
    count<<<2, 64>>>(a); // the legacy stream waits for both
    count<<<2, 64, 0, one>>>(a);
    count<<<2, 64, 0, other>>>(a);
    cudaDeviceSynchronize();

    pinned[0] = 0;
    serve<<<2, 64, 0, one>>>(pinned, a);
    fill<<<2, 64, 0, other>>>(a, 4);
    cudaStreamSynchronize(other);
    *(volatile int *)pinned = 1;
    cudaDeviceSynchronize();

    fill_beside_a_copy<<<2, 64, 0, one>>>(a);
    cudaMemcpyAsync(pinned, a, 512, cudaMemcpyDeviceToHost, other); // finds data-race
    cudaDeviceSynchronize();

    cudaMemsetAsync(a, 0, 4, one); // finds data-race
    count<<<2, 64, 0, one>>>(a);
    count<<<2, 64, 0, other>>>(a);
    cudaDeviceSynchronize();

    for (cudaStream_t user : {one, other}) {
        int *scratch;
        cudaMallocAsync(&scratch, BYTES, user);
        fill<<<2, 64, 0, user>>>(scratch, 1);
        if (user == one)
            cudaFreeAsync(scratch, one);
        else
            cudaFreeAsync(scratch, one); // finds use-after-free
    }
}

int main() {
    void (*const kernels[])(int *, int *, int *) = {
        same_value, lost_count, neighbouring_bytes, byte_of_a_word, broadcast_then_reuse, half_warps,
        atomic_then_plain_read, last_block_resets_the_counter, last_block_without_acquire, fence_of_block_scope,
        every_thread_locks, ticket_lock, split_barrier, volatile_count, volatile_maximum, volatile_warp_sum,
        volatile_chain, volatile_status_word, volatile_early_exit, volatile_under_a_weak_lock, unset_bins,
        unset_shared_bins, unset_index, unset_condition, unset_halo, unset_local, unset_through_a_call,
        unset_through_a_shuffle, unset_but_discarded, bit_fields, padding, overrun_in_a_call, underrun, local_overrun,
        heap_blocks, heap_overrun, heap_after_free, swapped_buffers,
        barrier_gone_round, barrier_in_both_branches, barrier_in_a_ragged_loop, early_return,
        mask_names_absent_lanes, shuffle_from_an_exited_lane, partial_masks, queue_length_read_early,
        tile_of_two_warps, unset_and_printed};
    int *a, *b, *fresh;
    cudaMalloc(&a, BYTES);
    cudaMalloc(&b, BYTES);
    for (auto kernel : kernels) {
        cudaMemset(a, 0, BYTES);
        cudaMemset(b, 0, BYTES);
        cudaMalloc(&fresh, BYTES);
        kernel<<<2, 64, 256>>>(a, b, fresh);
        cudaMemcpy(host, a, BYTES, cudaMemcpyDeviceToHost);
        cudaFree(fresh);
    }
    use_streams(a);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
