/* The most that gpusim accepts of a PTX module. docs/ptx.md lists these. */
#pragma once

enum {
    MAX_SOURCE_BYTES = 1 << 30,
    MAX_NESTING = 128, /* of blocks, and of expressions */
    MAX_ARRAY_DIMENSIONS = 8,
    MAX_OPERAND_ITEMS = 4096, /* of a vector or an argument list */
    MAX_REGISTERS = 1 << 23,  /* of a function */
    MAX_PROGRAM_INSNS = 1 << 22,
    MAX_PROGRAM_OPERANDS = 1 << 24,
    MAX_BRANCH_TARGETS = 1 << 16, /* of one list */
    MAX_PARAM_BYTES = 32764,      /* of a kernel, or of one parameter of a function */
    MAX_VARIADIC_BYTES = 256,     /* of the variable arguments of a call */
    MAX_LOCAL_BYTES = 512 << 10,  /* of a function */
    MAX_SHARED_BYTES = 1 << 24,
    MAX_ALIGNMENT = 1 << 20,
};

#define MAX_VARIABLE_BYTES ((u64)1 << 40)
