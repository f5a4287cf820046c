#include "sim/explore/shapes.h"

#include <string.h>

enum { SMALLEST_SLOT = 8 };

typedef struct {
    const Op *const *items;
    u32 count;
} Targets;

static Targets targets_of(const Kernel *kernel, u32 at) {
    const OpDetail *detail = &kernel->details[at];
    if (detail->kind == NODE_SWITCH)
        return (Targets){detail->cases, detail->insn->table.count};
    return (Targets){kernel->ops[at].targets, detail->kind == NODE_BRANCH ? 2 : detail->kind == NODE_JUMP};
}

/* Operations lie in an order where the ways of a branch come before the place where they join. Nothing
 * gets ahead of a loop, which may not end. */
static const Op *find_join(const Kernel *kernel, u32 branch) {
    const Op *join = &kernel->ops[branch + 1];
    for (u32 at = branch; &kernel->ops[at] < join; at++) {
        Targets targets = targets_of(kernel, at);
        if (!targets.count && node_ends_block(kernel->details[at].kind))
            return NULL;
        FOR_EACH(target, &targets) {
            if (*target <= &kernel->ops[at])
                return NULL;
            join = MAX(join, *target);
        }
    }
    return join;
}

/* Sets of registers, as a bit for each offset in a frame. */
typedef struct {
    const Kernel *kernel;
    u32 words;
    u64 **at_target; /* for each operation that is jumped to, those whose values matter there */
    u64 *current;
} Liveness;

/* Returns whether it was a member. */
static bool set_member(u64 *set, Slot slot, bool member) {
    u32 bit = slot.offset / SMALLEST_SLOT;
    bool was = set[bit / 64] >> bit % 64 & 1;
    set[bit / 64] ^= (u64)(was != member) << bit % 64;
    return was;
}

/* How long a thread sleeps doesn't matter, so a loop that backs off still repeats itself. */
static void step_back(Liveness *liveness, u32 at) {
    const OpDetail *detail = &liveness->kernel->details[at];
    Targets targets = targets_of(liveness->kernel, at);
    if (node_ends_block(detail->kind))
        memset(liveness->current, 0, liveness->words * sizeof(u64));
    FOR_EACH(target, &targets)
        for (u32 i = 0; i < liveness->words; i++)
            liveness->current[i] |= liveness->at_target[*target - liveness->kernel->ops][i];
    bool matters = detail->kind != NODE_ALU && detail->kind != NODE_SPREAD && detail->kind != NODE_LANE;
    for (u32 i = 0; i < detail->dst_count; i++)
        matters |= set_member(liveness->current, detail->dst[i], false);
    for (u32 i = 0; matters && detail->kind != NODE_POLL && detail->kind != NODE_CLOCK && i < detail->src_count; i++)
        set_member(liveness->current, detail->src[i], true);
}

static void find_live_registers(Liveness *liveness) {
    size_t size = liveness->words * sizeof(u64);
    for (bool changed = true; changed;) {
        changed = false;
        for (u32 at = liveness->kernel->op_count; at-- > 0;) {
            step_back(liveness, at);
            if (liveness->at_target[at] && memcmp(liveness->at_target[at], liveness->current, size) != 0) {
                memcpy(liveness->at_target[at], liveness->current, size);
                changed = true;
            }
        }
    }
}

static void find_carried(const Kernel *kernel, u32 header, u64 *live, OpShape *shape) {
    for (u32 at = header; &kernel->ops[at] <= shape->latch; at++)
        for (u32 i = 0; i < kernel->details[at].dst_count; i++)
            if (set_member(live, kernel->details[at].dst[i], false))
                VEC_PUSH(&shape->carried, kernel->details[at].dst[i]);
}

OpShape *shapes_find(const Kernel *kernel) {
    OpShape *shapes = NEW_ARRAY(OpShape, kernel->op_count);
    Arena arena = {0};
    Liveness liveness = {.kernel = kernel, .at_target = ARENA_ARRAY(&arena, u64 *, kernel->op_count)};
    for (u32 i = 0; i < kernel->program->function_count; i++)
        liveness.words = MAX(liveness.words, kernel->routines[i].frame_bytes / SMALLEST_SLOT / 64 + 1);
    liveness.current = ARENA_ARRAY(&arena, u64, liveness.words);
    for (u32 at = 0; at < kernel->op_count; at++) {
        Targets targets = targets_of(kernel, at);
        FOR_EACH(target, &targets) {
            u32 to = (u32)(*target - kernel->ops);
            if (!liveness.at_target[to])
                liveness.at_target[to] = ARENA_ARRAY(&arena, u64, liveness.words);
            if (to <= at)
                shapes[to].latch = &kernel->ops[at];
        }
        if (targets.count > 1)
            shapes[at].join = find_join(kernel, at);
    }
    find_live_registers(&liveness);
    for (u32 at = 0, loops = 0; at < kernel->op_count; at++) {
        if (!shapes[at].latch)
            continue;
        shapes[at].loop = ++loops;
        find_carried(kernel, at, liveness.at_target[at], &shapes[at]);
    }
    arena_free(&arena);
    return shapes;
}

void shapes_free(const Kernel *kernel, OpShape *shapes) {
    for (u32 i = 0; i < kernel->op_count; i++)
        VEC_FREE(&shapes[i].carried);
    free(shapes);
}
