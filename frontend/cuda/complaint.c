#include "frontend/cuda/complaint.h"

#include "frontend/cuda/allocation.h"

#include <stdarg.h>
#include <stdio.h>

#define FORMAT_INTO(buffer, format)                          \
    do {                                                     \
        va_list arguments;                                   \
        va_start(arguments, format);                         \
        vsnprintf(buffer, sizeof buffer, format, arguments); \
        va_end(arguments);                                   \
    } while (0)

CudaError complain_of_error(CudaError code, const GsError *err) {
    session_add_error(driver.session, err);
    return code;
}

CudaError complain_of_unsupported(const char *format, ...) {
    char what[512];
    FORMAT_INTO(what, format);
    GsError err;
    gs_fail(&err, GS_UNSUPPORTED, "gpusim does not support %s", what);
    Backtrace trace;
    backtrace_capture(&trace);
    u32 line;
    char *file = backtrace_user_line(&trace, &line);
    if (file)
        gs_locate(&err, file, line, 0, NULL);
    free(file);
    return complain_of_error(cudaErrorNotSupported, &err);
}

CudaError complain_of_misuse(CudaError code, FindingKind kind, u64 address, const char *format, ...) {
    char what[512];
    FORMAT_INTO(what, format);
    Findings findings = {0};
    Finding *finding = findings_add(&findings, kind, "%s %s", current_call ? current_call : "queued work", what);
    finding->address = address;
    Backtrace trace;
    backtrace_capture(&trace);
    finding_add_host_line(finding, &trace, "the call that fails");
    finding_add_history(finding);
    session_add_findings(driver.session, NULL, &findings);
    return code;
}

void finding_add_host_line(Finding *finding, const Backtrace *trace, const char *role) {
    u32 line;
    char *file = trace->count ? backtrace_user_line(trace, &line) : NULL;
    if (file)
        finding_add_place(finding, file, line)->role = must_strdup(role);
    free(file);
}

void finding_add_history(Finding *finding) {
    const Allocation *allocation = finding->address ? allocation_near(finding->address) : NULL;
    const Origin *origin = allocation ? allocation->origin : NULL;
    if (origin) {
        finding_add_host_line(finding, &origin->made, "allocates the memory");
        finding_add_host_line(finding, &origin->freed, "frees it");
    }
}
