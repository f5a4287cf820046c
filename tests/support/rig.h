/* Runs PTX text as a kernel on a simulated H100. Whatever goes wrong outside the kernel fails the test. */
#pragma once

#include "frontend/ptx/module.h"
#include "tests/support/testing.h"

#define PTX_HEADER ".version 9.0\n.target sm_90\n.address_size 64\n"

typedef struct {
    Device *device;
    PtxModule *module;
    Run *run;
    GsError err;
    u64 dynamic_shared_bytes; /* for the launches that follow */
    bool cooperative;
} Rig;

/* `options` may be NULL for one host thread and the defaults. Its GPU is filled in. */
Rig *rig_open(const DeviceOptions *options);
void rig_close(Rig *rig);

/* Device memory that starts as a copy of `bytes`, or as zeros if that is NULL. */
u64 rig_buffer(Rig *rig, const void *bytes, size_t size);
void *rig_bytes(Rig *rig, u64 address);

/* Replaces the module with one named "test.ptx", and decodes its first kernel. An error is left in rig->err. */
GsStatus rig_try_load(Rig *rig, const char *ptx);
void rig_load(Rig *rig, const char *ptx);

/* Runs a kernel to its end; NULL names the first. Each parameter takes the low bytes of one of `args`. A stuck
 * run ends in a deadlock finding, and an endless one in a timeout. The result lasts until the next launch or load. */
LaunchResult *rig_launch(Rig *rig, const char *kernel, Dim3 grid, Dim3 block, const u64 *args);

/* A module with one kernel around `body`, which may use %p<16>, %h<16> (.b16), %r<64>, %f<32>, %rd<32> and
 * %fd<16>. %in and %out hold its two parameters, and %t is the thread's number in a one-dimensional grid.
 * `top` stands before the kernel, on line 4, and may be "". The body starts on line 6 if `top` is one line.
 * The caller frees the text. */
char *kernel_around(const char *top, const char *body);

/* Loads kernel_around(top, body) and runs it as one block. */
LaunchResult *rig_run_body(Rig *rig, const char *top, const char *body, u32 threads, u64 in, u64 out);

/* Fails the test, with the first finding's message, unless there is none. */
#define assert_clean(result) assert_clean_at((result), __FILE__, __LINE__)
void assert_clean_at(const LaunchResult *result, const char *file, int line);
