/* Lays out a frame. Registers whose lives don't overlap share a slot, so that a block stays in the host's cache. */
#include "sim/compile/body.h"

enum { MAX_FRAME_BYTES = 4 << 20, VECTOR_ALIGNMENT = 64 };

typedef enum { BANK_UNIFORM, BANK_PREDICATE, BANK_UNIFORM_PRESET, BANK_LANES32, BANK_LANES64, BANK_KINDS } Bank;

static const u32 slot_bytes[BANK_KINDS] = {8, 8, 8, 4 * WARP_SIZE, 8 * WARP_SIZE};

/* Node n reads at position 2n and writes at 2n + 1. */
typedef struct {
    u32 value, first, last;
} Life;

static Bank bank_of(const Value *value) {
    if (!value->varies)
        return value->source.kind == SOURCE_REGISTER && value->tier == TIER_WARP ? BANK_UNIFORM : BANK_UNIFORM_PRESET;
    return value->reg_class == REG_PRED ? BANK_PREDICATE : value->reg_class == REG_32 ? BANK_LANES32 : BANK_LANES64;
}

static void touch(Life *life, u32 position) {
    life->first = MIN(life->first, position);
    life->last = MAX(life->last, position);
}

static void touch_all(Life *lives, const u32 *values, u32 count, u32 position) {
    for (u32 i = 0; i < count; i++)
        touch(&lives[values[i]], position);
}

static void measure_lives(const Body *body, Life *lives) {
    const BodyBlock *blocks = body->blocks.items;
    u32 *starts = NEW_ARRAY(u32, body->blocks.count + 1);
    for (u32 b = 0; b < body->blocks.count; b++) {
        u32 position = starts[b];
        FOR_EACH(node, &blocks[b].nodes) {
            /* Only arithmetic is sure to read all its sources before it writes. */
            touch_all(lives, node->src, node->src_count, position + (node->kind != NODE_ALU));
            touch_all(lives, node->dst, node->dst_count, position + 1);
            position += 2;
        }
        starts[b + 1] = position;
    }
    for (u32 b = 0; b < body->blocks.count; b++) {
        const Indices *live = &blocks[b].live_in;
        u32 first = starts[MIN(b, blocks[b].waits_since)], last = starts[b];
        FOR_EACH(from, &blocks[b].predecessors) {
            first = MIN(first, starts[*from + 1] - 1);
            last = MAX(last, starts[*from + 1] - 1);
        }
        touch_all(lives, live->items, live->count, first);
        touch_all(lives, live->items, live->count, last);
    }
    free(starts);
}

static int compare_starts(const void *left, const void *right) {
    const Life *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->value > b->value) - (a->value < b->value);
}

static int compare_ends(const void *left, const void *right) {
    const Life *a = left, *b = right;
    return a->last != b->last ? (a->last > b->last) - (a->last < b->last)
                              : (a->value > b->value) - (a->value < b->value);
}

/* A linear scan that leaves each value's slot number in its offset. `lives` is sorted by start. */
static void number_slots(Body *body, const Life *lives, u32 count, u32 slots[BANK_KINDS]) {
    Life *by_end = arena_copy(&body->arena, lives, count, sizeof *lives);
    qsort(by_end, count, sizeof *by_end, compare_ends);
    Indices vacant[BANK_KINDS] = {0};
    for (u32 i = 0, ended = 0; i < count; i++) {
        for (; by_end[ended].last < lives[i].first; ended++) {
            const Value *dead = body_value(body, by_end[ended].value);
            VEC_PUSH(&vacant[bank_of(dead)], dead->offset);
        }
        Value *value = body_value(body, lives[i].value);
        Indices *spare = &vacant[bank_of(value)];
        value->offset = spare->count ? spare->items[--spare->count] : slots[bank_of(value)]++;
    }
    for (u32 bank = 0; bank < BANK_KINDS; bank++)
        VEC_FREE(&vacant[bank]);
}

static void record_preset(Body *body, const Value *value) {
    Preset preset = {{value->offset, value->reg_class, !value->varies}, value->source};
    if (value->tier != TIER_LAUNCH)
        VEC_PUSH(&body->routine->passing, preset);
    else if (value->source.kind != SOURCE_REGISTER)
        VEC_PUSH(&body->routine->lasting, preset);
}

static u64 lay_out_banks(Body *body, const u32 slots[BANK_KINDS], u64 starts[BANK_KINDS]) {
    Routine *routine = body->routine;
    u64 end = 0;
    for (Bank bank = 0; bank < BANK_KINDS; bank++) {
        if (bank == BANK_LANES32) {
            routine->descriptors_start = (u32)end;
            end += body->descriptor_count * sizeof(Descriptor);
            routine->descriptors_end = (u32)end;
            end = round_up(end, VECTOR_ALIGNMENT);
        }
        starts[bank] = end;
        end += (u64)slots[bank] * slot_bytes[bank];
    }
    routine->uniform_bytes = slots[BANK_UNIFORM] * slot_bytes[BANK_UNIFORM];
    routine->frame_bytes = (u32)end;
    return end;
}

GsStatus assign_slots(Body *body, GsError *err) {
    Life *lives = ARENA_ARRAY(&body->arena, Life, body->values.count);
    for (u32 value = 0; value < body->values.count; value++)
        lives[value] = (Life){value, NO_INDEX, 0};
    measure_lives(body, lives);
    u32 count = 0;
    for (u32 value = 0; value < body->values.count; value++)
        if (lives[value].first != NO_INDEX)
            lives[count++] = is_register(body, value) ? lives[value] : (Life){value, 0, NO_INDEX};
    qsort(lives, count, sizeof *lives, compare_starts);

    u32 slots[BANK_KINDS] = {0};
    u64 starts[BANK_KINDS];
    number_slots(body, lives, count, slots);
    if (lay_out_banks(body, slots, starts) > MAX_FRAME_BYTES)
        return gs_fail(err, GS_UNSUPPORTED, "%s keeps more than %d bytes of registers alive in a thread",
                       body->routine->function->name, MAX_FRAME_BYTES / WARP_SIZE);
    for (u32 i = 0; i < count; i++) {
        Value *value = body_value(body, lives[i].value);
        value->offset = (u32)starts[bank_of(value)] + value->offset * slot_bytes[bank_of(value)];
        if (!is_register(body, lives[i].value))
            record_preset(body, value);
    }
    return GS_OK;
}
