/* From nodes to operations: picks each one's handler and resolves its slots and targets. */
#include "sim/compile/body.h"
#include "sim/engine/handlers.h"

typedef struct {
    Kernel *kernel;
    bool atomics_commute; /* no block can tell in which order the blocks' atomics came */
    const Body *body;
    u32 *block_starts;
} Emitter;

static bool may_be_global(const Node *node) {
    return is_access(node) && (node->insn->access.space == SPACE_GLOBAL || node->insn->access.space == SPACE_GENERIC);
}

/* True when all strong accesses to global memory are reductions of one commuting kind. */
static bool atomics_commute(const Kernel *kernel, const Body *bodies) {
    const Access *seen = NULL;
    for (const Body *body = bodies; body < bodies + kernel->program->function_count; body++) {
        FOR_EACH_NODE(node, body) {
            if (!may_be_global(node) || !is_strong(node))
                continue;
            const Access *access = &node->insn->access;
            if (node->kind != NODE_ATOMIC || node->dst_count || access->atomic < ATOMIC_ADD ||
                access->atomic > ATOMIC_MAX_UNSIGNED || (seen && seen->atomic != access->atomic))
                return false;
            seen = access;
        }
    }
    return true;
}

static Slot *slots_of(const Emitter *emitter, const u32 *values, u32 count) {
    Slot *slots = ARENA_ARRAY(&emitter->kernel->arena, Slot, count);
    for (u32 i = 0; i < count; i++) {
        const Value *value = body_value(emitter->body, values[i]);
        slots[i] = (Slot){value->offset, value->reg_class, !value->varies};
    }
    return slots;
}

static u32 site_of(const Emitter *emitter, const Node *node) {
    const Routine *routine = emitter->body->routine;
    return routine->tallies[node->insn - routine->function->insns].site;
}

static u32 descriptor_offset(const Emitter *emitter, const Node *node) {
    return emitter->body->routine->descriptors_start + node->descriptor * (u32)sizeof(Descriptor);
}

/* A uniform load has a quick way for 8 bytes too. */
static u8 access_variant(const Body *body, const Node *node, bool wide, bool uniform) {
    if (body->kernel->observer)
        return ACCESS_ANY;
    if (is_local_word(body, node))
        return node->kind == NODE_LOAD ? ACCESS_LOAD_LOCAL : ACCESS_STORE_LOCAL;
    if (!(uniform ? is_simple_access(node) : is_word_access(node)))
        return ACCESS_ANY;
    u32 kind = node->kind == NODE_STORE ? ACCESS_STORE_WORD : node->batched ? ACCESS_LOAD_BATCH : ACCESS_LOAD_WORD;
    return kind + (wide ? WORD_WIDE : 0) + (node->insn->access.space == SPACE_SHARED ? WORD_SHARED : 0);
}

static Handler emit_access(const Emitter *emitter, const Node *node, Op *op, OpDetail *detail) {
    op->wide = detail->src[ADDRESS_LANES].reg_class == REG_64;
    op->biased = node->bias != 0;
    op->batched = node->batched;
    for (const Node *member = node; member->batched; member++)
        op->care |= member[1].masked ? CARE_DIVERGED : 0;
    detail->ordered = may_be_global(node) && is_strong(node) && !emitter->atomics_commute;
    op->index = site_of(emitter, node);
    op->offset = (u64)node->insn->access.offset - (u64)node->bias * node->scale;
    op->scale = node->scale;
    op->width = (u8)access_width(&node->insn->access);
    op->descriptor = descriptor_offset(emitter, node);
    const Routine *routine = emitter->body->routine;
    const MachineInsn *machine = &routine->machine[node->insn - routine->function->insns];
    op->banking = machine->banking;
    op->one_lane = machine->one_lane;
    bool uniform = node->kind == NODE_LOAD && detail->dst[0].uniform;
    op->variant = access_variant(emitter->body, node, op->wide, uniform);
    if (node->kind == NODE_STORE)
        op->dst = detail->src[ACCESS_DATA].offset;
    if (emitter->kernel->plain)
        return emitter->kernel->level->access_lane_by_lane;
    if (uniform)
        return emitter->kernel->level->load_uniform;
    return node->fresh ? emitter->kernel->level->describe_and_access : emitter->kernel->level->accesses[op->variant];
}

static Handler emit_regroup(const Emitter *emitter, const Node *node, Op *op) {
    const Routine *routine = emitter->body->routine;
    op->index = site_of(emitter, node);
    op->wide = node->src_count;
    op->offset = (u64)node->insn->access.offset;
    op->descriptor = routine->tallies[node->insn - routine->function->insns].regrouping;
    return emitter->kernel->level->regroup;
}

static void emit_targets(const Emitter *emitter, const BodyBlock *block, Op *op, OpDetail *detail) {
    const Node *node = &VEC_LAST(&block->nodes);
    const Op **targets = op->targets;
    if (node->kind == NODE_SWITCH)
        targets = detail->cases = ARENA_ARRAY(&emitter->kernel->arena, const Op *, block->successors.count);
    for (u32 i = 0; i < block->successors.count; i++)
        targets[i] = &emitter->kernel->ops[emitter->block_starts[block->successors.items[i]]];
    bool is_written_branch = insn_transfers_control(node->insn) && site_of(emitter, node) != NO_INDEX;
    op->b = is_written_branch ? site_of(emitter, node) : 0;
}

static bool is_block_barrier(const Emitter *emitter, const Node *node) {
    for (u32 i = 0; i < node->src_count; i++) {
        Source source = body_value(emitter->body, node->src[i])->source;
        if (source.kind != SOURCE_IMMEDIATE || source.value != 0)
            return false;
    }
    return node->insn->barrier == BARRIER_SYNC;
}

static Handler pick_handler(const Emitter *emitter, const Node *node, Op *op, OpDetail *detail) {
    static const Handler fixed[] = {
        [NODE_STOP] = execute_stop,       [NODE_LANE] = execute_lane_function,
        [NODE_STEP] = execute_step,       [NODE_WATCHED_STEP] = execute_watched_step,
        [NODE_LINE_UP] = execute_line_up, [NODE_FENCE] = execute_fence,
        [NODE_CLOCK] = execute_clock,     [NODE_BARRIER_RESULT] = execute_barrier_result,
        [NODE_POLL] = execute_poll,       [NODE_CALL] = execute_call,
        [NODE_JUMP] = execute_jump,       [NODE_BRANCH] = execute_branch,
        [NODE_SWITCH] = execute_switch,   [NODE_RETURN] = execute_return,
        [NODE_EXIT] = execute_exit,       [NODE_TRAP] = execute_trap,
    };
    switch (node->kind) {
    case NODE_ALU: return emitter->kernel->level->alu[node->alu][alu_form(emitter->body, node)];
    case NODE_SPREAD:
        return detail->dst[0].reg_class == REG_64 ? emitter->kernel->level->spread64 : emitter->kernel->level->spread32;
    case NODE_WARP: detail->ordered = node->insn->traits & TRAIT_ORDERED; return execute_warp_function;
    case NODE_BARRIER: return is_block_barrier(emitter, node) ? execute_block_barrier : execute_barrier;
    case NODE_FORGET: op->descriptor = descriptor_offset(emitter, node); return execute_forget;
    case NODE_REGROUP: return emit_regroup(emitter, node, op);
    case NODE_LOAD:
    case NODE_STORE:
    case NODE_ATOMIC: return emit_access(emitter, node, op, detail);
    default: return fixed[node->kind];
    }
}

static bool is_step(const Node *node) {
    return node->kind == NODE_STEP || node->kind == NODE_WATCHED_STEP;
}

static void emit_node(const Emitter *emitter, const BodyBlock *block, const Node *node) {
    Kernel *kernel = emitter->kernel;
    Op *op = &kernel->ops[kernel->op_count];
    OpDetail *detail = &kernel->details[kernel->op_count++];
    *detail = (OpDetail){.insn = node->insn,
                         .kind = node->kind,
                         .alu = node->alu,
                         .dst = slots_of(emitter, node->dst, node->dst_count),
                         .src = slots_of(emitter, node->src, node->src_count),
                         .dst_count = node->dst_count,
                         .src_count = node->src_count,
                         .live_uniforms = slots_of(emitter, node->live_uniforms, node->live_uniform_count),
                         .live_uniform_count = node->live_uniform_count};
    *op = (Op){.dst = node->dst_count ? detail->dst[0].offset : 0,
               .a = node->src_count > 0 ? detail->src[0].offset : 0,
               .b = node->src_count > 1 ? detail->src[1].offset : 0,
               .c = node->src_count > 2 ? detail->src[2].offset : 0,
               .index = node->tally,
               .care = CARE_LOOSE | (node->masked ? CARE_DIVERGED : 0) | (kernel->plain ? CARE_ALWAYS : 0),
               .shows_nan = node->shows_nan,
               .branches = node->kind == NODE_ALU && node[1].kind == NODE_BRANCH && node[1].src[0] == node->dst[0],
               .exits = node[is_step(node)].kind == NODE_EXIT};
    if (node->kind == NODE_STOP) {
        Routine *routine = emitter->body->routine;
        *(routine->launch_prologue ? &routine->block_prologue : &routine->launch_prologue) = routine->entry;
        routine->entry = op + 1;
    }
    if (node == &VEC_LAST(&block->nodes))
        emit_targets(emitter, block, op, detail);
    op->run = pick_handler(emitter, node, op, detail);
    kernel->ordered |= detail->ordered || node->kind == NODE_POLL;
}

static void emit_body(Emitter *emitter, const Body *body) {
    Kernel *kernel = emitter->kernel;
    emitter->body = body;
    emitter->block_starts = NEW_ARRAY(u32, body->blocks.count);
    for (u32 b = 0, start = kernel->op_count; b < body->blocks.count; b++) {
        emitter->block_starts[b] = start;
        start += body->blocks.items[b].nodes.count - (b == 0);
    }
    body->routine->entry = &kernel->ops[kernel->op_count];
    FOR_EACH_NODE(node, body) {
        if (node->kind == NODE_ENTER)
            body->routine->params = slots_of(emitter, node->dst, node->dst_count);
        else
            emit_node(emitter, node_block, node);
    }
    free(emitter->block_starts);
}

void emit_kernel(Kernel *kernel, const Body *bodies) {
    const Body *end = bodies + kernel->program->function_count;
    u32 node_count = 0;
    for (const Body *body = bodies; body < end; body++)
        FOR_EACH(block, &body->blocks)
            node_count += block->nodes.count;
    kernel->ops = ARENA_ARRAY(&kernel->arena, Op, node_count);
    kernel->details = ARENA_ARRAY(&kernel->arena, OpDetail, node_count);
    Emitter emitter = {.kernel = kernel, .atomics_commute = atomics_commute(kernel, bodies)};
    for (const Body *body = bodies; body < end; body++)
        emit_body(&emitter, body);
}
