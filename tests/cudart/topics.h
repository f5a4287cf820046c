// Each topic prints what CUDA answers to a series of calls, right and wrong. h100/TOPIC.txt holds an H100's answers.
#pragma once

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <initializer_list>

struct Topic {
    Topic(const char *name, void (*run)());
    const char *name;
    void (*run)();
    const Topic *next;
};

#define TOPIC(name)                                 \
    static void topic_##name();                     \
    static Topic entry_##name(#name, topic_##name); \
    static void topic_##name()

// Prints a call's result, and forgets it.
#define SHOW(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), (void)cudaGetLastError())
#define SHOW_LAUNCH(...) ((__VA_ARGS__), printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

// Prints a call only if it fails.
#define DO(...)                                                               \
    do {                                                                      \
        if (cudaError_t error = (__VA_ARGS__))                                \
            printf("%s FAILED: %s\n", #__VA_ARGS__, cudaGetErrorName(error)); \
    } while (0)

template <class T = int> T *zeros(size_t count) {
    T *pointer = nullptr;
    DO(cudaMalloc(&pointer, count * sizeof(T)));
    DO(cudaMemset(pointer, 0, count * sizeof(T)));
    DO(cudaDeviceSynchronize());
    return pointer;
}

template <class T> T fetch(const T *pointer) {
    T value{};
    DO(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDefault));
    return value;
}

inline cudaStream_t new_stream(unsigned flags = 0) {
    cudaStream_t stream = nullptr;
    DO(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline cudaEvent_t new_event(unsigned flags = 0) {
    cudaEvent_t event = nullptr;
    DO(cudaEventCreateWithFlags(&event, flags));
    return event;
}

inline uint32_t checksum(const void *bytes, size_t size) {
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + static_cast<const uint8_t *>(bytes)[i];
    return sum;
}

// Appends a decimal digit, so that the result shows the order of the launches.
static __global__ void append(int *number, int digit) {
    *number = *number * 10 + digit;
}
