/* The accesses that later ones could race with, for each word of an allocation or of a block's shared memory.
 *
 * Two planes have a cell for each word: one for plain writes, and one for reads and strong writes, of which many may
 * be unordered without harm. A cell holds one stamp, or points to a crowd of them. Accesses for the second plane first
 * go into a log, a warp at a time, and reach their cells only if something comes that they could race with. */
#pragma once

#include "sim/check/state.h"

/* From the top: a crowd's mark, the time, the site, whether it is spread, the bytes of the word, and the thread.
 * The bytes of a spread stamp were accessed by threads in a row, from that one on. 0 is no access. */
typedef u64 Stamp;

enum { BYTES_SHIFT = THREAD_BITS, SPREAD_SHIFT = BYTES_SHIFT + 4, SITE_SHIFT, TIME_SHIFT = SITE_SHIFT + SITE_BITS };
#define STAMP_THREAD (((Stamp)1 << THREAD_BITS) - 1)
#define STAMP_BYTES ((Stamp)WHOLE_WORD << BYTES_SHIFT)
#define STAMP_SPREAD ((Stamp)1 << SPREAD_SHIFT)
#define STAMP_CROWD ((Stamp)1 << 63)
_Static_assert(TIME_SHIFT + TIME_BITS == 63, "a stamp fills its word");

/* A transfer has these in place of sites. */
enum { TRANSFER_READS, TRANSFER_WRITES };

enum { MAX_CROWD = 63, CROWD_SIZES = 5 };

/* What a cell holds, oldest first. */
typedef struct {
    u32 count;
    Stamp stamps[MAX_CROWD + 1];
} Members;

/* Where the lanes of a request lie. */
typedef struct {
    u32 offsets[WARP_SIZE];
    u32 lanes, width;
} Shape;

typedef struct {
    Stamp stamp; /* of lane 0, without bytes */
    u64 offset;
    u64 extent; /* a transfer's bytes; for a request, its block's phase and the index of its shape */
} Pending;

typedef enum { PLANE_WRITES, PLANE_OTHERS, PLANES } PlaneKind;

struct Shadow {
    Checker *checker;
    const Allocation *allocation; /* NULL for shared memory */
    u64 size;
    u64 floor; /* shared memory's: all that is earlier is over */
    Stamp *planes[PLANES];

    /* The times of the latest accesses, by what they can race with. */
    u64 last_read, last_plain_write, last_strong_write;
    u64 last_other_class; /* of a strong write whose class is not this one */
    AccessClass strong_class;

    VEC(Pending) pending;
    VEC(Shape) shapes;
    u64 pending_start, pending_end; /* it touches nothing outside */
    bool pending_writes;

    Arena crowds;
    u64 crowd_bytes;
    Stamp *spare_crowds[CROWD_SIZES];

    Definedness defined;
    u8 *granules; /* NULL except in a heap that is in use */
};

/* Who makes an access. */
typedef struct {
    const Operation *operation;
    u64 block_id, since, phase;
    AccessClass class;
    bool has_ended; /* its block has, by the time that the access reaches its cell */
} Actor;

static inline Stamp stamp_make(u64 time, u32 site, u32 thread) {
    return time << TIME_SHIFT | (Stamp)site << SITE_SHIFT | thread;
}

static inline u64 stamp_time(Stamp stamp) {
    return stamp >> TIME_SHIFT;
}

static inline u32 stamp_site(Stamp stamp) {
    return stamp >> SITE_SHIFT & ((1 << SITE_BITS) - 1);
}

static inline u32 stamp_bytes(Stamp stamp) {
    return stamp >> BYTES_SHIFT & WHOLE_WORD;
}

/* The thread that accessed one of its bytes. */
static inline u32 stamp_thread(Stamp stamp, AccessClass class, u32 byte) {
    return (u32)(stamp & STAMP_THREAD) + (stamp & STAMP_SPREAD ? byte / class.width : 0);
}

static inline AccessClass stamp_class(const Operation *operation, Stamp stamp) {
    if (operation->plan)
        return operation->plan->sites.items[stamp_site(stamp)].class;
    AccessClass class = {.bits = 0};
    class.width = 1;
    class.writes = stamp_site(stamp) == TRANSFER_WRITES;
    class.reads = !class.writes;
    return class;
}

static inline bool is_plain_write(AccessClass class) {
    return class.writes && !class.strong;
}

/* The bytes of a word that lie in [start, end). */
static inline u32 bytes_within(u64 word, u64 start, u64 end) {
    u64 first = word * WORD_BYTES;
    return (WHOLE_WORD << (MAX(start, first) - first)) &
           (WHOLE_WORD >> (first + WORD_BYTES - MIN(end, first + WORD_BYTES)));
}

#define FOR_EACH_WORD(word, start, end) for (u64 word = (start) / WORD_BYTES; word * WORD_BYTES < (end); word++)

static inline bool lanes_may_collide(const Pattern *pattern) {
    s64 previous = -1;
    FOR_EACH_BIT(lane, pattern->kind == PATTERN_DENSE ? 0 : pattern->lanes) {
        if (pattern->offsets[lane] <= previous)
            return true;
        previous = pattern->offsets[lane];
    }
    return false;
}

static inline u64 shadow_floor(const Shadow *shadow) {
    return MAX(shadow->floor, shadow->checker->retired);
}

Shadow *shadow_create(Checker *checker, const Allocation *allocation, u64 size);
void shadow_destroy(void *context); /* a Shadow */

/* NULL, with the checker failed, if the host has no room for it. */
Stamp *shadow_plane(Shadow *shadow, PlaneKind kind);

/* Leaves out what is over. */
void cell_members(const Shadow *shadow, Stamp cell, Members *members);
void cell_assign(Shadow *shadow, Stamp *cell, const Members *members);

void cell_forget(Shadow *shadow, Stamp *cell, u32 bytes);

/* Adds an access, and drops those that it stands for. */
void cell_remember(Shadow *shadow, Stamp *cell, Stamp stamp, const Actor *actor);

/* A quick test for an access that is not worth adding: the cell has one that stands for it, or is full of the like. */
bool cell_is_saturated(const Shadow *shadow, Stamp cell, Stamp stamp, const Actor *actor);

void shadow_forget(Shadow *shadow, u64 offset, u64 bytes);
u64 shadow_last_plain_write(const Shadow *shadow, u64 offset);

/* pending.c */
void shadow_defer(const Visit *visit, Stamp stamp);
void shadow_defer_row(Shadow *shadow, Stamp stamp, u64 offset, u64 bytes);

/* Takes back the read that a write completes, as in a[i] += 1. */
void shadow_retract_read(const Visit *visit);

/* Brings the cells of a range up to date with all that could race with an access. */
void shadow_flush_for(Shadow *shadow, u64 offset, u64 bytes, bool writes);
void shadow_free_pending(Shadow *shadow);
