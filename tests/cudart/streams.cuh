#include <atomic>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

__global__ void await(volatile int *flag, int value) {
    while (*flag != value) {
    }
}

__global__ void raise_flag(volatile int *flag, int value) {
    *flag = value;
}

// CUDA loads a kernel on first use, and waits for running ones to do so.
static void load_kernels() {
    cudaFuncAttributes attributes;
    for (const void *kernel : {(const void *)await, (const void *)raise_flag, (const void *)append})
        DO(cudaFuncGetAttributes(&attributes, kernel));
}

static volatile int *pinned_flag() {
    int *flag;
    DO(cudaMallocHost(&flag, sizeof *flag));
    *flag = 0;
    return flag;
}

TOPIC(streams) {
    cudaStream_t stream;
    int priority = 9;
    unsigned flags = 9;
    SHOW(cudaStreamCreateWithFlags(&stream, 8));
    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    DO(cudaStreamGetPriority(stream, &priority));
    DO(cudaStreamGetFlags(stream, &flags));
    VALUE(priority);
    VALUE(flags);
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaStreamSynchronize(cudaStreamLegacy));
    SHOW(cudaStreamSynchronize(cudaStreamPerThread));

    cudaEvent_t start = new_event(), end = new_event(), untimed = new_event(cudaEventDisableTiming), other;
    float milliseconds = -1;
    SHOW(cudaEventCreateWithFlags(&other, 0x40));
    SHOW(cudaEventCreateWithFlags(&other, cudaEventInterprocess));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(nullptr, start));
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    SHOW(cudaEventRecord(nullptr));
    DO(cudaEventRecord(start));
    DO(cudaEventRecord(untimed));
    DO(cudaEventRecord(end));
    DO(cudaEventSynchronize(end));
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
    SHOW(cudaEventElapsedTime(&milliseconds, start, end));
    VALUE(milliseconds >= 0);
    SHOW(cudaEventDestroy(nullptr));
}

TOPIC(waiting_kernels) {
    load_kernels();
    volatile int *flag = pinned_flag();
    int *number = zeros(2), source = 7;
    cudaStream_t a = new_stream(), b = new_stream(), free_running = new_stream(cudaStreamNonBlocking);
    cudaEvent_t start = new_event(), end = new_event();
    float milliseconds;

    // All that is ordered after a kernel that waits for the host has to wait too.
    DO(cudaEventRecord(start, a));
    await<<<1, 1, 0, a>>>(flag, 1);
    DO(cudaMemcpyAsync(number, &source, sizeof source, cudaMemcpyHostToDevice, a));
    source = 0;
    DO(cudaEventRecord(end, a));
    DO(cudaStreamWaitEvent(b, end));
    append<<<1, 1, 0, b>>>(number, 1);
    append<<<1, 1>>>(number, 2);
    append<<<1, 1, 0, a>>>(number, 3);
    VALUE(cudaStreamQuery(b));
    VALUE(cudaEventQuery(end));
    VALUE(cudaEventElapsedTime(&milliseconds, start, end));
    VALUE(cudaGetLastError());
    append<<<1, 1, 0, free_running>>>(number + 1, 9);
    SHOW(cudaStreamSynchronize(free_running));
    *flag = 1;
    VALUE(fetch(number));

    // One stream releases another.
    await<<<1, 1, 0, a>>>(number + 1, 5);
    raise_flag<<<1, 1, 0, b>>>(number + 1, 5);
    SHOW(cudaDeviceSynchronize());

    // Another host thread does, while this one waits.
    await<<<1, 1, 0, a>>>(flag, 2);
    std::thread helper([&] { usleep(150000), *flag = 2; });
    SHOW(cudaStreamSynchronize(a));
    helper.join();

    // Work goes on while the host makes no call.
    await<<<1, 1, 0, a>>>(flag, 3);
    raise_flag<<<1, 1, 0, a>>>(flag, 4);
    for (*flag = 3; *flag != 4;)
        usleep(100);
    SHOW(cudaDeviceSynchronize());
}

TOPIC(host_functions) {
    load_kernels();
    static std::atomic<bool> released;
    static cudaError_t inside;
    int *number;
    DO(cudaMallocHost(&number, sizeof *number));
    *number = 0;
    cudaStream_t stream = new_stream();
    auto append_when_released = [](void *data) {
        while (!released)
            usleep(100);
        *static_cast<int *>(data) = *static_cast<int *>(data) * 10 + 2;
    };
    auto report = [](cudaStream_t, cudaError_t status, void *data) {
        printf("callback: status %d, number %d\n", status, *static_cast<int *>(data));
        void *pointer;
        inside = cudaMalloc(&pointer, 4);
    };
    append<<<1, 1, 0, stream>>>(number, 1);
    DO(cudaLaunchHostFunc(stream, append_when_released, number));
    append<<<1, 1, 0, stream>>>(number, 3);
    DO(cudaStreamAddCallback(stream, report, number, 0));
    SHOW(cudaStreamQuery(stream));
    released = true;
    DO(cudaStreamSynchronize(stream));
    VALUE(inside);
    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
    SHOW(cudaStreamAddCallback(stream, report, number, 1));
}

TOPIC(threads) {
    int results[8];
    std::vector<std::thread> threads;
    for (int t = 0; t < 8; t++)
        threads.emplace_back([&, t] {
            for (int round = 0; round < 20; round++) {
                int *number = zeros(1);
                for (int digit = 1; digit <= 3; digit++)
                    append<<<1, 1, 0, cudaStreamPerThread>>>(number, digit + t % 2);
                results[t] = fetch(number);
                DO(cudaFree(number));
            }
            cudaSetDevice(99);
        });
    for (int t = 0; t < 8; t++) {
        threads[t].join();
        VALUE(results[t]);
    }
    VALUE(cudaGetLastError());
}

static void allocate_in_child() {
    if (fork() == 0) {
        void *pointer;
        SHOW(cudaMalloc(&pointer, 4));
        exit(0);
    }
    wait(nullptr);
}

TOPIC(forking) {
    allocate_in_child();
    int *number = zeros(1);
    allocate_in_child();
    append<<<1, 1>>>(number, 6);
    VALUE(fetch(number));
}
