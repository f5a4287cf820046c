/* Appends launches to a trace as they happen, on a real GPU or on a simulated one.
 *
 * The command brackets a program's run with recording_begin and recording_end (recording.h). In between, any number
 * of processes may each open a writer on the folder. The trace is valid after every launch. */
#pragma once

#include "frontend/ptx/module.h"

/* The memory that a launch can see. */
typedef struct {
    const Memory *table; /* the live allocations; a module's variables are among them */
    /* Fetches bytes from a real GPU. NULL if the table holds them. */
    GsStatus (*read)(const Allocation *allocation, u64 offset, void *to, u64 size, GsError *err);
    const Device *textures; /* holds the texture and surface objects; NULL if they are not all known */
} MemoryView;

static inline MemoryView simulated_memory(const Device *device) {
    return (MemoryView){.table = device->memory, .textures = device};
}

typedef struct {
    PtxModule *module; /* variables whose address is 0 are left out */
    const char *symbol;
    const Variable *params; /* as in Program: the offset and size of each in `param_bytes` */
    u32 param_count;
    const void *param_bytes;
    Dim3 grid, block;
    u64 dynamic_shared_bytes, dynamic_shared_limit; /* as in Launch */
    bool cooperative;
    u32 registers_per_thread; /* 0 when unknown */
    u64 stream;               /* any number that tells streams apart; 0 for the default one */
} TracedLaunch;

/* Describes a launch on a simulated device. The result points into `launch` and `module`. */
TracedLaunch traced_launch(PtxModule *module, const Launch *launch, u64 stream);

typedef struct TraceWriter TraceWriter;
typedef struct PendingLaunch PendingLaunch;

/* `gpu` is the GPU's name, and `real` says whether hardware runs the launches. One thread uses a writer at a time. */
GsStatus trace_writer_open(const char *folder, const char *gpu, bool real, TraceWriter **out, GsError *err);
void trace_writer_close(TraceWriter *writer);

/* Saves the launch and the memory that it can reach. */
GsStatus trace_before_launch(TraceWriter *writer, const TracedLaunch *launch, MemoryView memory, PendingLaunch **out,
                             GsError *err);

/* Saves what changed, appends the launch to the trace and frees `pending`. `failure` is NULL, or says why the launch
 * did not finish. A launch that failed, or ran while another was pending, is saved without results. */
GsStatus trace_after_launch(TraceWriter *writer, PendingLaunch *pending, const char *failure, GsError *err);

/* Lists a launch that could not be captured. */
GsStatus trace_skip_launch(TraceWriter *writer, const char *symbol, const char *reason, GsError *err);

/* Call it before closing a module that a launch has used. */
void trace_writer_forget(TraceWriter *writer, const PtxModule *module);
