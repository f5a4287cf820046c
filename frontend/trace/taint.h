/* Which allocations a correct launch may fill differently from run to run, or from the GPU, and why.
 *
 * Causes spread from instructions through registers, memory and the branches that they steer. Each allocation counts
 * as one value, and so do all of shared memory and all of local memory. */
#pragma once

#include "sim/device.h"
#include "sim/flow.h"

enum {
    CAUSE_FLOAT_ATOMICS = 1,
    CAUSE_ORDER = 2, /* of other atomics, of locks, or of accesses that race on purpose */
    CAUSE_APPROXIMATE = 4,
    CAUSE_UNREPEATABLE = 8,
};

typedef struct Taint Taint;

/* Without a `result`, it holds for any launch, and all of global memory is one value. */
Taint *taint_analyse(const Program *program, const LaunchResult *result);
void taint_destroy(Taint *taint);

/* The causes that reach the allocation at an address; 0 if it must come out the same every time. */
u32 taint_causes(const Taint *taint, u64 allocation_address);

/* Adds the PTX lines of the branches that some cause steers or leads to. */
void taint_varying_branches(const Taint *taint, Indices *ptx_lines);

static inline bool insn_writes_memory(const Insn *insn) {
    return insn->opcode == OP_STORE || insn->opcode == OP_ATOMIC;
}
