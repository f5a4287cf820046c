/* Fits operands to the handlers, and tells each arithmetic node whether its NaNs can be seen. */
#include "sim/compile/body.h"

/* Constants that a frame keeps spread over the lanes; further ones are spread when needed. */
enum { MAX_SPREAD_PRESETS = 12 };

typedef struct {
    bool commutes;
    bool float_result; /* of 32 bits */
    u8 float_sources;  /* a bit for each */
} Row;

#define IS_F32(type) _Generic((TYPE_##type)0, f32 : 1, default : 0)
#define TYPE_pred bool
#define TYPE_u32 u32
#define TYPE_s32 s32
#define TYPE_f32 f32
#define TYPE_u64 u64
#define TYPE_s64 s64
#define TYPE_f64 f64
#define ROW3(id, spelling, unit, flags, D, A, B, C, ...) \
    [ALU_##id] = {((flags)&ROW_COMMUTES) != 0, IS_F32(D), IS_F32(A) | IS_F32(B) << 1 | IS_F32(C) << 2},
#define ROW2(id, spelling, unit, flags, D, A, B, ...) ROW3(id, spelling, unit, flags, D, A, B, u32, 0)
#define ROW1(id, spelling, unit, flags, D, A, ...) ROW3(id, spelling, unit, flags, D, A, u32, u32, 0)
static const Row rows[] = {ALU_ROWS(ROW1, ROW2, ROW3)};

typedef struct {
    Body *body;
    Nodes nodes;
    u32 spread_presets;
} Legalizer;

/* A uniform predicate is a mask already. */
static bool is_single(const Body *body, u32 value) {
    return !body_value(body, value)->varies && body_value(body, value)->reg_class != REG_PRED;
}

static Node spread_node(Body *body, const Insn *insn, u32 dst, u32 src) {
    Node node = body_move(body, insn, dst, src);
    if (is_single(body, src))
        node.kind = NODE_SPREAD;
    return node;
}

static void need_lanes(Legalizer *legalizer, const Insn *insn, u32 *operand) {
    Body *body = legalizer->body;
    if (!is_single(body, *operand))
        return;
    Value value = *body_value(body, *operand);
    if (value.source.kind == SOURCE_IMMEDIATE && legalizer->spread_presets < MAX_SPREAD_PRESETS) {
        u32 known = body->values.count;
        *operand = body_preset(body, value.source, value.reg_class, true);
        legalizer->spread_presets += body->values.count - known;
        return;
    }
    u32 spread = body_register(body, value.reg_class, true);
    VEC_PUSH(&legalizer->nodes, spread_node(body, insn, spread, *operand));
    *operand = spread;
}

u32 alu_form(const Body *body, const Node *node) {
    if (!body_value(body, node->dst[0])->varies)
        return ALU_UNIFORM;
    u32 form = 0;
    for (u32 i = 0; i < node->src_count; i++)
        form |= (u32)is_single(body, node->src[i]) << i;
    return form;
}

static void legalize_alu(Legalizer *legalizer, Node node) {
    Body *body = legalizer->body;
    u32 dst = node.dst[0];
    if (body_value(body, dst)->varies && alu_form(body, &node) == (1U << node.src_count) - 1) {
        u32 computed = node.src[0];
        if (!is_move(&node)) {
            computed = node.dst[0] = body_register(body, body_value(body, dst)->reg_class, false);
            VEC_PUSH(&legalizer->nodes, node);
        }
        node = spread_node(body, node.insn, dst, computed);
    } else if (rows[node.alu].commutes && (alu_form(body, &node) & 3) == 1) {
        u32 first = node.src[0];
        node.src[0] = node.src[1];
        node.src[1] = first;
    }
    VEC_PUSH(&legalizer->nodes, node);
}

static void legalize_access(Legalizer *legalizer, Node *node) {
    Body *body = legalizer->body;
    if (!body_value(body, node->src[ADDRESS_LANES])->varies) {
        node->src[ADDRESS_OUTER] = node->src[ADDRESS_LANES];
        node->src[ADDRESS_LANES] = body_preset(body, (Source){.kind = SOURCE_IMMEDIATE}, REG_32, true);
    }
    for (u32 i = ACCESS_DATA; i < node->src_count; i++)
        need_lanes(legalizer, node->insn, &node->src[i]);
}

void legalize(Body *body) {
    Legalizer legalizer = {.body = body};
    FOR_EACH(block, &body->blocks) {
        legalizer.nodes = (Nodes){0};
        FOR_EACH(node, &block->nodes) {
            if (node->kind == NODE_ALU) {
                legalize_alu(&legalizer, *node);
                continue;
            }
            if (is_access(node))
                legalize_access(&legalizer, node);
            for (u32 i = 0; i < node->src_count && (node->kind == NODE_WARP || node->kind == NODE_REGROUP); i++)
                need_lanes(&legalizer, node->insn, &node->src[i]);
            VEC_PUSH(&legalizer.nodes, *node);
        }
        block_replace_nodes(block, legalizer.nodes);
    }
}

/* Whether the bits of a NaN in one of the node's sources can get out. */
static bool source_shows(const Node *node, u32 position, const bool *shows) {
    if (node->kind != NODE_ALU)
        return true;
    if (node->alu == ALU_mov_b32 || node->alu == ALU_selp_b32)
        return shows[node->dst[0]];
    return !(rows[node->alu].float_sources >> position & 1);
}

void find_visible_nans(Body *body) {
    bool *shows = NEW_ARRAY(bool, body->values.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (u32 b = body->blocks.count; b-- > 0;) {
            const Nodes *nodes = &body->blocks.items[b].nodes;
            for (const Node *node = nodes->items + nodes->count; node-- > nodes->items;) {
                for (u32 i = 0; i < node->src_count; i++)
                    if (!shows[node->src[i]] && source_shows(node, i, shows))
                        changed = shows[node->src[i]] = true;
            }
        }
    }
    FOR_EACH_NODE(node, body)
        node->shows_nan = node->kind == NODE_ALU && rows[node->alu].float_result && shows[node->dst[0]];
    free(shows);
}
