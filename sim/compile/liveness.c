/* Which registers hold a value that a thread may still read, at the start of each block. */
#include "sim/compile/body.h"

#include <string.h>

/* Pairs of a block and a register live in it. The largest real kernels have a few million. */
enum { MAX_LIVE_PAIRS = 1 << 26 };

/* A block that writes a register, or reads it before writing it; one list for each register. */
typedef struct {
    u32 block, next;
    bool writes;
} Mention;

typedef struct {
    VEC(Mention) mentions;
    u32 *first; /* for each value; 0 ends a list */
} Mentions;

static void mention(Mentions *all, u32 value, u32 block, bool writes) {
    const Mention *latest = &all->mentions.items[all->first[value]];
    if (latest->block == block && (latest->writes || !writes))
        return;
    VEC_PUSH(&all->mentions, (Mention){block, all->first[value], writes});
    all->first[value] = all->mentions.count - 1;
}

static Mentions find_mentions(const Body *body) {
    Mentions all = {.first = NEW_ARRAY(u32, body->values.count)};
    VEC_PUSH(&all.mentions, (Mention){.block = NO_INDEX});
    FOR_EACH_NODE(node, body) {
        u32 block = (u32)(node_block - body->blocks.items);
        for (u32 i = 0; i < node->src_count; i++)
            if (is_register(body, node->src[i]))
                mention(&all, node->src[i], block, false);
        for (u32 i = 0; i < node->dst_count; i++)
            mention(&all, node->dst[i], block, true);
    }
    return all;
}

/* Walks back from the blocks in `work` until writes stop it, and returns how many blocks it marked. */
static u32 spread_back(Body *body, u32 value, Indices *work, const u32 *last_written) {
    u32 marked = 0;
    while (work->count) {
        BodyBlock *block = &body->blocks.items[work->items[--work->count]];
        if (block->live_in.count && VEC_LAST(&block->live_in) == value)
            continue;
        VEC_PUSH(&block->live_in, value);
        marked++;
        FOR_EACH(from, &block->predecessors)
            if (last_written[*from] != value)
                VEC_PUSH(work, *from);
    }
    return marked;
}

GsStatus find_liveness(Body *body, GsError *err) {
    FOR_EACH(block, &body->blocks)
        block->live_in.count = 0;
    Mentions all = find_mentions(body);
    u32 *last_written = memset(NEW_ARRAY(u32, body->blocks.count), 0xff, body->blocks.count * sizeof(u32));
    Indices work = {0};
    u64 pairs = 0;
    for (u32 value = 0; value < body->values.count && pairs <= MAX_LIVE_PAIRS; value++) {
        for (u32 at = all.first[value]; at; at = all.mentions.items[at].next) {
            const Mention *found = &all.mentions.items[at];
            if (found->writes)
                last_written[found->block] = value;
            else
                VEC_PUSH(&work, found->block);
        }
        pairs += spread_back(body, value, &work, last_written);
    }
    VEC_FREE(&work);
    free(last_written);
    free(all.first);
    VEC_FREE(&all.mentions);
    if (pairs > MAX_LIVE_PAIRS)
        return gs_fail(err, GS_UNSUPPORTED, "%s is too large: its basic blocks times their live registers exceed %d",
                       body->routine->function->name, MAX_LIVE_PAIRS);
    return GS_OK;
}

void define_all_registers(Body *body) {
    BodyBlock *entry = body->blocks.items;
    Nodes nodes = {0};
    VEC_PUSH(&nodes, entry->nodes.items[0]);
    FOR_EACH(value, &entry->live_in) {
        u32 zero = body_immediate(body, body_value(body, *value)->reg_class, 0);
        VEC_PUSH(&nodes, body_move(body, entry->nodes.items[0].insn, *value, zero));
    }
    for (u32 i = 1; i < entry->nodes.count; i++)
        VEC_PUSH(&nodes, entry->nodes.items[i]);
    block_replace_nodes(entry, nodes);
}

/* A set of uniform registers. `position` holds each member's index plus one. */
typedef struct {
    const Body *body;
    Indices members;
    u32 *position;
} UniformSet;

static void add_uniforms(UniformSet *set, const u32 *values, u32 count) {
    for (u32 i = 0; i < count; i++) {
        if (set->position[values[i]] || !is_register(set->body, values[i]) || body_value(set->body, values[i])->varies)
            continue;
        VEC_PUSH(&set->members, values[i]);
        set->position[values[i]] = set->members.count;
    }
}

static void remove_uniform(UniformSet *set, u32 value) {
    u32 position = set->position[value];
    if (!position || !set->members.count)
        return;
    u32 moved = set->members.items[position - 1] = set->members.items[--set->members.count];
    set->position[moved] = position;
    set->position[value] = 0;
}

void find_live_uniforms(Body *body) {
    UniformSet live = {.body = body, .position = NEW_ARRAY(u32, body->values.count)};
    FOR_EACH(block, &body->blocks) {
        FOR_EACH(to, &block->successors)
            add_uniforms(&live, body->blocks.items[*to].live_in.items, body->blocks.items[*to].live_in.count);
        for (u32 at = block->nodes.count; at-- > 0;) {
            Node *node = &block->nodes.items[at];
            for (u32 i = 0; i < node->dst_count; i++)
                remove_uniform(&live, node->dst[i]);
            add_uniforms(&live, node->src, node->src_count);
            if (at == 0 || node[-1].tally != NO_INDEX || (node->kind == NODE_WARP && node->tally != NO_INDEX)) {
                node->live_uniforms = arena_copy(&body->arena, live.members.items, live.members.count, sizeof(u32));
                node->live_uniform_count = live.members.count;
            }
        }
        while (live.members.count)
            remove_uniform(&live, VEC_LAST(&live.members));
    }
    VEC_FREE(&live.members);
    free(live.position);
}
