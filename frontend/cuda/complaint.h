/* Telling the user what went wrong, beside the error code that the program gets and may ignore. */
#pragma once

#include "frontend/binary/backtrace.h"
#include "frontend/cuda/driver.h"

/* Reports an error of gpusim's, which then exits 2. Returns `code`. */
CudaError complain_of_error(CudaError code, const GsError *err);

/* The same for something that gpusim lacks, with the host line that asks for it. */
CudaError complain_of_unsupported(const char *format, ...) PRINTF_LIKE(1);

/* A finding at the host line of the current call, whose name starts the message. `address` is the device address that
 * it is about, or 0. Returns `code`. */
CudaError complain_of_misuse(CudaError code, FindingKind kind, u64 address, const char *format, ...) PRINTF_LIKE(4);

/* Does nothing if the program has no debugging information. */
void finding_add_host_line(Finding *finding, const Backtrace *trace, const char *role);

/* Adds the host lines that allocated and freed the memory that a finding is about. */
void finding_add_history(Finding *finding);
