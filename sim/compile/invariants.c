/* Moves arithmetic that gives the same in every block, or in every warp of a block, to prologues that run once.
 *
 * Index arithmetic mixes the two kinds: (blockIdx.y * 16 + threadIdx.y) * n + x. Sums and products wrap, so they can
 * be regrouped exactly into a part that depends on the thread alone and one that depends on the block alone. */
#include "sim/compile/body.h"

/* Each hoisted value keeps its slot for good, and is computed even where its code would not have run. */
enum { MAX_HOISTED_LANE_VALUES = 24, MAX_HOISTED = 256 };

#define ZERO NO_INDEX

/* A value as the sum of a TIER_LAUNCH value with lanes and a uniform one of at most TIER_BLOCK. */
typedef struct {
    bool known;
    u32 lanes, uniform; /* either may be ZERO */
} Sum;

typedef struct {
    Body *body;
    Nodes hoisted;
    u32 lane_values;
    Sum *sums; /* for each value that there was at the start */
    u32 value_count;
    const Insn *insn;
} Hoister;

static void hoist(Hoister *hoister, Node node) {
    Value *result = body_value(hoister->body, node.dst[0]);
    result->tier = TIER_LAUNCH;
    result->varies = false;
    for (u32 i = 0; i < node.src_count; i++) {
        result->tier = MAX(result->tier, body_value(hoister->body, node.src[i])->tier);
        result->varies |= body_value(hoister->body, node.src[i])->varies;
    }
    hoister->lane_values += result->varies && result->reg_class != REG_PRED;
    VEC_PUSH(&hoister->hoisted, node);
}

static u32 combine(Hoister *hoister, AluOp alu, u32 a, u32 b) {
    if (b == ZERO)
        return a;
    if (a == ZERO && alu != ALU_sub_b32)
        return alu == ALU_add_b32 ? b : ZERO;
    u32 sources[] = {a == ZERO ? body_immediate(hoister->body, REG_32, 0) : a, b};
    FOR_EACH(node, &hoister->hoisted)
        if (node->kind == NODE_ALU && node->alu == alu && node->src[0] == sources[0] && node->src[1] == b)
            return node->dst[0];
    u32 result = body_register(hoister->body, REG_32, false);
    hoist(hoister, body_alu(hoister->body, hoister->insn, alu, result, sources, 2));
    return result;
}

static Sum sum_of(const Hoister *hoister, u32 index) {
    const Value *value = body_value(hoister->body, index);
    if (value->tier != TIER_WARP)
        return (Sum){true, value->varies ? index : ZERO, value->varies ? ZERO : index};
    return index < hoister->value_count ? hoister->sums[index] : (Sum){0};
}

static Sum add_sums(Hoister *hoister, AluOp alu, Sum a, Sum b) {
    if (!a.known || !b.known)
        return (Sum){0};
    return (Sum){true, combine(hoister, alu, a.lanes, b.lanes), combine(hoister, alu, a.uniform, b.uniform)};
}

static Sum scale_sum(Hoister *hoister, AluOp alu, Sum a, Sum factor) {
    if (!a.known || !factor.known || factor.lanes != ZERO ||
        (a.lanes != ZERO && body_value(hoister->body, factor.uniform)->tier != TIER_LAUNCH))
        return (Sum){0};
    return (Sum){true, combine(hoister, alu, a.lanes, factor.uniform),
                 combine(hoister, alu, a.uniform, factor.uniform)};
}

static Sum as_sum(Hoister *hoister, const Node *node) {
    if (node->kind != NODE_ALU || node->src_count < 2)
        return (Sum){0};
    Sum a = sum_of(hoister, node->src[0]), b = sum_of(hoister, node->src[1]);
    switch (node->alu) {
    case ALU_add_b32:
    case ALU_sub_b32: return add_sums(hoister, node->alu, a, b);
    case ALU_shl_b32: return scale_sum(hoister, ALU_shl_b32, a, b);
    case ALU_mul_lo_b32:
    case ALU_mad_lo_b32: {
        bool swap = b.known && b.lanes != ZERO;
        Sum product = scale_sum(hoister, ALU_mul_lo_b32, swap ? b : a, swap ? a : b);
        return node->alu == ALU_mul_lo_b32 ? product
                                           : add_sums(hoister, ALU_add_b32, product, sum_of(hoister, node->src[2]));
    }
    default: return (Sum){0};
    }
}

static bool can_hoist(const Body *body, const Node *node) {
    Tier tier = TIER_LAUNCH;
    bool varies = false;
    for (u32 i = 0; i < node->src_count; i++) {
        tier = MAX(tier, body_value(body, node->src[i])->tier);
        varies |= body_value(body, node->src[i])->varies;
    }
    return tier == TIER_LAUNCH || (tier == TIER_BLOCK && !varies);
}

/* Returns whether the node has left its block. */
static bool visit(Hoister *hoister, Node *node, bool lanes_too) {
    Body *body = hoister->body;
    if (node->kind != NODE_ALU && node->kind != NODE_LANE)
        return node->kind == NODE_STOP;
    u32 dst = node->dst[0];
    const Value result = *body_value(body, dst);
    bool has_room = hoister->hoisted.count < MAX_HOISTED && hoister->lane_values < MAX_HOISTED_LANE_VALUES;
    if (result.tier == TIER_WARP && (result.definitions != 1 || !has_room || (result.varies && !lanes_too)))
        return false;
    hoister->insn = node->insn;
    if (can_hoist(body, node)) {
        /* Neighbours such as threadIdx.x + 256 should share one register of lanes. */
        bool shifts_lanes = lanes_too && node->kind == NODE_ALU && node->alu == ALU_add_b32 &&
                            body_value(body, node->src[0])->varies != body_value(body, node->src[1])->varies;
        if (!shifts_lanes) {
            hoist(hoister, *node);
            return true;
        }
    }
    Sum sum = hoister->sums[dst] = lanes_too ? as_sum(hoister, node) : (Sum){0};
    if (sum.known && sum.lanes != ZERO && sum.uniform != ZERO)
        *node = body_alu(body, node->insn, ALU_add_b32, dst, (u32[]){sum.lanes, sum.uniform}, 2);
    return false;
}

void hoist_invariants(Body *body, bool lanes_too) {
    body_index(body);
    Hoister hoister = {.body = body, .sums = NEW_ARRAY(Sum, body->values.count), .value_count = body->values.count};
    FOR_EACH(block, &body->blocks) {
        u32 kept = 0;
        FOR_EACH(node, &block->nodes)
            if (!visit(&hoister, node, lanes_too))
                block->nodes.items[kept++] = *node;
        block->nodes.count = kept;
    }
    BodyBlock *entry = body->blocks.items;
    Nodes nodes = {0};
    VEC_PUSH(&nodes, entry->nodes.items[0]);
    for (Tier tier = TIER_LAUNCH; tier < TIER_WARP; tier++) {
        FOR_EACH(node, &hoister.hoisted)
            if (body_value(body, node->dst[0])->tier == tier)
                VEC_PUSH(&nodes, *node);
        VEC_PUSH(&nodes, body_node(body, NODE_STOP, entry->nodes.items[0].insn, 0, 0));
    }
    for (u32 i = 1; i < entry->nodes.count; i++)
        VEC_PUSH(&nodes, entry->nodes.items[i]);
    block_replace_nodes(entry, nodes);
    VEC_FREE(&hoister.hoisted);
    free(hoister.sums);
}
