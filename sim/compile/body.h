/* A function while it is being compiled, and the passes that work on it, in the order that they run. */
#pragma once

#include "sim/engine/code.h"
#include "sim/flow.h"

/* How long a value stays the same in a warp's frame. */
typedef enum { TIER_LAUNCH, TIER_BLOCK, TIER_WARP } Tier;

typedef struct {
    Source source;
    Tier tier;
    RegClass reg_class;
    bool varies;      /* it is stored lane by lane */
    u32 definitions;  /* as of the last body_index */
    struct Node *def; /* the last of them */
    u32 offset;       /* in the frame */
} Value;

typedef struct Node {
    NodeKind kind;
    AluOp alu;
    const Insn *insn; /* what it was made from or for */
    u32 dst_count, src_count;
    u32 *dst, *src; /* values */
    u32 tally;      /* NO_INDEX unless lanes can part or join here */
    bool masked;    /* waiting lanes may need the old value of a result */
    bool shows_nan;
    bool batched; /* the next node is a load that differs only in its offset */
    bool fresh;   /* an access whose lane addresses were just computed */
    u32 scale, bias, descriptor;
    u32 *live_uniforms, live_uniform_count;
} Node;

typedef VEC(Node) Nodes;

typedef struct {
    Nodes nodes;
    Indices successors, predecessors; /* a branch has the successor for true first */
    Indices live_in;
    u32 loop;        /* the header of the innermost loop that it is in, or NO_INDEX */
    u32 outer_loop;  /* for a header, the loop around its own */
    u32 latch;       /* for a header, the loop's last block and the only one that leads back; else NO_INDEX */
    u32 waits_since; /* lanes may wait here while blocks from that one on run; NO_INDEX if none do */
} BodyBlock;

typedef struct {
    Arena arena;
    Kernel *kernel;
    Routine *routine;
    VEC(Value) values; /* the function's registers keep their numbers */
    VEC(BodyBlock) blocks;
    Indices preset_table; /* open hashing over the values that are no registers */
    u32 preset_count;
    u32 descriptor_count;
    bool irreducible;
} Body;

#define FOR_EACH_NODE(node, body)           \
    FOR_EACH(node##_block, &(body)->blocks) \
        FOR_EACH(node, &node##_block->nodes)

static inline Value *body_value(const Body *body, u32 value) {
    return &body->values.items[value];
}

/* One that the warp's own code writes, unlike presets and what prologues compute. */
static inline bool is_register(const Body *body, u32 value) {
    return body_value(body, value)->source.kind == SOURCE_REGISTER && body_value(body, value)->tier == TIER_WARP;
}

static inline bool in_prologue(const Body *body, const Node *node) {
    return node->kind == NODE_STOP || (node->dst_count && !is_register(body, node->dst[0]));
}

static inline bool is_access(const Node *node) {
    return node->kind == NODE_LOAD || node->kind == NODE_STORE || node->kind == NODE_ATOMIC;
}

static inline bool is_strong(const Node *node) {
    return node->kind == NODE_ATOMIC || node->insn->access.order != ORDER_WEAK;
}

static inline bool is_simple_access(const Node *node) {
    const Access *access = &node->insn->access;
    return access->element_bytes >= 4 && access->elements == 1 && !is_strong(node) &&
           (access->space == SPACE_SHARED || access->space == SPACE_GLOBAL || access->space == SPACE_CONSTANT);
}

/* The commonest access, which has handlers of its own. */
static inline bool is_word_access(const Node *node) {
    return is_simple_access(node) && node->insn->access.element_bytes == 4;
}

/* These need no pattern, since local memory has no costs to count. */
static inline bool is_local_word(const Body *body, const Node *node) {
    const Access *access = &node->insn->access;
    return access->space == SPACE_LOCAL && access->element_bytes == 4 && access->elements == 1 &&
           node->kind != NODE_ATOMIC && !body->kernel->observer;
}

static inline bool is_move(const Node *node) {
    return node->kind == NODE_ALU &&
           (node->alu == ALU_mov_b32 || node->alu == ALU_mov_b64 || node->alu == ALU_mov_pred);
}

/* body.c */
u32 body_register(Body *body, RegClass reg_class, bool varies);
u32 body_preset(Body *body, Source source, RegClass reg_class, bool varies);
u32 body_immediate(Body *body, RegClass reg_class, u64 bits);
Node body_node(Body *body, NodeKind kind, const Insn *insn, u32 dst_count, u32 src_count);
Node body_alu(Body *body, const Insn *insn, AluOp alu, u32 dst, const u32 *src, u32 src_count);
Node body_move(Body *body, const Insn *insn, u32 dst, u32 src);
void block_insert(BodyBlock *block, u32 position, Node node);
void block_replace_nodes(BodyBlock *block, Nodes nodes);
void body_index(Body *body);
void body_free(Body *body);

/* Turns guards into branches and gives each loop one latch. */
void body_build(Body *body, Kernel *kernel, Routine *routine);

/* Fills in BodyBlock.live_in. Fails when the function is too large for that. */
GsStatus find_liveness(Body *body, GsError *err);

/* Makes loops that wait on memory yield. Needs liveness. */
void mark_polling_loops(Body *body, bool calls_may_poll);

void line_up_before_storing_loops(Body *body);

/* Zeroes registers that may be read before they are written, so that runs repeat. Needs liveness. */
void define_all_registers(Body *body);

void propagate_copies(Body *body);
void fold_negations(Body *body);
void remove_dead_code(Body *body);

/* With `lanes_too`, it must come before find_varying. */
void hoist_invariants(Body *body, bool lanes_too);

/* Decides which registers need 32 lanes. Needs liveness. */
void find_varying(Body *body, bool all_registers_vary);

/* Decides which results must spare inactive lanes. Needs liveness. */
void find_masked(Body *body);

/* Moves the uniform parts of addresses out of the lanes. */
void split_addresses(Body *body);

/* Brings operands into the forms that handlers exist for. */
void legalize(Body *body);
u32 alu_form(const Body *body, const Node *node);

void batch_loads(Body *body);
void find_visible_nans(Body *body);
void assign_descriptors(Body *body);

/* Puts a step before each node that the observer asks for. */
void add_steps(Body *body, const struct Observer *observer);

/* Fills in Node.live_uniforms where paths can join. Needs liveness. */
void find_live_uniforms(Body *body);

/* Lays out the frame. Needs liveness. */
GsStatus assign_slots(Body *body, GsError *err);

/* Turns the bodies of all functions into the kernel's operations. */
void emit_kernel(Kernel *kernel, const Body *bodies);
