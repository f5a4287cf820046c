/* Removes work that can't affect a result. Counts are unaffected: they come from the instructions as written. */
#include "sim/compile/body.h"

/* Every register is written before it is read, so a lone definition comes before all uses. A lone copy of such a
 * register therefore always equals it. */
void propagate_copies(Body *body) {
    body_index(body);
    u32 *original = NEW_ARRAY(u32, body->values.count);
    for (u32 value = 0; value < body->values.count; value++)
        original[value] = value;
    FOR_EACH_NODE(node, body)
        if (is_move(node) && body_value(body, node->dst[0])->definitions == 1 &&
            body_value(body, node->src[0])->definitions <= 1)
            original[node->dst[0]] = original[node->src[0]];
    FOR_EACH_NODE(node, body)
        for (u32 i = 0; i < node->src_count; i++)
            node->src[i] = original[node->src[i]];
    free(original);
}

/* Whether a value that `from` reads still holds at `to`, which is later in the same block. */
static bool holds_until(const Node *from, const Node *to, u32 value) {
    for (const Node *node = from; node < to; node++)
        for (u32 i = 0; i < node->dst_count; i++)
            if (node->dst[i] == value)
                return false;
    return true;
}

void fold_negations(Body *body) {
    enum { MAX_DISTANCE = 16 };
    body_index(body);
    FOR_EACH_NODE(node, body) {
        for (u32 i = 0; i < node->src_count && node->kind == NODE_ALU && node->alu == ALU_fma_f32; i++) {
            const Node *first = node - MIN(node - node_block->nodes.items, MAX_DISTANCE), *negation = node;
            const Value *source = body_value(body, node->src[i]);
            while (negation > first && negation != source->def)
                negation--;
            if (source->definitions != 1 || negation != source->def || negation->kind != NODE_ALU ||
                negation->alu != ALU_neg_f32 || !holds_until(negation, node, negation->src[0]))
                continue;
            node->src[i] = negation->src[0];
            node->alu = i == 2 ? ALU_fms_f32 : ALU_fnma_f32;
        }
    }
}

static bool has_effect(const Node *node) {
    switch (node->kind) {
    case NODE_ALU:
    case NODE_SPREAD:
    case NODE_LANE:
    case NODE_BARRIER_RESULT: return false;
    default: return true;
    }
}

/* A node without effects, which has one result. Those of one register form a list. */
typedef struct {
    const Node *node;
    u32 next;
} Definition;

static void need_sources(const Node *node, bool *needed, Indices *work) {
    for (u32 i = 0; i < node->src_count; i++) {
        if (!needed[node->src[i]])
            VEC_PUSH(work, node->src[i]);
        needed[node->src[i]] = true;
    }
}

static bool *find_needed(const Body *body) {
    bool *needed = NEW_ARRAY(bool, body->values.count);
    u32 *first = NEW_ARRAY(u32, body->values.count);
    VEC(Definition) definitions = {0};
    Indices work = {0};
    VEC_PUSH(&definitions, (Definition){0});
    FOR_EACH_NODE(node, body) {
        if (has_effect(node)) {
            need_sources(node, needed, &work);
        } else if (node->dst_count) {
            VEC_PUSH(&definitions, (Definition){node, first[node->dst[0]]});
            first[node->dst[0]] = definitions.count - 1;
        }
    }
    while (work.count)
        for (u32 at = first[work.items[--work.count]]; at; at = definitions.items[at].next)
            need_sources(definitions.items[at].node, needed, &work);
    VEC_FREE(&work);
    VEC_FREE(&definitions);
    free(first);
    return needed;
}

void remove_dead_code(Body *body) {
    bool *needed = find_needed(body);
    FOR_EACH(block, &body->blocks) {
        u32 kept = 0;
        FOR_EACH(node, &block->nodes) {
            bool used = false;
            for (u32 i = 0; i < node->dst_count; i++)
                used |= needed[node->dst[i]];
            if (!used && node->kind == NODE_ATOMIC)
                node->dst_count = 0;
            if (used || has_effect(node))
                block->nodes.items[kept++] = *node;
        }
        block->nodes.count = kept;
    }
    free(needed);
}
