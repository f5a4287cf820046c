#include "sim/compile/body.h"

#include <string.h>

static u32 add_value(Body *body, Value value) {
    VEC_PUSH(&body->values, value);
    return body->values.count - 1;
}

u32 body_register(Body *body, RegClass reg_class, bool varies) {
    return add_value(body, (Value){.tier = TIER_WARP, .reg_class = reg_class, .varies = varies});
}

static bool same_preset(const Value *a, const Value *b) {
    return a->source.kind == b->source.kind && a->source.value == b->source.value &&
           a->source.param_bytes == b->source.param_bytes && a->source.param_signed == b->source.param_signed &&
           a->reg_class == b->reg_class && a->varies == b->varies;
}

static u32 *preset_entry(const Body *body, const Value *wanted) {
    u64 hash = wanted->source.value;
    for (u64 probe = next_random(&hash);; probe++) {
        u32 *entry = &body->preset_table.items[probe & (body->preset_table.count - 1)];
        if (*entry == NO_INDEX || same_preset(body_value(body, *entry), wanted))
            return entry;
    }
}

static void grow_preset_table(Body *body) {
    Indices old = body->preset_table;
    u32 size = MAX(2 * old.count, 64);
    body->preset_table = (Indices){memset(NEW_ARRAY(u32, size), 0xff, size * sizeof(u32)), size, size};
    FOR_EACH(value, &old)
        if (*value != NO_INDEX)
            *preset_entry(body, body_value(body, *value)) = *value;
    VEC_FREE(&old);
}

static Tier tier_of(const Body *body, Source source) {
    if (source.kind != SOURCE_SPECIAL)
        return TIER_LAUNCH;
    bool of_call = special_is_per_lane((Special)source.value) || source.value == SPECIAL_LOCAL_BASE;
    if (source.value == SPECIAL_WARP || (of_call && body->routine != body->kernel->routines))
        return TIER_WARP;
    return source.value >= SPECIAL_BLOCK_X && source.value <= SPECIAL_SM ? TIER_BLOCK : TIER_LAUNCH;
}

u32 body_preset(Body *body, Source source, RegClass reg_class, bool varies) {
    if (2 * body->preset_count >= body->preset_table.count)
        grow_preset_table(body);
    Value wanted = {.source = source, .tier = tier_of(body, source), .reg_class = reg_class, .varies = varies};
    u32 *entry = preset_entry(body, &wanted);
    if (*entry == NO_INDEX) {
        *entry = add_value(body, wanted);
        body->preset_count++;
    }
    return *entry;
}

u32 body_immediate(Body *body, RegClass reg_class, u64 bits) {
    Source source = {.kind = SOURCE_IMMEDIATE, .value = reg_class == REG_64 ? bits : (u32)bits};
    return body_preset(body, source, reg_class, false);
}

Node body_node(Body *body, NodeKind kind, const Insn *insn, u32 dst_count, u32 src_count) {
    u32 *values = ARENA_ARRAY(&body->arena, u32, dst_count + src_count);
    return (Node){.kind = kind,
                  .insn = insn,
                  .dst_count = dst_count,
                  .src_count = src_count,
                  .dst = values,
                  .src = values + dst_count,
                  .tally = NO_INDEX,
                  .scale = 1};
}

Node body_alu(Body *body, const Insn *insn, AluOp alu, u32 dst, const u32 *src, u32 src_count) {
    Node node = body_node(body, NODE_ALU, insn, 1, src_count);
    node.alu = alu;
    node.dst[0] = dst;
    memcpy(node.src, src, src_count * sizeof *src);
    return node;
}

Node body_move(Body *body, const Insn *insn, u32 dst, u32 src) {
    static const AluOp moves[] = {[REG_PRED] = ALU_mov_pred, [REG_32] = ALU_mov_b32, [REG_64] = ALU_mov_b64};
    return body_alu(body, insn, moves[body_value(body, dst)->reg_class], dst, &src, 1);
}

void block_insert(BodyBlock *block, u32 position, Node node) {
    VEC_PUSH(&block->nodes, node);
    Node *at = &block->nodes.items[position];
    memmove(at + 1, at, (block->nodes.count - 1 - position) * sizeof *at);
    *at = node;
}

void block_replace_nodes(BodyBlock *block, Nodes nodes) {
    VEC_FREE(&block->nodes);
    block->nodes = nodes;
}

void body_index(Body *body) {
    FOR_EACH(value, &body->values) {
        value->definitions = 0;
        value->def = NULL;
    }
    FOR_EACH_NODE(node, body) {
        for (u32 i = 0; i < node->dst_count; i++) {
            body_value(body, node->dst[i])->definitions++;
            body_value(body, node->dst[i])->def = node;
        }
    }
}

void body_free(Body *body) {
    FOR_EACH(block, &body->blocks) {
        VEC_FREE(&block->nodes);
        VEC_FREE(&block->successors);
        VEC_FREE(&block->predecessors);
        VEC_FREE(&block->live_in);
    }
    VEC_FREE(&body->blocks);
    VEC_FREE(&body->values);
    VEC_FREE(&body->preset_table);
    arena_free(&body->arena);
}
