/* Works out which shared or local arrays each pointer may have come from. Where it can't be sure, it names none. */
#include "sim/check/plan.h"

#include "sim/services/print.h"

#include <string.h>

/* A register's sources are a set of Plan.arrays, which is empty for a number. */
#define UNSURE ((u64)1 << MAX_TRACED_ARRAYS)

typedef struct {
    const Program *program;
    Plan *plan;
    u64 **registers; /* for each function */
    u64 **named;     /* for each instruction of each function */
    u64 locals;
    bool settling; /* pointers are known, and one that may also hold something else becomes unsure */
    bool changed;
} Tracer;

static Array shared_array(Tracer *tracer, u32 start) {
    const Program *program = tracer->program;
    Array array = {SPACE_SHARED, start, 0, NULL};
    for (u32 i = 0; i < program->shared_variable_count; i++) {
        const Variable *variable = &program->shared_variables[i];
        if (variable->offset == start && !array.name) {
            array.end = variable->size ? start + variable->size : 0;
            array.name = arena_text(&tracer->plan->arena, variable->name, strlen(variable->name));
        }
    }
    return array;
}

/* A local array reaches to the next. */
static Array local_array(const Function *function, u32 start) {
    Array array = {SPACE_LOCAL, start, function->local_bytes, NULL};
    for (const Insn *insn = function->insns; insn < function->insns + function->insn_count; insn++)
        if (insn->names.space == SPACE_LOCAL && insn->names.offset > start)
            array.end = MIN(array.end, insn->names.offset);
    return array;
}

/* `own` has the local arrays of this function. */
static u64 array_named(Tracer *tracer, const Function *function, VariableStart name, u64 *own) {
    Plan *plan = tracer->plan;
    for (u32 i = 0; i < plan->arrays.count; i++)
        if (plan->arrays.items[i].space == name.space && plan->arrays.items[i].start == name.offset &&
            (name.space == SPACE_SHARED || *own >> i & 1))
            return (u64)1 << i;
    if (plan->arrays.count == MAX_TRACED_ARRAYS)
        return UNSURE;
    u64 bit = (u64)1 << plan->arrays.count;
    Array array = name.space == SPACE_SHARED ? shared_array(tracer, name.offset) : local_array(function, name.offset);
    VEC_PUSH(&plan->arrays, array);
    *own |= name.space == SPACE_LOCAL ? bit : 0;
    return bit;
}

static u64 sources_of(const u64 *registers, const Operand *operand) {
    return is_register_operand(operand) ? registers[operand->value] : 0;
}

static void define(Tracer *tracer, u64 *registers, const Operand *operand, u64 sources) {
    if (!is_register_operand(operand))
        return;
    u64 *known = &registers[operand->value];
    if (tracer->settling && *known && !sources)
        sources = UNSURE;
    tracer->changed |= (sources & ~*known) != 0;
    *known |= sources;
}

static u64 sum_of(u64 a, u64 b) {
    return a && b ? UNSURE : a | b;
}

static u64 result_of(const Tracer *tracer, const u64 *registers, const Insn *insn) {
    if (insn->opcode != OP_ALU)
        return 0;
    u64 a = sources_of(registers, &insn->src[0]), b = insn->src_count > 1 ? sources_of(registers, &insn->src[1]) : 0;
    switch (insn->alu) {
    case ALU_mov_b32:
    case ALU_mov_b64:
    case ALU_low_b32:
    case ALU_cvt_u64_u32:
    case ALU_cvt_s64_s32: return a;
    case ALU_add_b32:
    case ALU_add_b64: return sum_of(a, b);
    case ALU_sub_b32:
    case ALU_sub_b64: return b ? UNSURE : a;
    case ALU_mad_lo_b32: return a || b ? UNSURE : sources_of(registers, &insn->src[2]);
    case ALU_selp_b32:
    case ALU_selp_b64: return a | b | (tracer->settling && !a != !b ? UNSURE : 0);
    default: return a || b ? UNSURE : 0;
    }
}

/* A local array's bounds count from its own frame, so they are lost in a call. */
static void pass_arguments(Tracer *tracer, const u64 *registers, const Insn *call) {
    const Function *callee = &tracer->program->functions[call->callee];
    for (u32 i = 0; i < callee->param_count; i++) {
        u64 sources = sources_of(registers, &call->src[i]);
        define(tracer, tracer->registers[call->callee], &callee->params[i],
               sources & tracer->locals ? UNSURE : sources);
    }
}

static void trace_function(Tracer *tracer, u32 index) {
    const Function *function = &tracer->program->functions[index];
    u64 *registers = tracer->registers[index];
    for (u32 i = 0; i < function->param_count && function->address; i++)
        define(tracer, registers, &function->params[i], 0);
    for (u32 i = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        bool takes_address = insn->opcode == OP_ALU && insn->unit != UNIT_MEMORY && tracer->named[index][i];
        u64 sources = takes_address ? tracer->named[index][i] : result_of(tracer, registers, insn);
        for (u32 dst = 0; dst < insn->dst_count; dst++)
            define(tracer, registers, &insn->dst[dst], sources);
        if (insn->opcode == OP_CALL && insn->callee != NO_INDEX)
            pass_arguments(tracer, registers, insn);
    }
}

static void trace_program(Tracer *tracer) {
    do {
        tracer->changed = false;
        for (u32 i = 0; i < tracer->program->function_count; i++)
            trace_function(tracer, i);
    } while (tracer->changed);
}

static void name_arrays(Tracer *tracer, const Function *function, u64 *named) {
    u64 own = 0;
    for (u32 i = 0; i < function->insn_count; i++)
        if (function->insns[i].names.space != SPACE_GENERIC)
            named[i] = array_named(tracer, function, function->insns[i].names, &own);
    tracer->locals |= own;
}

static void bound_accesses(const Tracer *tracer, u32 index, OpPlan *insns) {
    const Function *function = &tracer->program->functions[index];
    for (u32 i = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        if (insn->opcode == OP_WARP && insn->warp.fn == service_printf)
            tracer->plan->printed_arrays |= sources_of(tracer->registers[index], &insn->src[1]);
        if (insn->opcode != OP_LOAD && insn->opcode != OP_STORE && insn->opcode != OP_ATOMIC)
            continue;
        u64 sources = insn->src[0].kind == OPERAND_IMMEDIATE ? tracer->named[index][i]
                                                             : sources_of(tracer->registers[index], &insn->src[0]);
        insns[i].arrays = sources & UNSURE ? 0 : sources;
    }
}

void find_arrays(const Program *program, Plan *plan, OpPlan **insns) {
    Arena arena = {0};
    Tracer tracer = {.program = program,
                     .plan = plan,
                     .registers = ARENA_ARRAY(&arena, u64 *, program->function_count),
                     .named = ARENA_ARRAY(&arena, u64 *, program->function_count)};
    for (u32 i = 0; i < program->function_count; i++) {
        tracer.registers[i] = ARENA_ARRAY(&arena, u64, program->functions[i].reg_count);
        tracer.named[i] = ARENA_ARRAY(&arena, u64, program->functions[i].insn_count);
        name_arrays(&tracer, &program->functions[i], tracer.named[i]);
    }
    trace_program(&tracer);
    tracer.settling = true;
    trace_program(&tracer);
    for (u32 i = 0; i < program->function_count; i++)
        bound_accesses(&tracer, i, insns[i]);
    arena_free(&arena);
}
