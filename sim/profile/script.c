#include "sim/profile/script.h"

#include "sim/profile/profiler.h"

enum { PROLOGUE_INSTRUCTIONS = 2 }; /* they load the stack pointer and a descriptor of global memory */

typedef struct {
    u32 serial;      /* which use of a slot holds its time, from 1; 0 for none */
    u32 definitions; /* in the function */
} Place;

typedef struct {
    Script script;
    const Routine *routine;
    Place *places;           /* of each register */
    u32 *results;            /* the serial of each instruction's result */
    Step **ends;             /* where each stretch's next step goes */
    f32 (*busy)[PIPE_COUNT]; /* likewise, its pipes' cycles */
    u32 serial;
    f32 pipe_latency[PIPE_COUNT], pipe_cycles[PIPE_COUNT];
} Builder;

/* Slots are used in a ring. What has dropped out of it was computed long ago. */
static u8 slot_of(const Builder *builder, u32 serial) {
    return serial && builder->serial - serial < MAX_SLOTS - 2 ? (u8)((serial - 1) % (MAX_SLOTS - 2) + 2) : 0;
}

static u32 serial_of(const Builder *builder, Operand operand) {
    return operand.kind == OPERAND_REG ? builder->places[operand.value].serial : 0;
}

/* Keeps the latest few. */
static void add_source(u32 serials[STEP_SOURCES], u32 serial) {
    for (u32 i = 0; i < STEP_SOURCES && serial != serials[i]; i++) {
        u32 later = MAX(serial, serials[i]);
        serial = MIN(serial, serials[i]);
        serials[i] = later;
    }
}

static void name_results(Builder *builder, const Insn *insn, u32 serial) {
    for (u32 i = 0; i < insn->dst_count; i++)
        if (insn->dst[i].kind == OPERAND_REG)
            builder->places[insn->dst[i].value].serial = serial;
}

/* A register that is written again keeps its slot, where an earlier step of a loop looks for it. */
static u8 place_results(Builder *builder, const Insn *insn) {
    if (!insn->dst_count)
        return DISCARD_SLOT;
    u32 serial = serial_of(builder, insn->dst[0]);
    serial = slot_of(builder, serial) ? serial : ++builder->serial;
    name_results(builder, insn, serial);
    builder->results[insn - builder->routine->function->insns] = serial;
    return slot_of(builder, serial);
}

static bool is_written_once(const Builder *builder, Operand operand) {
    return operand.kind != OPERAND_REG || builder->places[operand.value].definitions <= 1;
}

static StepKind kind_of(const Insn *insn, const MachineInsn *machine) {
    switch (insn->opcode) {
    case OP_NOP: return insn->copies.commits || insn->copies.waits ? STEP_COPY_GROUP : STEP_COMPUTE;
    case OP_ALU:
    case OP_LANE: return machine->code.branches ? STEP_SLOW_PATH : STEP_COMPUTE;
    case OP_WARP:
        if (insn->unit == UNIT_TEXTURE || insn->unit == UNIT_CONTROL)
            return insn->unit == UNIT_TEXTURE ? STEP_TEXTURE : STEP_SYNC;
        return insn->unit == UNIT_MEMORY && machine->code.count ? STEP_SHUFFLE : STEP_COMPUTE;
    case OP_LOAD: return machine->code.count && insn->access.space != SPACE_PARAM ? STEP_LOAD : STEP_COMPUTE;
    case OP_STORE: return machine->code.count ? STEP_STORE : STEP_COMPUTE;
    case OP_ATOMIC: return STEP_ATOMIC;
    case OP_FENCE: return STEP_FENCE;
    case OP_BARRIER:
    case OP_CLOCK: return STEP_SYNC;
    default: return machine->predicated ? STEP_COMPUTE : machine->unrolled ? STEP_UNROLLED_BRANCH : STEP_BRANCH;
    }
}

/* What makes no machine code and only passes a value on needs no step: its users can look where that value is. */
static bool passes_on(Builder *builder, const Insn *insn, const MachineInsn *machine, const u32 sources[STEP_SOURCES]) {
    if (machine->code.count || sources[1] || kind_of(insn, machine) != STEP_COMPUTE)
        return false;
    for (u32 i = 0; i < insn->dst_count; i++)
        if (!is_written_once(builder, insn->dst[i]))
            return false;
    name_results(builder, insn, sources[0]);
    return true;
}

/* `share` is how often the machine code holds the instruction, for each time that it is executed. */
static void add_insn(Builder *builder, u32 index, f32 share, u32 issuing_tally) {
    const Insn *insn = &builder->routine->function->insns[index];
    const MachineInsn *machine = &builder->routine->machine[index];
    u32 tally = builder->routine->tallies[index].executed, sources[STEP_SOURCES] = {0};
    Stretch *stretch = &builder->script.stretches[tally];
    stretch->first = stretch->first ? stretch->first : insn;
    stretch->last = insn;
    if (insn->opcode == OP_LOAD && !machine->requests && machine->merged_into != NO_INDEX) {
        add_source(sources, builder->results[machine->merged_into]);
    } else {
        add_source(sources, serial_of(builder, insn->guard));
        for (u32 i = 0; i < insn->src_count; i++)
            add_source(sources, serial_of(builder, insn->src[i]));
    }
    if (passes_on(builder, insn, machine, sources))
        return;

    Expansion code = machine->code;
    f32 issue = (f32)code.count * share;
    Step step = {.kind = (u8)kind_of(insn, machine), .insn = insn, .machine = machine};
    step.issue = issuing_tally == tally ? issue : 0;
    step.latency = (f32)code.pipe_depth * builder->pipe_latency[code.pipe] +
                   (f32)code.other_depth * builder->pipe_latency[PIPE_FAST];
    step.latency = code.count ? step.latency : 0;
    for (u32 i = 0; i < STEP_SOURCES; i++)
        step.sources[i] = slot_of(builder, sources[i]);
    step.result = place_results(builder, insn);
    *builder->ends[tally]++ = step;

    Stretch *issuing = &builder->script.stretches[issuing_tally];
    issuing->issue += issue;
    issuing->skipped += issuing_tally == tally ? 0 : issue;
    issuing->code_size += (f32)code.count;
    builder->busy[issuing_tally][code.pipe] += (f32)code.on_pipe * share * builder->pipe_cycles[code.pipe];
}

/* In an unrolled loop, what only moves it on is there once for all copies of the body. */
static bool moves_loop_on(const Builder *builder, const Insn *insn) {
    bool adds = insn->opcode == OP_ALU && (insn->alu == ALU_add_b32 || insn->alu == ALU_add_b64);
    return insn->opcode == OP_BRANCH ||
           (adds && insn->src[1].kind == OPERAND_IMMEDIATE && !is_written_once(builder, insn->src[0]));
}

static void add_routine(Builder *builder, const Routine *routine) {
    const Function *function = routine->function;
    Arena scratch = {0};
    builder->routine = routine;
    builder->places = ARENA_ARRAY(&scratch, Place, function->reg_count);
    builder->results = ARENA_ARRAY(&scratch, u32, function->insn_count);
    bool *unrolled = ARENA_ARRAY(&scratch, bool, function->insn_count);
    for (u32 i = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        for (u32 k = 0; k < insn->dst_count; k++)
            if (insn->dst[k].kind == OPERAND_REG)
                builder->places[insn->dst[k].value].definitions++;
        for (u32 k = routine->machine[i].unrolled ? insn->target : NO_INDEX; k <= i; k++)
            unrolled[k] = true;
    }
    /* A predicated instruction is issued even when no lane executes it, so it counts where its `if` starts. */
    for (u32 i = 0, issuing = NO_INDEX; i < function->insn_count; i++) {
        InsnTallies tallies = routine->tallies[i];
        if (tallies.reached == NO_INDEX)
            continue;
        if (issuing == NO_INDEX || !routine->machine[i].predicated || !routine->machine[i - 1].predicated)
            issuing = tallies.reached;
        if (tallies.site != NO_INDEX && insn_is_access(&function->insns[i]))
            builder->script.sites[tallies.site] = &routine->machine[i];
        add_insn(builder, i, unrolled[i] && moves_loop_on(builder, &function->insns[i]) ? 1.0F / UNROLL_FACTOR : 1,
                 issuing);
    }
    arena_free(&scratch);
}

static void make_room(Builder *builder, const Kernel *kernel) {
    Script *script = &builder->script;
    u32 *sizes = ARENA_ARRAY(&script->arena, u32, script->stretch_count);
    for (const Routine *routine = kernel->routines; routine < kernel->routines + kernel->program->function_count;
         routine++)
        for (u32 i = 0; i < routine->function->insn_count; i++)
            if (routine->tallies[i].reached != NO_INDEX)
                sizes[routine->tallies[i].executed]++;
    builder->ends = ARENA_ARRAY(&script->arena, Step *, script->stretch_count);
    builder->busy = arena_alloc(&script->arena, script->stretch_count, sizeof *builder->busy);
    for (u32 tally = 0; tally < script->stretch_count; tally++)
        script->stretches[tally].steps = builder->ends[tally] = ARENA_ARRAY(&script->arena, Step, sizes[tally] + 1);
}

static void finish_stretch(Builder *builder, u32 tally) {
    Stretch *stretch = &builder->script.stretches[tally];
    builder->ends[tally]->kind = STEP_END;
    for (Pipe pipe = builder->pipe_cycles[PIPE_FAST] > 1 ? PIPE_FAST : PIPE_INT; pipe < PIPE_COUNT; pipe++) {
        if (builder->busy[tally][pipe] > MAX(stretch->issue, stretch->pipe_cycles)) {
            stretch->pipe = pipe;
            stretch->pipe_cycles = builder->busy[tally][pipe];
        }
    }
}

/* Volta, Turing and the A100 take two cycles for a warp's single precision, and issue other work in between. */
u64 single_precision_lanes(const Gpu *gpu) {
    bool is_half = gpu->compute_major == 7 || (gpu->compute_major == 8 && gpu->compute_minor == 0);
    return gpu->schedulers_per_sm * (is_half ? WARP_SIZE / 2 : WARP_SIZE);
}

static void describe_pipes(Builder *builder, const Gpu *gpu) {
    const struct {
        u64 latency, lanes;
    } pipes[PIPE_COUNT] = {
        [PIPE_FAST] = {gpu->alu_latency, single_precision_lanes(gpu)},
        [PIPE_INT] = {gpu->alu_latency, gpu->int_lanes},
        [PIPE_F64] = {gpu->f64_latency, gpu->f64_lanes},
        [PIPE_SPECIAL] = {gpu->special_latency, gpu->special_lanes},
        [PIPE_TENSOR] = {gpu->tensor_latency, gpu->tensor_lanes},
    };
    for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        builder->pipe_latency[pipe] = (f32)pipes[pipe].latency;
        builder->pipe_cycles[pipe] = (f32)(gpu->schedulers_per_sm * WARP_SIZE) / (f32)pipes[pipe].lanes;
    }
}

Script script_build(const Kernel *kernel, const Gpu *gpu) {
    Builder builder = {.script.stretch_count = kernel->tally_count};
    Script *script = &builder.script;
    script->stretches = ARENA_ARRAY(&script->arena, Stretch, kernel->tally_count);
    script->sites = ARENA_ARRAY(&script->arena, const MachineInsn *, kernel->site_count);
    describe_pipes(&builder, gpu);
    make_room(&builder, kernel);
    for (u32 i = 0; i < kernel->program->function_count; i++)
        add_routine(&builder, &kernel->routines[i]);
    Stretch *entry = &script->stretches[kernel->routines->tallies->reached];
    entry->issue += PROLOGUE_INSTRUCTIONS;
    entry->skipped += PROLOGUE_INSTRUCTIONS;
    for (u32 tally = 0; tally < kernel->tally_count; tally++)
        finish_stretch(&builder, tally);
    script->slot_count = MIN(builder.serial + 2, MAX_SLOTS);
    return *script;
}
