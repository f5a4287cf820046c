/* The log of accesses that have yet to reach their cells. Most never do: a barrier or the host's wait comes first. */
#include "sim/check/shadow.h"

#include <string.h>

/* Once logs have taken this much memory, one that is full is emptied and grows no more. */
enum { PENDING_BUDGET = 32 << 20, SMALL_LOG = 256, SHAPE_BITS = 64 - TIME_BITS };

static u64 log_bytes(const Shadow *shadow) {
    return shadow->pending.capacity * sizeof(Pending) + shadow->shapes.capacity * sizeof(Shape);
}

static void discard(Shadow *shadow) {
    shadow->pending.count = shadow->shapes.count = 0;
    shadow->pending_start = shadow->pending_end = 0;
    shadow->pending_writes = false;
}

void shadow_free_pending(Shadow *shadow) {
    shadow->checker->pending_bytes -= log_bytes(shadow);
    VEC_FREE(&shadow->pending);
    VEC_FREE(&shadow->shapes);
}

static const Shape *shape_of(const Shadow *shadow, const Pending *entry) {
    return &shadow->shapes.items[entry->extent & ((1U << SHAPE_BITS) - 1)];
}

ALWAYS_INLINE void enter_range(Shadow *shadow, Stamp *plane, u64 start, u64 end, Stamp stamp, const Actor *actor) {
    Stamp over = MAX(shadow_floor(shadow), 1) << TIME_SHIFT;
    FOR_EACH_WORD(word, start, end) {
        Stamp own = stamp | (Stamp)bytes_within(word, start, end) << BYTES_SHIFT;
        if (plane[word] < over)
            plane[word] = own;
        else if (!cell_is_saturated(shadow, plane[word], own, actor))
            cell_remember(shadow, &plane[word], own, actor);
    }
}

static void enter(Shadow *shadow, const Pending *entry) {
    const Stint *stint = history_stint(shadow->checker, stamp_time(entry->stamp));
    const Operation *operation = stint->operation;
    Actor actor = {operation,
                   stint->block_id,
                   stint->start,
                   operation->plan ? entry->extent >> SHAPE_BITS : 0,
                   stamp_class(operation, entry->stamp),
                   operation->ended || stint != &VEC_LAST(&shadow->checker->stints)};
    Stamp *plane = shadow_plane(shadow, is_plain_write(actor.class) ? PLANE_WRITES : PLANE_OTHERS);
    if (!plane)
        return;
    if (!operation->plan)
        return enter_range(shadow, plane, entry->offset, entry->offset + entry->extent, entry->stamp, &actor);
    const Shape *shape = shape_of(shadow, entry);
    FOR_EACH_BIT(lane, shape->lanes) {
        u64 start = entry->offset + shape->offsets[lane];
        enter_range(shadow, plane, start, start + shape->width, entry->stamp + lane, &actor);
    }
}

static void flush(Shadow *shadow) {
    u64 floor = shadow_floor(shadow);
    FOR_EACH(entry, &shadow->pending)
        if (stamp_time(entry->stamp) >= floor)
            enter(shadow, entry);
    discard(shadow);
}

void shadow_flush_for(Shadow *shadow, u64 offset, u64 bytes, bool writes) {
    if ((writes || shadow->pending_writes) && offset < shadow->pending_end && offset + bytes > shadow->pending_start)
        flush(shadow);
}

static __attribute__((noinline)) void make_room(Shadow *shadow) {
    u64 before = log_bytes(shadow);
    if (shadow->checker->pending_bytes > PENDING_BUDGET && shadow->pending.count >= SMALL_LOG)
        return flush(shadow);
    if (shadow->pending.count == shadow->pending.capacity)
        shadow->pending.items = vec_grown(shadow->pending.items, &shadow->pending.capacity, sizeof(Pending));
    if (shadow->shapes.count == shadow->shapes.capacity)
        shadow->shapes.items = vec_grown(shadow->shapes.items, &shadow->shapes.capacity, sizeof(Shape));
    shadow->checker->pending_bytes += log_bytes(shadow) - before;
}

ALWAYS_INLINE Pending *open_entry(Shadow *shadow, u64 offset, u64 bytes, bool writes) {
    if (shadow->pending.count && stamp_time(VEC_LAST(&shadow->pending).stamp) < shadow_floor(shadow))
        discard(shadow);
    if (UNLIKELY(shadow->pending.count == shadow->pending.capacity || shadow->shapes.count == shadow->shapes.capacity))
        make_room(shadow);
    shadow->pending_start = shadow->pending.count ? MIN(shadow->pending_start, offset) : offset;
    shadow->pending_end = MAX(shadow->pending_end, offset + bytes);
    shadow->pending_writes |= writes;
    return &shadow->pending.items[shadow->pending.count++];
}

ALWAYS_INLINE bool has_shape(const Pattern *pattern, const Shape *shape) {
    return shape->lanes == pattern->lanes && shape->width == pattern->width &&
           memcmp(shape->offsets, pattern->offsets, sizeof shape->offsets) == 0;
}

void shadow_defer(const Visit *visit, Stamp stamp) {
    Shadow *shadow = visit->shadow;
    const Pattern *pattern = visit->request->pattern;
    Pending *entry = open_entry(shadow, visit->offset, pattern->span, visit->plan->class.writes);
    u32 index = visit->plan->last_shape;
    if (index >= shadow->shapes.count || !has_shape(pattern, &shadow->shapes.items[index])) {
        index = visit->plan->last_shape = shadow->shapes.count++;
        Shape *shape = &shadow->shapes.items[index];
        memcpy(shape->offsets, pattern->offsets, sizeof shape->offsets);
        shape->lanes = pattern->lanes;
        shape->width = pattern->width;
    }
    *entry = (Pending){stamp, visit->offset, visit->block->phase << SHAPE_BITS | index};
}

void shadow_defer_row(Shadow *shadow, Stamp stamp, u64 offset, u64 bytes) {
    *open_entry(shadow, offset, bytes, stamp_site(stamp) == TRANSFER_WRITES) = (Pending){stamp, offset, bytes};
}

/* Not where lanes collide: there one lane's read races with another's write. */
void shadow_retract_read(const Visit *visit) {
    Shadow *shadow = visit->shadow;
    const Pattern *pattern = visit->request->pattern;
    enum { REACH = 2 }; /* the other operand may have been read since */
    for (u32 i = shadow->pending.count; i > 0 && i + REACH > shadow->pending.count; i--) {
        Pending *entry = &shadow->pending.items[i - 1];
        if (entry->offset == visit->offset && stamp_time(entry->stamp) >= visit->block->since &&
            (entry->stamp & STAMP_THREAD) == thread_of(visit->warp, 0) && !shadow->pending_writes &&
            has_shape(pattern, shape_of(shadow, entry)) && !lanes_may_collide(pattern)) {
            *entry = VEC_LAST(&shadow->pending);
            if (--shadow->pending.count == 0)
                discard(shadow);
            return;
        }
    }
}
