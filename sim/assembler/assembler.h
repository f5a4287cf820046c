/* What NVIDIA's assembler makes of each instruction, predicted by general rules that docs/accuracy.md lists.
 * It changes only the counters that are compared with hardware, and estimates of time: never a result or a check. */
#pragma once

#include "sim/program.h"

/* How shared memory's banks serve a request. The reads and the writes each go by width: 4 bytes or less, 8, 16. */
typedef enum {
    BANKS_READ_4,
    BANKS_READ_8,
    BANKS_READ_16,
    BANKS_WRITE_4,
    BANKS_WRITE_8,
    BANKS_WRITE_16,
    BANKS_SERIAL, /* even lanes with one address take turns */
    BANKING_COUNT
} Banking;

typedef enum {
    PIPE_FAST, /* keeps up with the scheduler */
    PIPE_INT,
    PIPE_F64,
    PIPE_SPECIAL,
    PIPE_TENSOR,
    PIPE_COUNT
} Pipe;

/* The machine instructions for one Insn. */
typedef struct {
    u8 count; /* 0 if it is dead, or part of another */
    u8 pipe, on_pipe;
    u8 pipe_depth, other_depth; /* its longest chain of dependent instructions, on that pipe and off it */
    bool branches;              /* to a slow path, so nothing moves across it */
} Expansion;

typedef struct {
    Expansion code;
    bool predicated;  /* it lies in a short `if` that has lost its branches, or is one of these */
    bool unrolled;    /* it closes a loop whose body is repeated UNROLL_FACTOR times */
    bool splits_tail; /* and what is left over comes after it, as two iterations and one */

    /* Of an access. */
    u8 requests;     /* for each time that it is executed */
    u8 passes;       /* through the banks, each of which costs what `banking` says */
    u8 banking;      /* a Banking */
    u8 width;        /* of each request, in bytes */
    bool one_lane;   /* an atomic for which the warp first combines its operands */
    bool regrouped;  /* it is global, and in an unrolled loop that lanes may leave at different times */
    u32 merged_into; /* the instruction that makes its request, or NO_INDEX */
    u32 base;        /* equal for accesses whose addresses differ by a constant */
} MachineInsn;

enum { UNROLL_FACTOR = 4 };

/* One for each of the function's instructions. Takes time in proportion to their number. */
MachineInsn *predict_machine_code(const Function *function, Arena *arena);

static inline bool insn_is_access(const Insn *insn) {
    return insn->opcode == OP_LOAD || insn->opcode == OP_STORE || insn->opcode == OP_ATOMIC;
}

/* The width that a banking serves, for an access that is `width` bytes wide as written. */
static inline u32 banked_width(Banking banking, u32 width) {
    return banking == BANKS_SERIAL ? width : 4U << banking % BANKS_WRITE_4;
}
