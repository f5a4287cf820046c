/* The libcuda.so.1 that simulated programs find. Whatever goes around our libcudart ends up here: a static runtime,
 * cuBLAS and its kin, the driver API. The call fails, and the report says who made it and what to do. */
#include "frontend/driver/refusal.h"

#include "frontend/path.h"
#include "frontend/session/journal.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { CUDA_ERROR_NOT_SUPPORTED = 801 };

static void explain(const char *caller, bool asks_as_runtime, GsError *err) {
    const char *library = nvidia_library_name(caller);
    if (library)
        gs_fail(err, GS_UNSUPPORTED, "%s called %s. " CLOSED_LIBRARY_ADVICE, program_invocation_short_name, library);
    else if (strncmp(caller, "libcudart.so", strlen("libcudart.so")) == 0)
        gs_fail(err, GS_UNSUPPORTED,
                "%s loaded NVIDIA's %s in place of gpusim's.\nLink it with CUDA 12 or 13 and without an RPATH to the "
                "toolkit (-Xlinker --enable-new-dtags), and leave gpusim's\nfolder first in LD_LIBRARY_PATH.",
                program_invocation_short_name, caller);
    else if (asks_as_runtime)
        gs_fail(err, GS_UNSUPPORTED, "%s " STATIC_RUNTIME_ADVICE, caller);
    else
        gs_fail(err, GS_UNSUPPORTED,
                "%s uses CUDA's driver API, and gpusim provides only the runtime API.\nRecord it on a GPU with "
                "'gpusim record', and run the trace.",
                caller);
}

static int refuse(const void *return_address, bool asks_as_runtime) {
    Dl_info caller;
    bool known = dladdr(return_address, &caller) && caller.dli_fname;
    GsError err;
    explain(known ? path_name(caller.dli_fname) : program_invocation_short_name, asks_as_runtime, &err);
    const char *journal = getenv(JOURNAL_VARIABLE);
    if (!journal || !journal_append_once(journal, &(Record){RECORD_ERROR, .error = err}))
        fprintf(stderr, "gpusim: error: %s\n", err.message);
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* Every client starts with one of these. They read no arguments, so none are declared. */
#define ENTRY_POINT(name, asks_as_runtime)                           \
    __attribute__((visibility("default"))) int name(void) {          \
        return refuse(__builtin_return_address(0), asks_as_runtime); \
    }

ENTRY_POINT(cuInit, false)
ENTRY_POINT(cuDriverGetVersion, false)
ENTRY_POINT(cuGetProcAddress, true)
ENTRY_POINT(cuGetProcAddress_v2, true)
ENTRY_POINT(cuGetExportTable, true)
