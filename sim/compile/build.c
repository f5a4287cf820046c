/* From a function's instructions to blocks of unguarded nodes. */
#include "sim/compile/body.h"

#include <string.h>

/* An edge whose target may not have been built yet. */
typedef struct {
    u32 block, successor; /* where to store the target */
    u32 from, to;         /* flow blocks */
} Edge;

typedef struct {
    Body *body;
    const Function *function;
    Flow flow;
    u32 *start, *latch; /* for each flow block: its first block, and its loop's added latch or NO_INDEX */
    VEC(Edge) edges;
    u32 current; /* the flow block being built */
    u32 tally;   /* of the stretch being built */
} Builder;

static u32 operand_value(Body *body, Operand operand) {
    switch (operand.kind) {
    case OPERAND_REG: body_value(body, (u32)operand.value)->reg_class = operand.reg_class; return (u32)operand.value;
    case OPERAND_IMMEDIATE: return body_immediate(body, operand.reg_class, operand.value);
    case OPERAND_SPECIAL:
        return body_preset(body, (Source){.kind = SOURCE_SPECIAL, .value = operand.value}, operand.reg_class,
                           special_is_per_lane((Special)operand.value));
    default: return body_register(body, operand.reg_class, false);
    }
}

static void operand_values(Body *body, u32 *values, const Operand *operands, u32 count) {
    for (u32 i = 0; i < count; i++)
        values[i] = operand_value(body, operands[i]);
}

static Node node_like(Body *body, NodeKind kind, const Insn *insn) {
    Node node = body_node(body, kind, insn, insn->dst_count, insn->src_count);
    operand_values(body, node.dst, insn->dst, insn->dst_count);
    operand_values(body, node.src, insn->src, insn->src_count);
    return node;
}

static InsnTallies *tallies_of(const Builder *builder, const Insn *insn) {
    return &builder->body->routine->tallies[insn - builder->function->insns];
}

static const MachineInsn *machine_of(const Builder *builder, const Insn *insn) {
    return &builder->body->routine->machine[insn - builder->function->insns];
}

static void add(Builder *builder, Node node) {
    VEC_PUSH(&VEC_LAST(&builder->body->blocks).nodes, node);
}

/* Adds a node at which the set of lanes may change, so that counting starts afresh behind it. */
static void add_counting(Builder *builder, Node node) {
    node.tally = builder->tally;
    builder->tally = builder->body->kernel->tally_count++;
    add(builder, node);
}

static u32 open_block(Builder *builder) {
    VEC_PUSH(&builder->body->blocks,
             (BodyBlock){.loop = NO_INDEX, .outer_loop = NO_INDEX, .latch = NO_INDEX, .waits_since = NO_INDEX});
    return builder->body->blocks.count - 1;
}

static void link_to_block(Builder *builder, u32 block) {
    VEC_PUSH(&VEC_LAST(&builder->body->blocks).successors, block);
}

static void link_to_flow(Builder *builder, u32 to) {
    Body *body = builder->body;
    VEC_PUSH(&builder->edges,
             (Edge){body->blocks.count - 1, VEC_LAST(&body->blocks).successors.count, builder->current, to});
    link_to_block(builder, NO_INDEX);
}

static void add_jump(Builder *builder, const Insn *insn) {
    add_counting(builder, body_node(builder->body, NODE_JUMP, insn, 0, 0));
}

static void add_branch(Builder *builder, const Insn *insn) {
    Node node = body_node(builder->body, NODE_BRANCH, insn, 0, 1);
    node.src[0] = operand_value(builder->body, insn->guard);
    add_counting(builder, node);
}

/* A kernel's parameter at a known offset is a constant of the launch. */
static bool add_param_load(Builder *builder, const Insn *insn) {
    Body *body = builder->body;
    const Access *access = &insn->access;
    u64 offset = insn->src[0].value + (u64)access->offset;
    u32 available = body->kernel->program->param_bytes;
    if (access->space != SPACE_PARAM || insn->src[0].kind != OPERAND_IMMEDIATE || offset > available ||
        access_width(access) > available - offset)
        return false;
    for (u32 i = 0; i < insn->dst_count; i++) {
        Source source = {SOURCE_PARAM, access->element_bytes, access->sign_extends, offset + i * access->element_bytes};
        u32 dst = operand_value(body, insn->dst[i]);
        add(builder, body_move(body, insn, dst, body_preset(body, source, insn->dst[i].reg_class, false)));
    }
    return true;
}

static void add_access(Builder *builder, NodeKind kind, const Insn *insn) {
    Body *body = builder->body;
    Node node = body_node(body, kind, insn, insn->dst_count, ACCESS_DATA + insn->src_count - 1);
    operand_values(body, node.dst, insn->dst, insn->dst_count);
    for (u32 i = 0; i < node.dst_count; i++)
        if (insn->dst[i].kind == OPERAND_NONE)
            body_value(body, node.dst[i])->reg_class = insn->access.element_bytes == 8 ? REG_64 : REG_32;
    node.src[ADDRESS_LANES] = operand_value(body, insn->src[0]);
    node.src[ADDRESS_INNER] = node.src[ADDRESS_OUTER] = body_immediate(body, REG_64, 0);
    operand_values(body, node.src + ACCESS_DATA, insn->src + 1, insn->src_count - 1);
    tallies_of(builder, insn)->site = body->kernel->site_count++;
    if (machine_of(builder, insn)->regrouped) {
        Node regroup = body_node(body, NODE_REGROUP, insn, 0, 1);
        regroup.src[0] = node.src[ADDRESS_LANES];
        tallies_of(builder, insn)->regrouping = body->kernel->regrouped_count++;
        add(builder, regroup);
    }
    add(builder, node);
}

static void add_barrier(Builder *builder, const Insn *insn) {
    Node barrier = node_like(builder->body, NODE_BARRIER, insn), result = barrier;
    barrier.dst_count = 0;
    add_counting(builder, barrier);
    result.kind = NODE_BARRIER_RESULT;
    result.src_count = 0;
    if (result.dst_count)
        add(builder, result);
}

static void add_return(Builder *builder, const Insn *insn) {
    Body *body = builder->body;
    bool in_kernel = body->routine == body->kernel->routines;
    Node node = body_node(body, in_kernel ? NODE_EXIT : NODE_RETURN, insn, 0, builder->function->result_count);
    operand_values(body, node.src, builder->function->results, node.src_count);
    add_counting(builder, node);
}

/* Adds what the instruction does for lanes that pass its guard. */
static void add_effect(Builder *builder, const Insn *insn) {
    Body *body = builder->body;
    const FlowBlock *block = &builder->flow.blocks[builder->current];
    tallies_of(builder, insn)->executed = builder->tally;
    switch (insn->opcode) {
    case OP_NOP: break;
    case OP_ALU: {
        Node node = node_like(body, NODE_ALU, insn);
        node.alu = insn->alu;
        add(builder, node);
        break;
    }
    case OP_LANE: add(builder, node_like(body, NODE_LANE, insn)); break;
    case OP_WARP:
        (insn->traits & TRAIT_MEMBER_MASK ? add_counting : add)(builder, node_like(body, NODE_WARP, insn));
        break;
    case OP_LOAD:
        if (!add_param_load(builder, insn))
            add_access(builder, NODE_LOAD, insn);
        break;
    case OP_STORE: add_access(builder, NODE_STORE, insn); break;
    case OP_ATOMIC: add_access(builder, NODE_ATOMIC, insn); break;
    case OP_FENCE: add(builder, node_like(body, NODE_FENCE, insn)); break;
    case OP_CLOCK: add(builder, node_like(body, NODE_CLOCK, insn)); break;
    case OP_BARRIER: add_barrier(builder, insn); break;
    case OP_CALL: add_counting(builder, node_like(body, NODE_CALL, insn)); break;
    case OP_BRANCH:
        add_jump(builder, insn);
        link_to_flow(builder, block->successors.items[0]);
        break;
    case OP_SWITCH:
        add_counting(builder, node_like(body, NODE_SWITCH, insn));
        for (u32 i = 0; i < insn->table.count; i++)
            link_to_flow(builder, block->successors.items[i]);
        break;
    case OP_RETURN: add_return(builder, insn); break;
    case OP_EXIT: add_counting(builder, node_like(body, NODE_EXIT, insn)); break;
    case OP_TRAP: add_counting(builder, node_like(body, NODE_TRAP, insn)); break;
    }
}

/* Selecting afterwards is cheaper than a branch. */
static bool add_guarded_alu(Builder *builder, const Insn *insn) {
    Body *body = builder->body;
    if (insn->opcode != OP_ALU || insn->dst[0].kind != OPERAND_REG || insn->dst[0].reg_class == REG_PRED)
        return false;
    add_effect(builder, insn);
    u32 *computed = VEC_LAST(&VEC_LAST(&body->blocks).nodes).dst, dst = *computed;
    *computed = body_register(body, insn->dst[0].reg_class, false);
    u32 choices[] = {insn->guard_negated ? dst : *computed, insn->guard_negated ? *computed : dst,
                     operand_value(body, insn->guard)};
    add(builder, body_alu(body, insn, insn->dst[0].reg_class == REG_64 ? ALU_selp_b64 : ALU_selp_b32, dst, choices, 3));
    return true;
}

static void add_guarded(Builder *builder, const Insn *insn) {
    Body *body = builder->body;
    if (insn->opcode == OP_BRANCH) {
        const u32 *successors = builder->flow.blocks[builder->current].successors.items;
        tallies_of(builder, insn)->executed = builder->tally;
        add_branch(builder, insn);
        link_to_flow(builder, successors[insn->guard_negated]);
        link_to_flow(builder, successors[!insn->guard_negated]);
        return;
    }
    if (add_guarded_alu(builder, insn))
        return;
    u32 inside = body->blocks.count, after = inside + 1;
    add_branch(builder, insn);
    link_to_block(builder, insn->guard_negated ? after : inside);
    link_to_block(builder, insn->guard_negated ? inside : after);
    open_block(builder);
    add_effect(builder, insn);
    if (!insn_transfers_control(insn)) {
        add_jump(builder, insn);
        link_to_block(builder, after);
    }
    open_block(builder);
}

/* Where lanes meet behind an unrolled loop, the requests of their last iterations are known. */
static void end_regrouping(Builder *builder, const Insn *closing) {
    if (!machine_of(builder, closing)->unrolled || tallies_of(builder, closing)->reached == NO_INDEX)
        return;
    for (const Insn *insn = &builder->function->insns[closing->target]; insn < closing; insn++)
        if (machine_of(builder, insn)->regrouped && tallies_of(builder, insn)->site != NO_INDEX)
            add(builder, body_node(builder->body, NODE_REGROUP, insn, 0, 0));
}

static void add_flow_block(Builder *builder) {
    const FlowBlock *block = &builder->flow.blocks[builder->current];
    Kernel *kernel = builder->body->kernel;
    const Insn *last = &builder->function->insns[block->end - 1];
    if (block->first)
        end_regrouping(builder, &builder->function->insns[block->first - 1]);
    for (const Insn *insn = &builder->function->insns[block->first]; insn <= last; insn++) {
        tallies_of(builder, insn)->reached = builder->tally;
        (insn->guard.kind == OPERAND_NONE ? add_effect : add_guarded)(builder, insn);
    }
    bool guarded = last->guard.kind != OPERAND_NONE;
    if (insn_transfers_control(last) && (guarded || last->opcode == OP_SWITCH) && last->weight) {
        tallies_of(builder, last)->site = kernel->branches.count;
        VEC_PUSH(&kernel->branches, last);
    }
    if (!insn_transfers_control(last) || (guarded && last->opcode != OP_BRANCH)) {
        add_jump(builder, last);
        link_to_flow(builder, VEC_LAST(&block->successors));
    }
}

/* Lanes must finish an iteration together, so all ways back pass through the loop's last block. */
static bool needs_latch(const Builder *builder, u32 header) {
    const FlowBlock *blocks = builder->flow.blocks;
    u32 last = blocks[header].loop_end - 1;
    FOR_EACH(from, &blocks[header].predecessors)
        if (*from >= header && *from != last)
            return true;
    const Insn *closing = &builder->function->insns[blocks[last].end - 1];
    return closing->opcode == OP_SWITCH || (last != header && (blocks[last].loop != header || blocks[last].loop_end));
}

static void close_loops(Builder *builder) {
    const FlowBlock *blocks = builder->flow.blocks, *block = &blocks[builder->current];
    u32 header = block->loop_end ? builder->current : block->loop;
    for (; header != NO_INDEX && blocks[header].loop_end == builder->current + 1; header = blocks[header].loop) {
        if (!needs_latch(builder, header))
            continue;
        builder->latch[header] = open_block(builder);
        add_jump(builder, &builder->function->insns[block->end - 1]);
        link_to_block(builder, builder->start[header]);
    }
}

static void resolve_edges(Builder *builder) {
    BodyBlock *blocks = builder->body->blocks.items;
    FOR_EACH(edge, &builder->edges) {
        bool via_latch = edge->to <= edge->from && builder->latch[edge->to] != NO_INDEX;
        blocks[edge->block].successors.items[edge->successor] =
            via_latch ? builder->latch[edge->to] : builder->start[edge->to];
    }
    for (u32 b = 0; b < builder->body->blocks.count; b++) {
        FOR_EACH(to, &blocks[b].successors) {
            VEC_PUSH(&blocks[*to].predecessors, b);
            if (*to <= b)
                blocks[*to].latch = b;
        }
    }
}

static void nest_loops(Body *body) {
    BodyBlock *blocks = body->blocks.items;
    for (u32 b = 0, loop = NO_INDEX; b < body->blocks.count; b++) {
        while (loop != NO_INDEX && blocks[loop].latch < b)
            loop = blocks[loop].outer_loop;
        if (blocks[b].latch != NO_INDEX) {
            blocks[b].outer_loop = loop;
            loop = b;
        }
        blocks[b].loop = loop;
    }
}

/* Nothing leads back to the entry, so what is put there runs once. */
static void add_entry(Builder *builder) {
    const Function *function = builder->function;
    open_block(builder);
    Node enter = body_node(builder->body, NODE_ENTER, function->insns, function->param_count, 0);
    operand_values(builder->body, enter.dst, function->params, function->param_count);
    add(builder, enter);
    if (builder->flow.blocks[0].predecessors.count) {
        add_jump(builder, function->insns);
        link_to_block(builder, 1);
        open_block(builder);
    }
}

void body_build(Body *body, Kernel *kernel, Routine *routine) {
    const Function *function = routine->function;
    Builder builder = {
        .body = body, .function = function, .flow = flow_build(function), .tally = kernel->tally_count++};
    *body = (Body){.kernel = kernel, .routine = routine, .irreducible = builder.flow.irreducible};
    for (u32 i = 0; i < function->reg_count; i++)
        body_register(body, REG_32, false);
    routine->tallies = ARENA_ARRAY(&kernel->arena, InsnTallies, function->insn_count);
    memset(routine->tallies, 0xff, function->insn_count * sizeof *routine->tallies);
    builder.start = ARENA_ARRAY(&body->arena, u32, builder.flow.count);
    builder.latch = ARENA_ARRAY(&body->arena, u32, builder.flow.count);

    add_entry(&builder);
    for (; builder.current < builder.flow.count; builder.current++) {
        builder.start[builder.current] = builder.current ? open_block(&builder) : body->blocks.count - 1;
        builder.latch[builder.current] = NO_INDEX;
        add_flow_block(&builder);
        close_loops(&builder);
    }
    resolve_edges(&builder);
    nest_loops(body);
    VEC_FREE(&builder.edges);
    flow_free(&builder.flow);
}
