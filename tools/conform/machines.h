/* Runs a test kernel on gpusim or on a real GPU. */
#pragma once

#include "sim/device.h"

typedef struct {
    const char *ptx;
    u32 threads;
    const void *in;
    void *out; /* starts as zeros */
    size_t in_size, out_size;
} Job;

/* `options` needs no GPU: that is the H100. */
GsStatus run_simulated(const Job *job, DeviceOptions options, GsError *err);

/* On the first GPU, through NVIDIA's driver, which is loaded on first use. */
GsStatus run_on_gpu(const Job *job, GsError *err);
