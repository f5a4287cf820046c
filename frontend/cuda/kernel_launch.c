#include "frontend/cuda/kernel_launch.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/complaint.h"

#include <string.h>

static Launch engine_launch(const KernelLaunch *launch, Kernel *kernel) {
    return (Launch){.kernel = kernel,
                    .grid = launch->grid,
                    .block = launch->block,
                    .dynamic_shared_bytes = launch->dynamic_shared_bytes,
                    .dynamic_shared_limit = launch->dynamic_shared_limit,
                    .params = launch->params,
                    .cooperative = launch->cooperative};
}

static CudaError validate(const KernelLaunch *launch, Kernel *kernel) {
    static const CudaError errors[] = {
        [LAUNCH_BAD_SHAPE] = cudaErrorInvalidConfiguration,
        [LAUNCH_TOO_MUCH_SHARED] = cudaErrorInvalidValue,
        [LAUNCH_OUTSIDE_BOUNDS] = cudaErrorInvalidValue,
        [LAUNCH_TOO_MANY_REGISTERS] = cudaErrorLaunchOutOfResources,
        [LAUNCH_TOO_LARGE_TO_COOPERATE] = cudaErrorCooperativeLaunchTooLarge,
    };
    Findings findings = {0};
    Launch checked = engine_launch(launch, kernel);
    LaunchVerdict verdict = launch_validate(driver.device, &checked, &findings);
    if (verdict == LAUNCH_VALID)
        return cudaSuccess;
    Backtrace trace;
    backtrace_capture(&trace);
    FOR_EACH(finding, &findings)
        finding_add_host_line(finding, &trace, "launches it");
    session_add_findings(driver.session, kernel_program(kernel)->functions[0].name, &findings);
    return errors[verdict];
}

/* Leaves the parameters zeroed. */
static CudaError check(KernelLaunch *launch, Context *context, bool has_arguments, const Program **program) {
    LoadedFunction *loaded;
    CUDA_TRY(function_load(launch->function, context, &loaded));
    *program = kernel_program(loaded->kernel);
    launch->dynamic_shared_limit = loaded->dynamic_shared_limit;
    CUDA_TRY(validate(launch, loaded->kernel));
    if ((*program)->param_count && !has_arguments)
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_INVALID_LAUNCH, 0, "passes no arguments to %s",
                                  (*program)->functions[0].name);
    launch->param_bytes = (*program)->param_bytes;
    launch->params = NEW_ARRAY(u8, launch->param_bytes + 1);
    return cudaSuccess;
}

CudaError launch_prepare(KernelLaunch *launch, Context *context, void *const *arguments) {
    const Program *program;
    CUDA_TRY(check(launch, context, arguments != NULL, &program));
    for (u32 i = 0; arguments && i < program->param_count; i++)
        memcpy(launch->params + program->params[i].offset, arguments[i], program->params[i].size);
    return cudaSuccess;
}

CudaError launch_prepare_packed(KernelLaunch *launch, Context *context, const void *params, size_t size) {
    const Program *program;
    CUDA_TRY(check(launch, context, true, &program));
    memcpy(launch->params, params, MIN(size, launch->param_bytes));
    return cudaSuccess;
}

CudaError launch_start(const KernelLaunch *launch, Context *context, u64 stream, RunningKernel *out) {
    PtxModule *module;
    LoadedFunction *loaded;
    CUDA_TRY(module_load(launch->function->module, context, &module));
    CUDA_TRY(function_load(launch->function, context, &loaded));
    Launch started = engine_launch(launch, loaded->kernel);
    GsError err;
    if (session_start(driver.session, &started, &out->launch, &err) != GS_OK)
        return complain_of_error(cudaErrorLaunchFailure, &err);
    out->program = kernel_program(loaded->kernel);
    out->saved = saving_begin(module, &started, stream);
    return cudaSuccess;
}

static CudaError sticky_error(FindingKind kind) {
    switch (kind) {
    case FINDING_MISALIGNED: return cudaErrorMisalignedAddress;
    case FINDING_ASSERT: return cudaErrorAssert;
    case FINDING_OUT_OF_BOUNDS:
    case FINDING_USE_AFTER_FREE:
    case FINDING_STACK_OVERFLOW: return cudaErrorIllegalAddress;
    case FINDING_INVALID_CALL: return cudaErrorInvalidPc;
    case FINDING_INVALID_OPERAND: return cudaErrorIllegalInstruction;
    case FINDING_DEADLOCK:
    case FINDING_TIMEOUT: return cudaErrorLaunchTimeout;
    default: return cudaErrorLaunchFailure;
    }
}

/* The engine knows of one GPU only, so an access that another would fault on is caught once the kernel has ended. */
static void check_peer_accesses(LaunchResult *result, const Program *program, const Context *context) {
    for (u32 i = 0; i < result->touch_count && !result->faulted; i++) {
        const Allocation *allocation = memory_find(driver.memory, result->touches[i].allocation_address);
        if (!allocation || allocation_is_reachable(allocation, context))
            continue;
        Finding *finding = findings_add(&result->findings, FINDING_OUT_OF_BOUNDS,
                                        "a kernel on GPU %u uses memory of GPU %u, to which it has no access",
                                        context->ordinal, allocation->device);
        finding->hint = must_strdup("Check which GPU is current, or call cudaDeviceEnablePeerAccess.");
        finding->address = allocation->address;
        const SourceLine *line = &program->lines[result->touches[i].insn->line];
        finding_add_place(finding, line->file, line->line);
        result->faulted = true;
    }
}

CudaError launch_finish(RunningKernel *running, Context *context) {
    LaunchResult *result = session_result(running->launch);
    if (driver.device_count > 1)
        check_peer_accesses(result, running->program, context);
    context_add_output(context, result->output, result->output_length);
    FOR_EACH(finding, &result->findings)
        finding_add_history(finding);
    CudaError fault = result->faulted ? sticky_error(VEC_LAST(&result->findings).kind) : cudaSuccess;
    saving_end(running->saved, result->faulted ? VEC_LAST(&result->findings).message : NULL);
    session_finish(running->launch);
    session_release(running->launch);
    *running = (RunningKernel){0};
    return fault;
}

void launch_abandon(RunningKernel *running) {
    saving_end(running->saved, "another launch faulted");
    session_release(running->launch);
    *running = (RunningKernel){0};
}
