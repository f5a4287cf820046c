#include "sim/check/knowledge.h"

#include "sim/base/alloc.h"

struct Knowledge {
    u64 references;
    u64 prefix; /* the bits above `branch` that all its keys have; a leaf's key */
    u64 branch; /* the bit that picks a side; 0 in a leaf */
    union {
        Knowledge *sides[2];
        u64 time;
    };
};

static u64 bits_above(u64 key, u64 branch) {
    return key & ~(2 * branch - 1);
}

u64 knowledge_time(const Knowledge *knowledge, u64 key) {
    while (knowledge && knowledge->branch)
        knowledge = knowledge->sides[(key & knowledge->branch) != 0];
    return knowledge && knowledge->prefix == key ? knowledge->time : 0;
}

static Knowledge *retain(Knowledge *knowledge) {
    if (knowledge)
        knowledge->references++;
    return knowledge;
}

static void release(Knowledge *knowledge) {
    if (!knowledge || --knowledge->references)
        return;
    if (knowledge->branch) {
        release(knowledge->sides[0]);
        release(knowledge->sides[1]);
    }
    free(knowledge);
}

static Knowledge *create(Knowledge contents) {
    Knowledge *knowledge = must_realloc(NULL, 1, sizeof *knowledge);
    *knowledge = contents;
    knowledge->references = 1;
    return knowledge;
}

static bool has_sides(const Knowledge *tree, u64 branch, Knowledge *const sides[2]) {
    return tree->branch == branch && tree->sides[0] == sides[0] && tree->sides[1] == sides[1];
}

/* The part of a tree that belongs on one side of a branch at or above its own. */
static Knowledge *side_of(Knowledge *tree, u64 branch, u32 side) {
    if (tree->branch == branch)
        return tree->sides[side];
    return ((tree->prefix & branch) != 0) == side ? tree : NULL;
}

/* Returns an operand wherever it can, the second for choice, so that later joins find equal pointers. */
static Knowledge *joined(Knowledge *a, Knowledge *b) {
    if (a == b || !a || !b)
        return retain(b ? b : a);
    u64 branch = MAX(a->branch, b->branch), differences = a->prefix ^ b->prefix;
    if (differences)
        branch = MAX(branch, (u64)1 << (63 - __builtin_clzll(differences)));
    if (!branch)
        return retain(a->time > b->time ? a : b);
    Knowledge *sides[2];
    for (u32 side = 0; side < 2; side++)
        sides[side] = joined(side_of(a, branch, side), side_of(b, branch, side));
    Knowledge *same = has_sides(b, branch, sides) ? b : has_sides(a, branch, sides) ? a : NULL;
    if (!same)
        return create(
            (Knowledge){.prefix = bits_above(a->prefix, branch), .branch = branch, .sides = {sides[0], sides[1]}});
    same->sides[0]->references--;
    same->sides[1]->references--;
    return retain(same);
}

void knowledge_join(Knowledge **knowledge, Knowledge *other) {
    if (!other || other == *knowledge)
        return;
    Knowledge *old = *knowledge;
    *knowledge = joined(old, other);
    release(old);
}

void knowledge_add(Knowledge **knowledge, u64 key, u64 time) {
    if (knowledge_time(*knowledge, key) >= time)
        return;
    Knowledge *leaf = create((Knowledge){.prefix = key, .time = time});
    knowledge_join(knowledge, leaf);
    release(leaf);
}

void knowledge_clear(Knowledge **knowledge) {
    release(*knowledge);
    *knowledge = NULL;
}
