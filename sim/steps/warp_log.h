/* Runs a launch, and notes each instruction that one of its warps fetches. */
#pragma once

#include "sim/device.h"

enum { MAX_LOGGED_STEPS = 10000, MAX_LOGGED_OPERANDS = 4 };

typedef struct {
    Dim3 block;
    u32 warp;
    u64 skip, count; /* of its instructions */
} WarpChoice;

typedef struct {
    u32 lanes; /* that have a value */
    RegClass reg_class;
    u64 values[WARP_SIZE];
} LaneValues;

typedef struct {
    const Insn *insn; /* the first that was made from the instruction */
    u32 lanes;
    u32 operand_count;
    LaneValues operands[MAX_LOGGED_OPERANDS]; /* its results, or else what it stores or branches on */
    const Access *access;                     /* NULL unless some lane has an address */
    LaneValues addresses;
    u8 spaces[WARP_SIZE];
} WarpStep;

typedef VEC(WarpStep) WarpSteps;
typedef struct WarpLog WarpLog;

/* The launch must be valid, and have that warp. The caller advances warp_log_run(*out). */
GsStatus warp_log_start(Device *device, const Launch *launch, WarpChoice choice, WarpLog **out, GsError *err);
Run *warp_log_run(const WarpLog *log);

/* The chosen steps so far. *fetched counts all of the warp's. */
const WarpSteps *warp_log_steps(WarpLog *log, u64 *fetched);

void warp_log_destroy(WarpLog *log);
