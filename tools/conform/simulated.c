#include "frontend/ptx/module.h"
#include "frontend/session/gpus.h"
#include "tools/conform/kernels.h"
#include "tools/conform/machines.h"

static GsStatus launch_and_wait(Device *device, Kernel *kernel, const Job *job, GsError *err) {
    Allocation *in = NULL, *out = NULL;
    GS_TRY(memory_allocate(device->memory, job->in_size, MEMORY_DEVICE, &in, err));
    GS_TRY(memory_allocate(device->memory, job->out_size, MEMORY_DEVICE, &out, err));
    memcpy(in->bytes, job->in, job->in_size);
    u64 params[] = {in->address, out->address};
    Launch launch = {kernel, {job->threads / BLOCK_THREADS, 1, 1}, {BLOCK_THREADS, 1, 1}, .params = params};
    Run *run = NULL;
    GS_TRY(run_start(device, &launch, &run, err));
    RunState state = RUN_PAUSED;
    while (state == RUN_PAUSED || state == RUN_POLLING)
        state = run_advance(run, 1);
    bool clean = state == RUN_FINISHED && !run_result(run)->faulted;
    run_destroy(run);
    memcpy(job->out, out->bytes, job->out_size);
    return clean ? GS_OK : gs_fail(err, GS_BAD_INPUT, "a test kernel did not run to its end");
}

static GsStatus run_module(Device *device, PtxModule *module, const Job *job, GsError *err) {
    Kernel *kernel = NULL;
    GS_TRY(ptx_module_load(module, device, err));
    GS_TRY(ptx_kernel(module, "test", 0, &kernel, err));
    return launch_and_wait(device, kernel, job, err);
}

GsStatus run_simulated(const Job *job, DeviceOptions options, GsError *err) {
    Device *device = NULL;
    options.gpu = description_default().gpu;
    GS_TRY(device_create(&options, memory_create(DEFAULT_DEVICE_BASE, DEFAULT_DEVICE_SPAN), &device, err));
    PtxModule *module = NULL;
    GsStatus status = ptx_module_open(&(PtxSource){"test.ptx", job->ptx, strlen(job->ptx)}, 1, &module, err);
    if (status == GS_OK) {
        status = run_module(device, module, job, err);
        ptx_module_close(module);
    }
    device_destroy(device);
    return status;
}
