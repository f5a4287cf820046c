#include "sim/check/plan.h"

#include <string.h>

static AccessClass class_of(const Plan *plan, const OpDetail *detail, AccessClass roles) {
    const Insn *insn = detail->insn;
    AccessClass class = roles;
    class.width = access_width(&insn->access);
    class.reads = insn->opcode != OP_STORE;
    class.writes = insn->opcode != OP_LOAD;
    class.strong = insn->opcode == OP_ATOMIC || insn->access.order != ORDER_WEAK;
    class.device_wide = class.strong && insn->access.scope >= SCOPE_DEVICE;
    class.observes = class.strong && detail->dst_count > 0;
    class.guarded = class.carries_data && plan->releases;
    return class;
}

/* Once numbers run short, lines share the site of an earlier one. The rest is room for every class. */
static u16 site_for(Plan *plan, Store *numbers, AccessSite site) {
    enum { CLASS_ROOM = 256 };
    bool crowded = plan->sites.count >= (1 << SITE_BITS) - CLASS_ROOM;
    u32 *of_class = store_obtain(numbers, (u64)NO_INDEX << 16 | site.class.bits, sizeof(u32));
    u32 *number = store_obtain(numbers, (u64)site.line << 16 | site.class.bits, sizeof(u32));
    if (!*number && !(crowded && *of_class)) {
        VEC_PUSH(&plan->sites, site);
        *of_class = *number = plan->sites.count;
    }
    return (u16)((*number ? *number : *of_class) - 1);
}

static void note_synchronisation(Plan *plan, const Insn *insn) {
    bool is_access = insn->opcode == OP_LOAD || insn->opcode == OP_STORE || insn->opcode == OP_ATOMIC;
    plan->releases |= insn->opcode == OP_FENCE || (is_access && insn->access.order > ORDER_RELAXED);
    plan->counts |= insn->opcode == OP_BARRIER && (insn->src[1].kind != OPERAND_IMMEDIATE || insn->src[1].value);
    plan->syncs_warps |= orders_lanes(insn);
    plan->has_meetings |= insn->opcode == OP_BARRIER || insn->traits & TRAIT_MEMBER_MASK;
}

static void plan_ops(Plan *plan, const Kernel *kernel, OpPlan **insns) {
    Store numbers = {0};
    const Program *program = kernel->program;
    for (u32 i = 0, routine = 0; i < kernel->op_count; i++) {
        while (routine + 1 < program->function_count && kernel->routines[routine + 1].entry <= &kernel->ops[i])
            routine++;
        const OpDetail *detail = &kernel->details[i];
        if (detail->kind != NODE_LOAD && detail->kind != NODE_STORE && detail->kind != NODE_ATOMIC)
            continue;
        OpPlan *op = &plan->ops[i];
        *op = insns[routine][detail->insn - program->functions[routine].insns];
        op->class = class_of(plan, detail, op->class);
        op->site = site_for(plan, &numbers, (AccessSite){op->class, detail->insn->line});
        plan->guards |= op->class.guarded;
        plan->observes |= op->class.observes && !op->class.peeks;
    }
    store_free(&numbers);
}

static void copy_names(Plan *plan, const Program *program) {
    plan->name = arena_text(&plan->arena, program->functions[0].name, strlen(program->functions[0].name));
    plan->lines = ARENA_ARRAY(&plan->arena, SourceLine, program->line_count);
    for (u32 i = 0; i < program->line_count; i++) {
        const char *file = program->lines[i].file;
        bool repeats = i && file == program->lines[i - 1].file;
        plan->lines[i] = (SourceLine){repeats ? plan->lines[i - 1].file : arena_text(&plan->arena, file, strlen(file)),
                                      program->lines[i].line};
    }
}

Plan *plan_create(const Kernel *kernel) {
    const Program *program = kernel->program;
    Plan *plan = NEW(Plan);
    copy_names(plan, program);
    for (u32 i = 0; i < program->shared_variable_count; i++)
        if (program->shared_variables[i].offset == 0)
            plan->reserved_shared_end = program->shared_variables[i].size;
    Arena scratch = {0};
    OpPlan **insns = ARENA_ARRAY(&scratch, OpPlan *, program->function_count);
    for (u32 i = 0; i < program->function_count; i++) {
        insns[i] = ARENA_ARRAY(&scratch, OpPlan, program->functions[i].insn_count);
        find_volatile_roles(&program->functions[i], insns[i]);
        find_peeking_atomics(&program->functions[i], insns[i]);
        find_record_copies(&program->functions[i], insns[i]);
    }
    find_arrays(program, plan, insns);
    plan->first_op = kernel->ops;
    plan->ops = ARENA_ARRAY(&plan->arena, OpPlan, kernel->op_count);
    for (u32 i = 0; i < kernel->op_count; i++)
        note_synchronisation(plan, kernel->details[i].insn);
    plan_ops(plan, kernel, insns);
    arena_free(&scratch);
    return plan;
}

void plan_destroy(Plan *plan) {
    VEC_FREE(&plan->sites);
    VEC_FREE(&plan->arrays);
    arena_free(&plan->arena);
    free(plan);
}
