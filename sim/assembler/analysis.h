/* The passes behind predict_machine_code, in the order that they run. */
#pragma once

#include "sim/assembler/assembler.h"
#include "sim/flow.h"

enum { USE_ADDRESS = 1, USE_SUM = 2, USE_LOGIC = 4, USE_OTHER = 8 };

typedef struct {
    u32 definitions, def; /* how many instructions write it, and the last of them */
    u32 uses;             /* by instructions that are not dead */
    u8 use_kinds;
} RegisterUse;

/* A value as the assembler knows it: a constant, plus a part that it can only compare with others. */
typedef struct {
    u64 unknown; /* a hash that is linear in the unknown terms; 0 for none */
    s64 constant;
    u8 zeros;    /* low bits of the unknown part that are surely 0 */
    bool varies; /* between lanes */
} Sum;

typedef struct {
    const Function *function;
    MachineInsn *machine;
    Arena scratch;
    RegisterUse *registers;
    bool *dead;         /* for each instruction */
    bool *starts_block; /* of the machine code */
    u32 *condition;     /* equal for the instructions of such a block that the same lanes execute */
    Sum *addresses;     /* of each access; for a branch, its guard */
} Analysis;

static inline bool is_used(const Analysis *analysis, Operand result) {
    return result.kind == OPERAND_REG && analysis->registers[result.value].uses;
}

/* Fills in `registers` and `dead`. */
void find_uses(Analysis *analysis);

/* Fills in MachineInsn.code. */
void select_instructions(Analysis *analysis);

/* Predicates short branches and unrolls loops. Fills in `starts_block` and `condition`. */
void shape_control(Analysis *analysis);

void find_addresses(Analysis *analysis);

/* Decides the requests of each access. */
void shape_accesses(Analysis *analysis);
