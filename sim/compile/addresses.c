/* Rewrites addresses as (root + inner) * scale + outer, where only the root differs between lanes.
 *
 * The root is then often fixed for a whole loop or launch, and the engine works out its shape once. A register that
 * is always its root plus something uniform gets a uniform twin that holds the difference; the lane arithmetic that
 * only served addresses becomes dead code. */
#include "sim/compile/body.h"

enum { MAX_ROUNDS = 32, MAX_SCALE_SHIFT = 16 };

#define ROOT_UNKNOWN NO_INDEX
#define ROOT_NONE (NO_INDEX - 1)

typedef struct {
    bool shifted; /* all its definitions add something uniform to a varying value */
    u32 root;
    u32 twin;

    /* For a register that is (index + inner) * scale, extended to its own width; else scale is 0. */
    u32 index, inner, scale, bias;
} Split;

typedef struct {
    Body *body;
    Split *splits; /* for each value that there was at the start */
} Splitter;

/* The position of the varying source to which `node` adds something uniform, or NO_INDEX. */
static u32 shifted_source(const Body *body, const Node *node) {
    if (node->kind != NODE_ALU || node->masked || in_prologue(body, node))
        return NO_INDEX;
    u32 varying = 0;
    for (u32 i = 0; i < node->src_count; i++)
        varying |= (u32)body_value(body, node->src[i])->varies << i;
    switch (node->alu) {
    case ALU_add_b32:
    case ALU_add_b64: return bit_count(varying) == 1 ? lowest_bit(varying) : NO_INDEX;
    case ALU_mov_b32:
    case ALU_mov_b64:
    case ALU_sub_b32:
    case ALU_sub_b64: return varying == 1 ? 0 : NO_INDEX;
    case ALU_mad_lo_b32: return varying == 4 ? 2 : NO_INDEX;
    default: return NO_INDEX;
    }
}

/* A value with one definition can't change while something derived from it is still to be read: see
 * propagate_copies. So only such values are roots. */
static u32 root_of(const Splitter *splitter, u32 value) {
    if (splitter->splits[value].shifted)
        return splitter->splits[value].root;
    return body_value(splitter->body, value)->definitions <= 1 ? value : ROOT_NONE;
}

static bool meet_root(Splitter *splitter, const Node *node) {
    Split *split = &splitter->splits[node->dst[0]];
    u32 source = node->src[shifted_source(splitter->body, node)], root = root_of(splitter, source);
    /* A source that is about to be given up on may yet serve as a root itself. */
    bool undecided = root == ROOT_UNKNOWN || (root == ROOT_NONE && splitter->splits[source].shifted);
    if (undecided || root == split->root || split->root == ROOT_NONE)
        return false;
    split->root = split->root == ROOT_UNKNOWN ? root : ROOT_NONE;
    return true;
}

/* Returns whether every shifted register has one root; gives up on those that don't. */
static bool find_roots(Splitter *splitter, u32 value_count) {
    for (u32 value = 0; value < value_count; value++)
        splitter->splits[value].root = ROOT_UNKNOWN;
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_NODE(node, splitter->body)
            if (node->kind == NODE_ALU && splitter->splits[node->dst[0]].shifted)
                changed |= meet_root(splitter, node);
    }
    bool settled = true;
    for (Split *split = splitter->splits; split < splitter->splits + value_count; split++)
        if (split->shifted && split->root == ROOT_NONE)
            split->shifted = settled = false;
    return settled;
}

static u32 uniform_part(Splitter *splitter, u32 value) {
    const Split *split = &splitter->splits[value];
    return split->shifted ? split->twin : body_immediate(splitter->body, REG_64, 0);
}

static Node twin_node(Splitter *splitter, const Node *node) {
    Body *body = splitter->body;
    u32 position = shifted_source(body, node), source = node->src[position], dst = splitter->splits[node->dst[0]].twin;
    if (!splitter->splits[source].shifted && (node->alu == ALU_add_b32 || node->alu == ALU_add_b64))
        return body_move(body, node->insn, dst, node->src[!position]);
    Node twin = body_alu(body, node->insn, node->alu, dst, node->src, node->src_count);
    twin.src[position] = uniform_part(splitter, source);
    return twin;
}

/* The constant by which `node` multiplies its first source, or 0. */
static u32 scale_of(const Body *body, const Node *node) {
    if (node->alu == ALU_cvt_s64_s32 || node->alu == ALU_cvt_u64_u32)
        return 1;
    if (node->src_count != 2 || body_value(body, node->src[1])->source.kind != SOURCE_IMMEDIATE)
        return 0;
    u64 constant = body_value(body, node->src[1])->source.value;
    switch (node->alu) {
    case ALU_mul_wide_s32:
    case ALU_mul_wide_u32:
    case ALU_mul_lo_b32: return constant <= 1U << MAX_SCALE_SHIFT ? (u32)constant : 0;
    case ALU_shl_b32:
    case ALU_shl_b64: return constant <= MAX_SCALE_SHIFT ? 1U << constant : 0;
    default: return 0;
    }
}

/* Notes a register that scales a 32-bit index, and keeps the index's uniform part as it is at that moment. */
static void note_scaling(Splitter *splitter, const Node *node, Nodes *nodes) {
    Body *body = splitter->body;
    const Value *result = body_value(body, node->dst[0]);
    u32 scale = scale_of(body, node), source = node->src[0];
    if (!scale || node->masked || result->definitions != 1 || !body_value(body, source)->varies)
        return;
    Split *split = &splitter->splits[node->dst[0]];
    if (node->alu == ALU_shl_b64) {
        const Split *extended = &splitter->splits[source];
        if (extended->scale == 1) {
            *split = *extended;
            split->scale = scale;
        }
    } else if (root_of(splitter, source) != ROOT_NONE) {
        bool is_unsigned = node->alu == ALU_mul_wide_u32 || node->alu == ALU_cvt_u64_u32;
        bool has_inner = splitter->splits[source].shifted;
        *split = (Split){.index = root_of(splitter, source),
                         .inner = has_inner ? body_register(body, REG_32, false) : uniform_part(splitter, source),
                         .scale = scale,
                         .bias = is_unsigned ? 0 : SIGNED_INDEX_BIAS};
        if (has_inner)
            VEC_PUSH(nodes, body_move(body, node->insn, split->inner, uniform_part(splitter, source)));
    }
}

static void split_access(Splitter *splitter, Node *node) {
    u32 address = node->src[ADDRESS_LANES];
    if (splitter->splits[address].shifted) {
        node->src[ADDRESS_OUTER] = splitter->splits[address].twin;
        node->src[ADDRESS_LANES] = splitter->splits[address].root;
    }
    const Split *root = &splitter->splits[node->src[ADDRESS_LANES]];
    if (root->scale) {
        node->src[ADDRESS_LANES] = root->index;
        node->src[ADDRESS_INNER] = root->inner;
        node->scale = root->scale;
        node->bias = root->bias;
    }
}

static void rewrite_block(Splitter *splitter, BodyBlock *block) {
    Nodes nodes = {0};
    FOR_EACH(node, &block->nodes) {
        if (is_access(node))
            split_access(splitter, node);
        else if (node->kind == NODE_ALU && splitter->splits[node->dst[0]].shifted)
            VEC_PUSH(&nodes, twin_node(splitter, node));
        else if (node->kind == NODE_ALU)
            note_scaling(splitter, node, &nodes);
        VEC_PUSH(&nodes, *node);
    }
    block_replace_nodes(block, nodes);
}

void split_addresses(Body *body) {
    body_index(body);
    u32 value_count = body->values.count;
    Splitter splitter = {body, NEW_ARRAY(Split, value_count)};
    for (u32 value = 0; value < value_count; value++)
        splitter.splits[value].shifted = body_value(body, value)->definitions > 0;
    FOR_EACH_NODE(node, body)
        for (u32 i = 0; i < node->dst_count; i++)
            splitter.splits[node->dst[i]].shifted &= shifted_source(body, node) != NO_INDEX;

    bool settled = false;
    for (u32 round = 0; round < MAX_ROUNDS && !settled; round++)
        settled = find_roots(&splitter, value_count);
    if (settled) {
        for (u32 value = 0; value < value_count; value++)
            if (splitter.splits[value].shifted)
                splitter.splits[value].twin = body_register(body, body_value(body, value)->reg_class, false);
        FOR_EACH(block, &body->blocks)
            rewrite_block(&splitter, block);
    }
    free(splitter.splits);
}
