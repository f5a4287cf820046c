/* Findings that stop a launch. Those that take a warp stop its block, and return NULL for a handler to return. */
#pragma once

#include "sim/engine/state.h"

const Op *warp_fault(Warp *warp, const Op *op, u32 lane, FindingKind kind, const char *format, ...) PRINTF_LIKE(5);

/* The address is in `space`, which is not generic. */
const Op *fault_outside(Warp *warp, const Op *op, u32 lane, Space space, u64 address);
const Op *fault_misaligned(Warp *warp, const Op *op, u32 lane, Space space, u64 address);

/* Adds the finding for run_abort. */
void describe_unfinished(Run *run, FindingKind why);

/* Names a thread's place in the source. */
FindingPlace *finding_add_thread(Finding *finding, const Program *program, const Insn *insn, Dim3 block, Dim3 thread);
