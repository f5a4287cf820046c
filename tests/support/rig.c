#include "tests/support/rig.h"

#include "frontend/session/gpus.h"

#include <string.h>

Rig *rig_open(const DeviceOptions *options) {
    Rig *rig = NEW(Rig);
    DeviceOptions chosen = options ? *options : (DeviceOptions){.threads = 1};
    assert_true(gpu_find_built_in("h100", &chosen.gpu));
    Memory *memory = memory_create(DEFAULT_DEVICE_BASE, DEFAULT_DEVICE_SPAN);
    assert_ok(device_create(&chosen, memory, &rig->device, &rig->err), &rig->err);
    return rig;
}

static void end_run(Rig *rig) {
    if (rig->run)
        run_destroy(rig->run);
    rig->run = NULL;
}

static void unload(Rig *rig) {
    end_run(rig);
    ptx_module_close(rig->module);
    rig->module = NULL;
}

void rig_close(Rig *rig) {
    unload(rig);
    device_destroy(rig->device);
    free(rig);
}

u64 rig_buffer(Rig *rig, const void *bytes, size_t size) {
    Allocation *allocation = NULL;
    assert_ok(memory_allocate(rig->device->memory, size, MEMORY_DEVICE, &allocation, &rig->err), &rig->err);
    if (bytes)
        memcpy(allocation->bytes, bytes, size);
    return allocation->address;
}

void *rig_bytes(Rig *rig, u64 address) {
    u8 *bytes = memory_bytes(rig->device->memory, address, 1);
    assert_non_null(bytes);
    return bytes;
}

GsStatus rig_try_load(Rig *rig, const char *ptx) {
    unload(rig);
    GS_TRY(ptx_module_open(&(PtxSource){"test.ptx", ptx, strlen(ptx)}, 1, &rig->module, &rig->err));
    GS_TRY(ptx_module_load(rig->module, rig->device, &rig->err));
    Kernel *kernel = NULL;
    if (ptx_kernel_count(rig->module))
        GS_TRY(ptx_kernel(rig->module, ptx_kernel_symbol(rig->module, 0), 0, &kernel, &rig->err));
    return GS_OK;
}

void rig_load(Rig *rig, const char *ptx) {
    assert_ok(rig_try_load(rig, ptx), &rig->err);
}

static void finish(Run *run) {
    enum { MOST_SLICES = 600 };
    RunState state = RUN_PAUSED;
    for (u32 slices = 0; slices < MOST_SLICES && state != RUN_FINISHED && state != RUN_STUCK;) {
        state = run_advance(run, 0.1);
        slices += state == RUN_PAUSED;
    }
    if (state != RUN_FINISHED)
        run_abort(run, state == RUN_STUCK ? FINDING_DEADLOCK : FINDING_TIMEOUT);
}

LaunchResult *rig_launch(Rig *rig, const char *kernel, Dim3 grid, Dim3 block, const u64 *args) {
    end_run(rig);
    Launch launch = {.grid = grid,
                     .block = block,
                     .dynamic_shared_bytes = rig->dynamic_shared_bytes,
                     .cooperative = rig->cooperative};
    const char *symbol = kernel ? kernel : ptx_kernel_symbol(rig->module, 0);
    assert_ok(ptx_kernel(rig->module, symbol, 0, &launch.kernel, &rig->err), &rig->err);
    const Program *program = kernel_program(launch.kernel);
    u8 *params = NEW_ARRAY(u8, program->param_bytes);
    for (u32 i = 0; i < program->param_count; i++)
        memcpy(params + program->params[i].offset, &args[i], MIN(program->params[i].size, sizeof *args));
    launch.params = params;
    Findings findings = {0};
    assert_int_equal(launch_validate(rig->device, &launch, &findings), LAUNCH_VALID);
    assert_ok(run_start(rig->device, &launch, &rig->run, &rig->err), &rig->err);
    free(params);
    finish(rig->run);
    return run_result(rig->run);
}

char *kernel_around(const char *top, const char *body) {
    return must_format(PTX_HEADER "%s\n.visible .entry test(.param .u64 in, .param .u64 out) { "
                                  ".reg .pred %%p<16>; .reg .b16 %%h<16>; .reg .b32 %%r<64>, %%t, %%own<3>; "
                                  ".reg .f32 %%f<32>; .reg .b64 %%rd<32>, %%in, %%out; .reg .f64 %%fd<16>; "
                                  "ld.param.u64 %%in, [in]; ld.param.u64 %%out, [out]; mov.u32 %%own0, %%ctaid.x; "
                                  "mov.u32 %%own1, %%ntid.x; mov.u32 %%own2, %%tid.x; "
                                  "mad.lo.u32 %%t, %%own0, %%own1, %%own2;\n%s\n}\n",
                       top, body);
}

LaunchResult *rig_run_body(Rig *rig, const char *top, const char *body, u32 threads, u64 in, u64 out) {
    char *ptx = kernel_around(top, body);
    rig_load(rig, ptx);
    free(ptx);
    return rig_launch(rig, NULL, (Dim3){1, 1, 1}, (Dim3){threads, 1, 1}, (u64[]){in, out});
}

void assert_clean_at(const LaunchResult *result, const char *file, int line) {
    if (!result->findings.count)
        return;
    print_error("unexpected finding: %s\n", result->findings.items[0].message);
    _fail(file, line);
}
