/* Runs the passes of body.h over each function of a program. */
#include "sim/compile/body.h"
#include "sim/observer.h"

static bool callees_read_strongly(const Program *program) {
    for (const Function *function = program->functions + 1; function < program->functions + program->function_count;
         function++)
        for (const Insn *insn = function->insns; insn < function->insns + function->insn_count; insn++)
            if (insn->opcode == OP_ATOMIC || insn->opcode == OP_FENCE ||
                (insn->opcode == OP_LOAD && insn->access.order != ORDER_WEAK))
                return true;
    return false;
}

static void simplify(Body *body) {
    if (!body->kernel->plain) {
        propagate_copies(body);
        fold_negations(body);
    }
    remove_dead_code(body);
}

static GsStatus compile_body(Body *body, bool calls_may_poll, GsError *err) {
    const Kernel *kernel = body->kernel;
    remove_dead_code(body);
    GS_TRY(find_liveness(body, err));
    mark_polling_loops(body, calls_may_poll);
    GS_TRY(find_liveness(body, err));
    define_all_registers(body);
    if (body->routine == kernel->routines && !kernel->observer)
        line_up_before_storing_loops(body);
    simplify(body);
    bool optimises = !kernel->plain && body->routine == kernel->routines;
    if (optimises) {
        hoist_invariants(body, true);
        remove_dead_code(body);
    }

    /* Lanes that go their own ways take copies of the kernel's uniform registers only. */
    GS_TRY(find_liveness(body, err));
    find_varying(body, !optimises);
    if (optimises) {
        split_addresses(body);
        simplify(body);
        hoist_invariants(body, false);
    }
    legalize(body);
    if (!kernel->plain && !kernel->observer)
        batch_loads(body);
    find_visible_nans(body);
    assign_descriptors(body);
    if (kernel->observer && kernel->observer->wants_step)
        add_steps(body, kernel->observer);

    GS_TRY(find_liveness(body, err));
    find_masked(body);
    find_live_uniforms(body);
    return assign_slots(body, err);
}

GsStatus kernel_compile(const Device *device, const Program *program, Kernel **out, GsError *err) {
    Kernel *kernel = NEW(Kernel);
    kernel->program = program;
    kernel->observer = device->observer;
    kernel->level = level_handlers(device->options.vector_level);
    kernel->plain = device->options.plain;
    kernel->routines = ARENA_ARRAY(&kernel->arena, Routine, program->function_count);
    VEC_PUSH(&kernel->branches, program->functions[0].insns);
    Body *bodies = NEW_ARRAY(Body, program->function_count);
    bool calls_may_poll = callees_read_strongly(program);
    GsStatus status = GS_OK;
    for (u32 i = 0; i < program->function_count && status == GS_OK; i++) {
        kernel->routines[i].function = &program->functions[i];
        kernel->routines[i].machine = predict_machine_code(&program->functions[i], &kernel->arena);
        body_build(&bodies[i], kernel, &kernel->routines[i]);
        status = compile_body(&bodies[i], calls_may_poll, err);
    }
    if (status == GS_OK) {
        emit_kernel(kernel, bodies);
        *out = kernel;
    } else {
        kernel_destroy(kernel);
    }
    for (u32 i = 0; i < program->function_count; i++)
        body_free(&bodies[i]);
    free(bodies);
    return status;
}

const Program *kernel_program(const Kernel *kernel) {
    return kernel->program;
}

void kernel_destroy(Kernel *kernel) {
    if (!kernel)
        return;
    for (u32 i = 0; i < kernel->program->function_count; i++) {
        VEC_FREE(&kernel->routines[i].lasting);
        VEC_FREE(&kernel->routines[i].passing);
    }
    VEC_FREE(&kernel->branches);
    arena_free(&kernel->arena);
    free(kernel);
}
