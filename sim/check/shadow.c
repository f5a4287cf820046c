#include "sim/check/shadow.h"

#include <string.h>

/* Once crowds have taken this much memory they stay small, and a shadow with a large share of it gets no more. */
enum { CROWD_BUDGET = 64 << 20, LARGE_SHARE = 4 << 20, SMALL_CROWD = 3 };

static u32 crowd_limit(const Shadow *shadow) {
    if (shadow->checker->crowd_bytes <= CROWD_BUDGET)
        return MAX_CROWD;
    return shadow->crowd_bytes > LARGE_SHARE ? 1 : SMALL_CROWD;
}

static u64 plane_bytes(const Shadow *shadow) {
    return (shadow->size / WORD_BYTES + 1) * sizeof(Stamp);
}

Shadow *shadow_create(Checker *checker, const Allocation *allocation, u64 size) {
    Shadow *shadow = NEW(Shadow);
    shadow->checker = checker;
    shadow->allocation = allocation;
    shadow->size = size;
    return shadow;
}

void shadow_destroy(void *context) {
    Shadow *shadow = context;
    for (PlaneKind kind = 0; kind < PLANES; kind++)
        free_lazily(shadow->planes[kind], plane_bytes(shadow));
    shadow_free_pending(shadow);
    shadow->checker->crowd_bytes -= shadow->crowd_bytes;
    arena_free(&shadow->crowds);
    free_lazily(shadow->granules, heap_granules_bytes(shadow));
    definedness_free(&shadow->defined);
    free(shadow);
}

Stamp *shadow_plane(Shadow *shadow, PlaneKind kind) {
    if (!shadow->planes[kind] && !(shadow->planes[kind] = calloc_lazily(plane_bytes(shadow))))
        shadow->checker->failure = "the host has no room for the record of accesses";
    return shadow->planes[kind];
}

/* A crowd is a count and that many stamps, in room for 3, 7, 15, 31 or 63. */
static Stamp *crowd_of(Stamp cell) {
    return (Stamp *)(uintptr_t)(cell & ~STAMP_CROWD); // NOLINT(performance-no-int-to-ptr)
}

static u32 crowd_size(u64 count) {
    return 30 - (u32)__builtin_clz((u32)count);
}

static Stamp *crowd_allocate(Shadow *shadow, u32 size) {
    Stamp *crowd = shadow->spare_crowds[size];
    if (crowd) {
        shadow->spare_crowds[size] = crowd_of(crowd[0]);
        return crowd;
    }
    u32 words = 4U << size;
    shadow->crowd_bytes += words * sizeof(Stamp);
    shadow->checker->crowd_bytes += words * sizeof(Stamp);
    return ARENA_ARRAY(&shadow->crowds, Stamp, words);
}

void cell_members(const Shadow *shadow, Stamp cell, Members *members) {
    u64 floor = MAX(shadow_floor(shadow), 1);
    const Stamp *stamps = cell & STAMP_CROWD ? crowd_of(cell) + 1 : &cell;
    u32 count = cell & STAMP_CROWD ? (u32)crowd_of(cell)[0] : 1;
    members->count = 0;
    for (u32 i = 0; i < count; i++)
        if (stamp_time(stamps[i]) >= floor)
            members->stamps[members->count++] = stamps[i];
}

void cell_assign(Shadow *shadow, Stamp *cell, const Members *members) {
    if (*cell & STAMP_CROWD) {
        Stamp *old = crowd_of(*cell), **spare = &shadow->spare_crowds[crowd_size(old[0])];
        old[0] = (uintptr_t)*spare;
        *spare = old;
    }
    if (members->count < 2) {
        *cell = members->count ? members->stamps[0] : 0;
        return;
    }
    Stamp *crowd = crowd_allocate(shadow, crowd_size(members->count));
    crowd[0] = members->count;
    for (u32 i = 0; i < members->count; i++)
        crowd[1 + i] = members->stamps[i];
    *cell = STAMP_CROWD | (uintptr_t)crowd;
}

void cell_forget(Shadow *shadow, Stamp *cell, u32 bytes) {
    Members members;
    cell_members(shadow, *cell, &members);
    u32 kept = 0;
    for (u32 i = 0; i < members.count; i++)
        if (stamp_bytes(members.stamps[i]) & ~bytes)
            members.stamps[kept++] = members.stamps[i] & ~((Stamp)bytes << BYTES_SHIFT);
    members.count = kept;
    cell_assign(shadow, cell, &members);
}

void shadow_forget(Shadow *shadow, u64 offset, u64 bytes) {
    shadow_flush_for(shadow, offset, bytes, true);
    for (PlaneKind kind = 0; kind < PLANES; kind++)
        FOR_EACH_WORD(word, offset, shadow->planes[kind] ? offset + bytes : 0)
            if (shadow->planes[kind][word])
                cell_forget(shadow, &shadow->planes[kind][word], WHOLE_WORD);
}

u64 shadow_last_plain_write(const Shadow *shadow, u64 offset) {
    const Stamp *plane = shadow->planes[PLANE_WRITES];
    Stamp cell = plane ? plane[offset / WORD_BYTES] : 0;
    if (cell & STAMP_CROWD)
        cell = crowd_of(cell)[crowd_of(cell)[0]];
    return stamp_bytes(cell) >> offset % WORD_BYTES & 1 ? stamp_time(cell) : 0;
}

/* How an earlier access stands to a new one. */
typedef enum {
    KIN_NONE,       /* it could race with something that the new one can't, or the other way round */
    KIN_SUPERSEDED, /* all that races with it also races with the new one */
    KIN_SUFFICIENT, /* the other way round */
    KIN_PEER,       /* of the same block and phase, and ordered with the new one by barriers alone */
} Kinship;

/* Without fences, blocks are never ordered with each other, so any block that has ended stands for all later ones.
 * A strong write may yet be observed, though. */
static bool ended_blocks_suffice(const Actor *actor) {
    const Plan *plan = actor->operation->plan;
    return plan && !plan->releases && !actor->operation->interleaved && !(actor->class.strong && plan->observes);
}

static Kinship kinship(const Shadow *shadow, Stamp old, Stamp stamp, const Actor *actor) {
    u64 time = stamp_time(old);
    const Stint *stint = time >= actor->since ? NULL : history_stint(shadow->checker, time);
    const Operation *operation = stint ? stint->operation : actor->operation;
    AccessClass class = stamp_class(operation, old);
    bool own_block = !stint || stint->block_id == actor->block_id;
    if (class.bits != actor->class.bits && (class.strong || actor->class.strong))
        return KIN_NONE;
    if (class.observes && !class.peeks && class.writes && (own_block || class.device_wide))
        return KIN_SUPERSEDED; /* the new update has observed it */
    if (operation != actor->operation)
        return operation_precedes(operation, actor->operation) ? KIN_SUPERSEDED : KIN_NONE;
    if (!own_block || (actor->has_ended && !class.strong && ended_blocks_suffice(actor)))
        return ended_blocks_suffice(actor) ? KIN_SUFFICIENT : KIN_NONE;
    if (time < actor->phase || (!(old & STAMP_SPREAD) && (old & STAMP_THREAD) == (stamp & STAMP_THREAD)))
        return KIN_SUPERSEDED;
    const Plan *plan = operation->plan;
    return plan && !plan->releases && !plan->counts && !(class.strong && plan->observes) ? KIN_PEER : KIN_NONE;
}

/* Narrow accesses by one thread, or by threads in a row, share a stamp. */
static bool merge_bytes(Stamp *old, Stamp stamp, u32 width) {
    if (width >= WORD_BYTES || *old >> SITE_SHIFT != stamp >> SITE_SHIFT || *old & stamp & STAMP_BYTES)
        return false;
    u64 distance = (stamp & STAMP_THREAD) - (*old & STAMP_THREAD);
    bool in_row = distance == lowest_bit(stamp_bytes(stamp)) / width &&
                  (*old & STAMP_SPREAD || stamp_bytes(*old) == (1U << width) - 1);
    if (!in_row && (distance || *old & STAMP_SPREAD))
        return false;
    *old |= (stamp & STAMP_BYTES) | (in_row ? STAMP_SPREAD : 0);
    return true;
}

/* A full crowd loses its oldest. */
static void append(const Shadow *shadow, Members *members, Stamp stamp, const Actor *actor) {
    for (u32 i = members->count; i-- > 0 && stamp_time(members->stamps[i]) == stamp_time(stamp);)
        if (merge_bytes(&members->stamps[i], stamp, actor->class.width))
            return;
    if (members->count >= crowd_limit(shadow)) {
        members->count--;
        memmove(members->stamps, members->stamps + 1, members->count * sizeof(Stamp));
    }
    members->stamps[members->count++] = stamp;
}

/* Whether the peers so far leave no thread of the block that is ordered with them all. */
static bool peers_suffice(Stamp *first_peer, Stamp peer, const Plan *plan) {
    if (peer & STAMP_SPREAD)
        return false;
    u32 shift = plan->syncs_warps ? lowest_bit(WARP_SIZE) : 0;
    if (*first_peer)
        return ((*first_peer ^ peer) & STAMP_THREAD) >> shift != 0;
    *first_peer = peer;
    return false;
}

void cell_remember(Shadow *shadow, Stamp *cell, Stamp stamp, const Actor *actor) {
    Members members;
    cell_members(shadow, *cell, &members);
    Stamp bytes = stamp & STAMP_BYTES, first_peer = 0;
    u32 kept = 0;
    for (u32 i = 0; i < members.count; i++) {
        Stamp old = members.stamps[i];
        Kinship kin = !(old & bytes)                 ? KIN_NONE
                      : is_plain_write(actor->class) ? KIN_SUPERSEDED
                                                     : kinship(shadow, old, stamp, actor);
        bool covers = (old & bytes) == bytes;
        if (covers &&
            (kin == KIN_SUFFICIENT || (kin == KIN_PEER && peers_suffice(&first_peer, old, actor->operation->plan))))
            return;
        old &= kin == KIN_SUPERSEDED ? ~bytes : ~(Stamp)0;
        if (old & STAMP_BYTES)
            members.stamps[kept++] = old;
    }
    members.count = kept;
    append(shadow, &members, stamp, actor);
    cell_assign(shadow, cell, &members);
}

bool cell_is_saturated(const Shadow *shadow, Stamp cell, Stamp stamp, const Actor *actor) {
    if (!(cell & STAMP_CROWD))
        return stamp_time(cell) >= actor->operation->start && (stamp_time(cell) < actor->since || actor->has_ended) &&
               stamp_site(cell) == stamp_site(stamp) && !(stamp & ~cell & STAMP_BYTES) && ended_blocks_suffice(actor);
    const Stamp *crowd = crowd_of(cell);
    Stamp last = crowd[crowd[0]];
    return crowd[0] >= crowd_limit(shadow) && !actor->class.strong && !actor->class.writes &&
           stamp_time(crowd[1]) >= MAX(actor->operation->start, shadow->floor) &&
           (stamp_time(last) >= actor->phase || stamp_time(last) < actor->since) &&
           stamp_site(last) == stamp_site(stamp) && !(stamp & ~last & STAMP_BYTES);
}
