/* Holds each access against those remembered for its bytes. */
#include "sim/check/race.h"
#include "sim/isa/clones.h"

/* What is plainly ordered before a warp's access, in the units of stamps. */
typedef struct {
    Stamp over;  /* all below it */
    Stamp since; /* from here on, stamps are its block's: those below `phase`, and each thread's own */
    Stamp phase;
} Horizon;

/* One thread's, or a transfer's, access to part of a word. */
typedef struct {
    Checker *checker;
    Shadow *shadow;
    const Visit *visit; /* NULL for a transfer */
    Racer racer;
    u64 word;
    u32 bytes;
} Probe;

ALWAYS_INLINE bool is_plainly_ordered(Stamp cell, Horizon horizon, u32 thread) {
    s64 stamp = (s64)cell; /* a crowd is negative */
    return (stamp >= 0) & ((stamp < (s64)horizon.over) |
                           ((stamp >= (s64)horizon.since) &
                            ((stamp < (s64)horizon.phase) | ((cell & (STAMP_SPREAD | STAMP_THREAD)) == thread))));
}

VECTOR_CLONES static bool row_is_plainly_ordered(const Stamp *cells, const Horizon *horizon, u32 first_thread) {
    Horizon own = *horizon;
    u64 doubts = 0;
    for (u64 lane = 0; lane < WARP_SIZE; lane++)
        doubts |= !is_plainly_ordered(cells[lane], own, first_thread + (u32)lane);
    return !doubts;
}

VECTOR_CLONES static void stamp_row(Stamp *cells, Stamp first) {
    for (u64 lane = 0; lane < WARP_SIZE; lane++)
        cells[lane] = first + lane;
}

static bool defeats_update(AccessClass update, AccessClass other, bool same_block) {
    return update.updates && (other.writes || (other.carries_data && same_block));
}

/* Whether two accesses need to be ordered. A flag may be polled by a kernel and set by a copy, or the reverse. */
static bool conflict(const Racer *a, const Racer *b, FindingKind *kind) {
    bool same_block = a->event.stint->block_id == b->event.stint->block_id;
    const Racer *in_kernel = a->event.stint->operation->plan ? a : b, *other = in_kernel == a ? b : a;
    *kind = b->event.stint->operation->kind == TRANSFER_FREE ? FINDING_USE_AFTER_FREE : FINDING_DATA_RACE;
    if (!a->class.writes && !b->class.writes)
        return false;
    if (!other->event.stint->operation->plan && in_kernel->class.strong)
        return in_kernel->class.writes && other->class.writes;
    if (!morally_strong(a->class, b->class, same_block))
        return true;
    *kind = FINDING_VOLATILE_RACE;
    return (a->class.guarded && b->class.guarded) || defeats_update(a->class, b->class, same_block) ||
           defeats_update(b->class, a->class, same_block);
}

static Racer racer_of(Checker *checker, Stamp stamp, u32 byte) {
    const Stint *stint = history_stint(checker, stamp_time(stamp));
    AccessClass class = stamp_class(stint->operation, stamp);
    return (Racer){{stint, stamp_thread(stamp, class, byte), stamp_time(stamp)}, class, stamp_site(stamp)};
}

static bool happens_before(const Probe *probe, Event event) {
    if (probe->visit)
        return sync_orders(probe->checker, event, probe->visit->block, probe->racer.event.thread);
    const Operation *transfer = probe->racer.event.stint->operation;
    return event.stint->operation == transfer || operation_precedes(event.stint->operation, transfer);
}

/* A strong write also comes before all that follows a strong read of its value, unless that was only by luck. */
static bool was_observed(const Probe *probe, const Racer *write, const Members *members, u32 index, u32 byte) {
    for (u32 i = index + 1; write->class.strong && write->class.writes && i < members->count; i++) {
        if (!(stamp_bytes(members->stamps[i]) >> byte & 1))
            continue;
        Racer read = racer_of(probe->checker, members->stamps[i], byte);
        bool same_block = read.event.stint->block_id == write->event.stint->block_id;
        if (read.class.observes && !read.class.peeks && morally_strong(read.class, write->class, same_block) &&
            happens_before(probe, read.event))
            return true;
    }
    return false;
}

/* The byte that a lane is about to store at `offset` in the shadow; or -1 if it stores none there. */
static int byte_stored(const Visit *visit, u32 lane, u64 offset) {
    const OpDetail *detail = op_detail(visit->warp, visit->op);
    const Pattern *pattern = visit->request->pattern;
    u64 position = offset - visit->offset - pattern->offsets[lane];
    u32 element_bytes = detail->insn->access.element_bytes;
    if (!(pattern->lanes >> lane & 1) || position >= pattern->width)
        return -1;
    u64 element = slot_read(visit->warp->regs, detail->src[ACCESS_DATA + position / element_bytes], lane);
    return (u8)(element >> position % element_bytes * 8);
}

/* The earlier value is in memory, unless a lower lane of this very instruction stores it. */
static bool stores_same_value(const Probe *probe, const Racer *earlier, u32 bytes) {
    const Visit *visit = probe->visit;
    const Racer *later = &probe->racer;
    if (!visit || earlier->class.reads || later->class.reads)
        return false;
    bool together = earlier->event.time == later->event.time && earlier->site == later->site &&
                    earlier->event.thread / WARP_SIZE == visit->warp->index;
    FOR_EACH_BIT(byte, bytes) {
        u64 offset = probe->word * WORD_BYTES + byte;
        int before = together ? byte_stored(visit, earlier->event.thread % WARP_SIZE, offset) : -1;
        if (before < 0)
            before = visit->request->bytes[offset - visit->offset];
        if (before != byte_stored(visit, later->event.thread % WARP_SIZE, offset))
            return false;
    }
    return true;
}

/* A kernel that stays and waits for flags may be ordered with other work by the host, whose accesses are not seen. */
static bool host_may_order(const Operation *a, const Operation *b) {
    const Operation *first = a->start < b->start ? a : b, *second = first == a ? b : a;
    return a != b && (!first->ended || first->finish > second->start) &&
           (first->polls_host || (first->polls && !second->plan));
}

/* Volatile accesses make no data race, so they are let off where they do no harm. */
static bool is_harmless(const Race *race) {
    if (host_may_order(race->earlier.event.stint->operation, race->later.event.stint->operation))
        return true;
    if (race->kind != FINDING_VOLATILE_RACE)
        return false;
    return (race->same_value && !race->earlier.class.updates && !race->later.class.updates) ||
           sync_was_signalled(race->earlier.event, race->visit->block, race->later.event.thread);
}

static void examine_cell(const Probe *probe, Stamp cell) {
    Members members;
    cell_members(probe->shadow, cell, &members);
    u64 horizon = probe->racer.event.stint->operation->horizon;
    for (u32 i = 0; i < members.count; i++) {
        Stamp stamp = members.stamps[i];
        u32 shared_bytes = stamp_time(stamp) < horizon ? 0 : stamp_bytes(stamp) & probe->bytes;
        FOR_EACH_BIT(byte, stamp & STAMP_SPREAD ? shared_bytes : shared_bytes & -shared_bytes) {
            Racer earlier = racer_of(probe->checker, stamp, byte);
            FindingKind kind;
            if (!conflict(&earlier, &probe->racer, &kind) || happens_before(probe, earlier.event) ||
                was_observed(probe, &earlier, &members, i, byte))
                continue;
            Race race = {kind,
                         earlier,
                         probe->racer,
                         probe->shadow,
                         probe->word * WORD_BYTES + byte,
                         stores_same_value(probe, &earlier, shared_bytes),
                         probe->visit};
            if (is_harmless(&race))
                break;
            race.same_value &= kind == FINDING_DATA_RACE;
            race_report(&race);
            break;
        }
    }
}

static __attribute__((noinline)) void examine_word(const Visit *visit, Stamp cell, u64 word, Stamp own) {
    Probe probe = {visit->checker, visit->shadow, visit, racer_of(visit->checker, own, 0), word, stamp_bytes(own)};
    examine_cell(&probe, cell);
}

static __attribute__((noinline)) void replace_write(const Visit *visit, Stamp *cell, Stamp own) {
    const BlockCheck *block = visit->block;
    cell_remember(visit->shadow, cell, own,
                  &(Actor){block->operation, block->id, block->since, block->phase, visit->plan->class, false});
}

/* Holds a request against one plane, and with `records` leaves its stamps there. */
ALWAYS_INLINE void scan(const Visit *visit, Stamp *plane, const Horizon *horizon, Stamp stamp, bool records) {
    const Pattern *pattern = visit->request->pattern;
    u32 first_thread = stamp & STAMP_THREAD, width = pattern->width;
    Stamp *row = plane + visit->offset / WORD_BYTES;
    if (pattern->kind == PATTERN_DENSE && width == WORD_BYTES && row_is_plainly_ordered(row, horizon, first_thread)) {
        if (records)
            stamp_row(row, stamp | STAMP_BYTES);
        return;
    }
    FOR_EACH_BIT(lane, pattern->lanes) {
        u64 start = visit->offset + pattern->offsets[lane];
        u32 bytes = width >= WORD_BYTES ? WHOLE_WORD : ((1U << width) - 1) << start % WORD_BYTES;
        Stamp own = (stamp + lane) | (Stamp)bytes << BYTES_SHIFT;
        FOR_EACH_WORD(word, start, start + width) {
            Stamp cell = plane[word];
            bool ordered = is_plainly_ordered(cell, *horizon, first_thread + lane);
            if (!ordered && (cell & STAMP_CROWD || cell & own & STAMP_BYTES))
                examine_word(visit, cell, word, own);
            if (records && ordered && !(cell & ~own & STAMP_BYTES))
                plane[word] = own;
            else if (records)
                replace_write(visit, &plane[word], own);
            else if (cell & STAMP_CROWD && is_plain_write(visit->plan->class))
                cell_forget(visit->shadow, &plane[word], bytes);
        }
    }
}

/* The time of the latest access for the second plane that one of this class could race with. */
ALWAYS_INLINE u64 last_rival(const Shadow *shadow, AccessClass class) {
    bool tolerates_own = class.strong && !class.updates && !class.guarded && (class.device_wide || !shadow->allocation);
    u64 write =
        tolerates_own && class.bits == shadow->strong_class.bits ? shadow->last_other_class : shadow->last_strong_write;
    return class.writes ? MAX(write, shadow->last_read) : write;
}

ALWAYS_INLINE void note_time(Shadow *shadow, AccessClass class, u64 now) {
    if (!class.writes) {
        shadow->last_read = now;
    } else if (!class.strong) {
        shadow->last_plain_write = now;
    } else {
        if (class.bits != shadow->strong_class.bits)
            shadow->last_other_class = shadow->last_strong_write;
        shadow->strong_class = class;
        shadow->last_strong_write = now;
    }
}

static __attribute__((noinline)) void scan_planes(const Visit *visit, Stamp stamp, u64 over) {
    Shadow *shadow = visit->shadow;
    const BlockCheck *block = visit->block;
    AccessClass class = visit->plan->class;
    Horizon horizon = {over << TIME_SHIFT, (shadow->allocation ? block->since : 0) << TIME_SHIFT,
                       block->phase << TIME_SHIFT};
    if (is_plain_write(class))
        shadow_retract_read(visit);
    shadow_flush_for(shadow, visit->offset, visit->request->pattern->span, class.writes);
    if (shadow->planes[PLANE_OTHERS] && last_rival(shadow, class) >= over)
        scan(visit, shadow->planes[PLANE_OTHERS], &horizon, stamp, false);
    if (!is_plain_write(class) && shadow->planes[PLANE_WRITES] && shadow->last_plain_write >= over)
        scan(visit, shadow->planes[PLANE_WRITES], &horizon, stamp, false);
    if (is_plain_write(class) && shadow_plane(shadow, PLANE_WRITES))
        scan(visit, shadow->planes[PLANE_WRITES], &horizon, stamp, true);
}

ALWAYS_INLINE void check_request(const Visit *visit) {
    Shadow *shadow = visit->shadow;
    AccessClass class = visit->plan->class;
    u64 now = visit->checker->now, over = shadow->allocation ? visit->block->operation->horizon : shadow->floor;
    Stamp stamp = stamp_make(now, visit->plan->site, thread_of(visit->warp, 0));
    bool in_doubt = is_plain_write(class) || MAX(shadow->last_plain_write, last_rival(shadow, class)) >= over;
    if (in_doubt)
        scan_planes(visit, stamp, over);
    if (!is_plain_write(class))
        shadow_defer(visit, stamp);
    note_time(shadow, class, now);
}

/* Only plain writes are held against the other lanes of their own request. */
static __attribute__((noinline)) void check_lane_by_lane(const Visit *visit) {
    Pattern pattern = *visit->request->pattern;
    Request request = *visit->request;
    Visit single = *visit;
    pattern.kind = PATTERN_SCATTERED;
    request.pattern = &pattern;
    single.request = &request;
    FOR_EACH_BIT(lane, visit->request->pattern->lanes) {
        pattern.lanes = 1U << lane;
        check_request(&single);
    }
}

void races_check_access(const Visit *visit) {
    if (UNLIKELY(visit->plan->class.updates) && lanes_may_collide(visit->request->pattern))
        check_lane_by_lane(visit);
    else
        check_request(visit);
}

void races_check_row(Checker *checker, Shadow *shadow, u64 offset, u64 bytes, bool writes) {
    Stamp stamp = stamp_make(checker->now, writes ? TRANSFER_WRITES : TRANSFER_READS, 0);
    Probe probe = {.checker = checker, .shadow = shadow, .racer = racer_of(checker, stamp, 0)};
    u64 horizon = checker->transfer->horizon, end = offset + bytes;
    if (MAX(shadow->last_plain_write, last_rival(shadow, probe.racer.class)) >= horizon) {
        shadow_flush_for(shadow, offset, bytes, writes);
        for (PlaneKind kind = 0; kind < PLANES; kind++) {
            const Stamp *plane = shadow->planes[kind];
            FOR_EACH_WORD(word, offset, plane ? end : 0) {
                probe.word = word;
                probe.bytes = bytes_within(word, offset, end);
                if (plane[word] >= horizon << TIME_SHIFT)
                    examine_cell(&probe, plane[word]);
            }
        }
    }
    shadow_defer_row(shadow, stamp, offset, bytes);
    note_time(shadow, probe.racer.class, checker->now);
}
