/* A kernel's predicted machine code as the timing model reads it: a list of steps for each stretch of the engine. */
#pragma once

#include "sim/engine/code.h"

typedef enum {
    STEP_COMPUTE,
    STEP_SHUFFLE,
    STEP_LOAD,
    STEP_STORE,
    STEP_ATOMIC,
    STEP_TEXTURE,
    STEP_BRANCH,
    STEP_UNROLLED_BRANCH, /* a branch only once in UNROLL_FACTOR times */
    STEP_SLOW_PATH,       /* arithmetic with a branch in it */
    STEP_SYNC,            /* nothing moves across it */
    STEP_FENCE,
    STEP_COPY_GROUP,
    STEP_END, /* of the stretch */
} StepKind;

/* A warp keeps, in numbered slots, the times at which recent results are ready. Slot 0 is always ready. */
enum { DISCARD_SLOT = 1, MAX_SLOTS = 256, STEP_SOURCES = 3 };

typedef struct {
    u8 kind;
    u8 sources[STEP_SOURCES], result;
    f32 issue, latency; /* cycles of its scheduler, and until its result */
    const Insn *insn;
    const MachineInsn *machine;
} Step;

typedef struct {
    const Step *steps;
    const Insn *first, *last;
    f32 issue;       /* of all its steps */
    f32 skipped;     /* the part of that which no step of its own takes */
    f32 code_size;   /* in machine instructions */
    f32 pipe_cycles; /* of the pipe that holds it up, or 0 */
    Pipe pipe;
} Stretch;

typedef struct {
    Arena arena;
    Stretch *stretches; /* by tally */
    u32 stretch_count, slot_count;
    const MachineInsn **sites; /* of each access */
} Script;

Script script_build(const Kernel *kernel, const Gpu *gpu);
