/* The simulated GPU: its memory, and the launches that run on it. One host thread uses a Device at a time. */
#pragma once

#include "sim/counters.h"
#include "sim/gpu.h"
#include "sim/grid_map.h"
#include "sim/memory.h"
#include "sim/program.h"

typedef enum { VECTOR_BEST, VECTOR_PORTABLE, VECTOR_AVX2, VECTOR_AVX512 } VectorLevel;

const char *vector_level_name(VectorLevel level);
bool vector_level_available(VectorLevel level);

typedef struct {
    Gpu gpu;
    VectorLevel vector_level;
    u32 threads;      /* host threads; 0 for every core that the process may use */
    u32 burst_bytes;  /* a power of two from 32 to 4096; 0 for 128 */
    u64 seed;         /* picks one of the legal orders; 0 runs blocks and warps in index order */
    bool plain;       /* leaves out every optimisation, which must change no result and no counter */
    bool maps_splits; /* for run_split_warps */
} DeviceOptions;

struct Device {
    DeviceOptions options; /* with the defaults filled in */
    Memory *memory;
    u64 heap_bytes;                  /* the limit for malloc in kernels */
    struct Heap *heap;               /* NULL until a kernel allocates */
    struct TextureTable *textures;   /* NULL until a texture or surface is made */
    const struct Observer *observer; /* NULL, or set before the first kernel is compiled */
    u64 launches;
    struct Pool *pool;
};

/* The device takes over `memory`, also when this fails. */
GsStatus device_create(const DeviceOptions *options, Memory *memory, Device **out, GsError *err);
void device_destroy(Device *device);

/* A program compiled for one device's engine. The program must outlive it. */
typedef struct Kernel Kernel;

GsStatus kernel_compile(const Device *device, const Program *program, Kernel **out, GsError *err);
const Program *kernel_program(const Kernel *kernel);
void kernel_destroy(Kernel *kernel);

typedef struct {
    Kernel *kernel;
    Dim3 grid, block;
    u64 dynamic_shared_bytes;
    u64 dynamic_shared_limit; /* what the program opted in to; 0 for the GPU's default */
    const void *params;       /* Program.param_bytes of them; copied when the run starts */
    bool cooperative;
} Launch;

typedef enum {
    LAUNCH_VALID,
    LAUNCH_BAD_SHAPE,
    LAUNCH_TOO_MUCH_SHARED,
    LAUNCH_OUTSIDE_BOUNDS, /* the kernel's own __launch_bounds__ */
    LAUNCH_TOO_MANY_REGISTERS,
    LAUNCH_TOO_LARGE_TO_COOPERATE,
} LaunchVerdict;

/* Adds an invalid-launch finding, with no place yet, unless the launch is valid. */
LaunchVerdict launch_validate(const Device *device, const Launch *launch, Findings *findings);

/* An instruction accessed an allocation. */
typedef struct {
    const Insn *insn;
    u64 allocation_address;
} Touch;

/* Its arrays belong to the run. */
typedef struct {
    Counters total;
    Counters *lines; /* one for each of Program.lines */
    const BranchCount *branches;
    u32 branch_count;
    const Touch *touches; /* each pair once */
    u32 touch_count;
    u64 blocks, warps; /* launched */
    u32 blocks_per_sm;
    bool faulted; /* it stopped early, at the last of its findings */
    Findings findings;
    const char *output; /* what the kernel printed */
    size_t output_length;
} LaunchResult;

typedef enum {
    RUN_FINISHED, /* all blocks ended, or a fault stopped them */
    RUN_PAUSED,   /* the time slice is over */
    RUN_POLLING,  /* some lanes wait on memory that others may change: let other streams and the host run */
    RUN_STUCK,    /* every lane waits, and only a change from outside can help */
} RunState;

typedef struct Run Run;

/* The launch must be valid. Several runs may be under way on one device, and advance in turn. */
GsStatus run_start(Device *device, const Launch *launch, Run **out, GsError *err);

/* Executes for about `seconds` at most. How a run is sliced changes none of its results. */
RunState run_advance(Run *run, f64 seconds);

/* The share of blocks that have ended, from 0 to 1. */
f64 run_progress(const Run *run);

/* Ends an unfinished run with a finding, FINDING_DEADLOCK or FINDING_TIMEOUT, that shows where its warps are. */
void run_abort(Run *run, FindingKind why);

/* Once the run has finished or been aborted. The caller may take the findings. */
LaunchResult *run_result(Run *run);

/* Likewise. `insn` is an index into the instructions of Program.functions[function]. */
Visits run_visits(const Run *run, u32 function, u32 insn);

/* Likewise, if the device maps splits: how many warps split in that cell of the grid's GridMap. */
u64 run_split_warps(const Run *run, u32 cell);

void run_destroy(Run *run);
