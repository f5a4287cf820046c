// What the example programs share: copies to and from the GPU, repeatable inputs, and a verdict.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

template <class T> T *to_device(const std::vector<T> &host) {
    T *device;
    check(cudaMalloc(&device, host.size() * sizeof(T)));
    check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T> T *device_zeros(size_t count) {
    return to_device(std::vector<T>(count));
}

template <class T> std::vector<T> to_host(const T *device, size_t count) {
    std::vector<T> host(count);
    check(cudaGetLastError());
    check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
}

// Whole numbers from 0 to limit - 1, times `scale`; the same in every run.
template <class T> std::vector<T> random_values(size_t count, unsigned limit, T scale = 1) {
    static unsigned state = 1;
    std::vector<T> values(count);
    for (T &value : values) {
        state = state * 1664525 + 1013904223;
        value = T((state >> 8) % limit) * scale;
    }
    return values;
}

inline int verdict(bool correct) {
    puts(correct ? "correct" : "WRONG");
    return !correct;
}
