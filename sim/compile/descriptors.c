/* Gives the accesses that use one register's lanes in one way a shared descriptor, and makes it stale whenever
 * that register is written. */
#include "sim/compile/body.h"

/* Descriptor 0 serves every access that has nothing to share. */
typedef struct {
    u32 next; /* of the same register; 0 ends the list */
    u32 scale, bias, width;
    bool stale; /* its register was written earlier in this stretch */
    bool lasts; /* from one stretch to another */
} Entry;

typedef struct {
    Body *body;
    VEC(Entry) entries;
    u32 *first; /* for each value */
    Indices stale;
} Assigner;

static bool uses_descriptor(const Body *body, const Node *node) {
    return is_access(node) && !is_local_word(body, node) &&
           (node->kind != NODE_LOAD || body_value(body, node->dst[0])->varies);
}

static u32 find_entry(Assigner *assigner, const Node *node) {
    u32 *first = &assigner->first[node->src[ADDRESS_LANES]], width = access_width(&node->insn->access);
    for (u32 at = *first; at; at = assigner->entries.items[at].next) {
        const Entry *entry = &assigner->entries.items[at];
        if (entry->scale == node->scale && entry->bias == node->bias && entry->width == width)
            return at;
    }
    VEC_PUSH(&assigner->entries, (Entry){.next = *first, .scale = node->scale, .bias = node->bias, .width = width});
    return *first = assigner->entries.count - 1;
}

/* Other lanes may run once the stretch ends, so what no access has refreshed must be marked in the frame. */
static void forget_stale(Assigner *assigner, Nodes *nodes, const Insn *insn) {
    FOR_EACH(at, &assigner->stale) {
        Entry *entry = &assigner->entries.items[*at];
        if (!entry->stale)
            continue;
        Node forget = body_node(assigner->body, NODE_FORGET, insn, 0, 0);
        forget.descriptor = *at;
        VEC_PUSH(nodes, forget);
        entry->stale = false;
        entry->lasts = true;
    }
    assigner->stale.count = 0;
}

static void track_block(Assigner *assigner, BodyBlock *block) {
    Nodes nodes = {0};
    Entry *entries = assigner->entries.items;
    FOR_EACH(node, &block->nodes) {
        if (node->tally != NO_INDEX)
            forget_stale(assigner, &nodes, node->insn);
        if (uses_descriptor(assigner->body, node)) {
            node->fresh = entries[node->descriptor].stale;
            entries[node->descriptor].stale = false;
            entries[node->descriptor].lasts |= !node->fresh;
        }
        for (u32 i = 0; i < node->dst_count && !in_prologue(assigner->body, node); i++) {
            for (u32 at = assigner->first[node->dst[i]]; at; at = entries[at].next) {
                entries[at].stale = true;
                VEC_PUSH(&assigner->stale, at);
            }
        }
        VEC_PUSH(&nodes, *node);
    }
    block_replace_nodes(block, nodes);
}

void assign_descriptors(Body *body) {
    Assigner assigner = {.body = body, .first = NEW_ARRAY(u32, body->values.count)};
    VEC_PUSH(&assigner.entries, (Entry){0});
    FOR_EACH_NODE(node, body)
        if (uses_descriptor(body, node))
            node->descriptor = find_entry(&assigner, node);
    FOR_EACH(block, &body->blocks)
        track_block(&assigner, block);

    u32 *number = NEW_ARRAY(u32, assigner.entries.count);
    body->descriptor_count = 1;
    for (u32 at = 1; at < assigner.entries.count; at++)
        number[at] = assigner.entries.items[at].lasts ? body->descriptor_count++ : 0;
    FOR_EACH_NODE(node, body)
        node->descriptor = number[node->descriptor];
    free(number);
    free(assigner.first);
    VEC_FREE(&assigner.entries);
    VEC_FREE(&assigner.stale);
}
