#include "frontend/cuda/saving.h"

#include "frontend/cuda/driver.h"

static TraceWriter *writer;
static bool failed; /* and so gave up */

static bool succeeded(GsStatus status, const GsError *err) {
    if (status != GS_OK) {
        session_add_error(driver.session, err);
        failed = true;
    }
    return status == GS_OK;
}

PendingLaunch *saving_begin(PtxModule *module, const Launch *launch, u64 stream) {
    const SessionOptions *options = session_options(driver.session);
    if (!options->save_folder[0] || failed ||
        !kernel_pattern_matches(options->kernel_pattern, kernel_program(launch->kernel)->symbol))
        return NULL;
    GsError err;
    if (!writer && !succeeded(trace_writer_open(options->save_folder, driver.gpu->name, false, &writer, &err), &err))
        return NULL;
    TracedLaunch traced = traced_launch(module, launch, stream);
    PendingLaunch *pending;
    GsStatus status = trace_before_launch(writer, &traced, simulated_memory(driver.device), &pending, &err);
    return succeeded(status, &err) ? pending : NULL;
}

void saving_end(PendingLaunch *pending, const char *failure) {
    GsError err;
    if (pending)
        succeeded(trace_after_launch(writer, pending, failure, &err), &err);
}

void saving_forget(const PtxModule *module) {
    if (writer)
        trace_writer_forget(writer, module);
}
