/* The requests of a loop that the assembler has unrolled, when its lanes go round different numbers of times.
 *
 * The machine code has a loop of UNROLL_FACTOR iterations, then two more if they are left, and then one. So a lane's
 * last iterations are made together with the last ones of other lanes, not with those of the same number. The access
 * counts its requests as written, and this corrects them. */
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/primitives.h"

enum { LEFT_OVER = UNROLL_FACTOR - 1, LAST_ONE = 2 };

typedef struct {
    u32 addresses[WARP_SIZE]; /* their low bits */
    u32 lanes;
} Iteration;

typedef struct Regrouping {
    Iteration recent[LEFT_OVER]; /* since the unrolled loop last went round */
    Iteration tails[LEFT_OVER];  /* the two, and the last one */
    u32 count;
    bool ragged; /* some lanes have left before others */
} Regrouping;

static void count_request(Site *site, const Iteration *iteration, u32 lanes, u64 times) {
    if (!lanes)
        return;
    site->more_requests += times;
    site->sectors += times * count_sectors(iteration->addresses, lanes);
}

static void defer(Iteration *tail, const Iteration *iteration, u32 lanes) {
    FOR_EACH_BIT(lane, lanes)
        tail->addresses[lane] = iteration->addresses[lane];
    tail->lanes |= lanes;
}

/* Only the lanes that stay have made the recent iterations in the unrolled loop. */
static void defer_leavers(Regrouping *state, Site *site, u32 staying) {
    const Iteration *recent = state->recent;
    u32 reached[LEFT_OVER] = {0};
    for (u32 i = 0; i < state->count; i++) {
        reached[i] = recent[i].lanes & ~staying;
        if (reached[i]) {
            count_request(site, &recent[i], recent[i].lanes, (u64)-1);
            count_request(site, &recent[i], staying, 1);
        }
    }
    defer(&state->tails[0], &recent[0], reached[1]);
    defer(&state->tails[1], &recent[1], reached[1]);
    defer(&state->tails[LAST_ONE], &recent[0], reached[0] & ~reached[1]);
    defer(&state->tails[LAST_ONE], &recent[2], reached[2]);
    state->ragged = true;
}

static void leave_loop(Regrouping *state, Site *site) {
    if (state->count && (state->ragged || state->recent[0].lanes != state->recent[state->count - 1].lanes))
        defer_leavers(state, site, 0);
    for (Iteration *tail = state->tails; tail < state->tails + LEFT_OVER; tail++) {
        count_request(site, tail, tail->lanes, 1);
        tail->lanes = 0;
    }
    state->count = 0;
    state->ragged = false;
}

/* Only under a schedule that runs lanes one at a time. */
ALWAYS_INLINE bool lanes_are_new(const Regrouping *state, u32 lanes) {
    return state->count && lanes & ~state->recent[state->count - 1].lanes;
}

/* The end of the loop, its first use, or the last iteration of UNROLL_FACTOR with lanes gone. */
static __attribute__((noinline)) HANDLER(regroup_slowly) {
    if (!warp->regroupings)
        warp->regroupings = NEW_ARRAY(Regrouping, warp_kernel(warp)->regrouped_count);
    Regrouping *state = &warp->regroupings[op->descriptor];
    Site *site = &warp->sites[op->index];
    if (!op->wide || lanes_are_new(state, warp->lanes)) {
        leave_loop(state, site);
    } else if (state->count == LEFT_OVER) {
        defer_leavers(state, site, warp->lanes);
        state->count = 0;
        return op + 1;
    }
    return op->wide ? execute_regroup(op, regs, warp) : op + 1;
}

/* A wide one has the access's address, and comes before it. The other follows the loop. */
HANDLER(execute_regroup) {
    if (UNLIKELY(!op->wide || !warp->regroupings))
        return regroup_slowly(op, regs, warp);
    Regrouping *state = &warp->regroupings[op->descriptor];
    if (UNLIKELY(lanes_are_new(state, warp->lanes) ||
                 (state->count == LEFT_OVER && state->recent[0].lanes != warp->lanes)))
        return regroup_slowly(op, regs, warp);
    if (state->count == LEFT_OVER) {
        state->count = 0;
    } else {
        u32 addresses[WARP_SIZE];
        FOR_EACH_LANE(lane)
            addresses[lane] = (u32)(((const u64 *)(regs + op->a))[lane] + op->offset);
        copy_words(state->recent[state->count].addresses, addresses);
        state->recent[state->count++].lanes = warp->lanes;
    }
    CONTINUE_AT(op + 1, regs, warp);
}
