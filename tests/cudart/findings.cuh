// Mistakes that a GPU answers with a crash or a hang. tests/cases/cudart.json says what gpusim reports for them.
#include <thread>

TOPIC(host_reads_device_memory) {
    int *on_device;
    cudaMalloc(&on_device, 400);
    printf("%d\n", on_device[3]);
}

TOPIC(host_reads_freed_memory) {
    int *managed;
    cudaMallocManaged(&managed, 400);
    cudaFree(managed);
    printf("%d\n", managed[3]);
}

TOPIC(copy_to_wild_pointer) {
    cudaMemcpy(reinterpret_cast<void *>(16), zeros(1), 4, cudaMemcpyDeviceToHost);
}

TOPIC(kernel_uses_freed_memory) {
    int *short_lived;
    cudaMalloc(&short_lived, 4);
    cudaFree(short_lived);
    append<<<1, 1>>>(short_lived, 1);
}

template <int N> __global__ void spin(volatile int *flag) {
    while (*flag != N) {
    }
}

TOPIC(invalid_template_launch) {
    spin<1><<<1, 2048>>>(nullptr);
}

// The launch that would release the first is queued behind it.
TOPIC(deadlock) {
    int *flag = zeros(1);
    spin<1><<<1, 1>>>(flag);
    append<<<1, 1>>>(flag, 1);
    std::thread([] { SHOW(cudaDeviceSynchronize()); }).join();
}

TOPIC(deadlock_at_exit) {
    spin<1><<<1, 1>>>(zeros(1));
}

TOPIC(stale_handles) {
    cudaStream_t stream = new_stream();
    DO(cudaStreamDestroy(stream));
    new_stream();
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaEventRecord(reinterpret_cast<cudaEvent_t>(0x1234)));
    SHOW(cudaStreamQuery(reinterpret_cast<cudaStream_t>(new_event())));
}

TOPIC(unsupported_call) {
    cudaIpcMemHandle_t handle;
    SHOW(cudaIpcGetMemHandle(&handle, zeros(1)));
}

TOPIC(user_objects) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaUserObject_t object;
    DO(cudaGraphCreate(&graph, 0));
    DO(cudaUserObjectCreate(&object, nullptr, [](void *) { puts("destructor"); }, 1, cudaUserObjectNoDestructorSync));
    DO(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    DO(cudaGraphInstantiate(&exec, graph));
    DO(cudaGraphDestroy(graph));
    DO(cudaDeviceSynchronize());
    puts("graph gone");
    DO(cudaGraphExecDestroy(exec));
    DO(cudaDeviceSynchronize());
    puts("exec gone");
}
