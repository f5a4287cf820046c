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
    FOR_EACH_LANE(lane)
    tail->addresses[lane] = has_lane(lanes, lane) ? iteration->addresses[lane] : tail->addresses[lane];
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

static Regrouping *state_of(const Op *op, Warp *warp) {
    if (!warp->regroupings)
        warp->regroupings = NEW_ARRAY(Regrouping, warp_kernel(warp)->regrouped_count);
    return &warp->regroupings[op->descriptor];
}

/* With a source, which is the access's address, it comes before the access. Without, it follows the loop. */
HANDLER(execute_regroup) {
    const OpDetail *detail = op_detail(warp, op);
    Regrouping *state = state_of(op, warp);
    Site *site = &warp->sites[op->index];
    if (!detail->src_count || (state->count && warp->lanes & ~state->recent[state->count - 1].lanes))
        leave_loop(state, site);
    if (!detail->src_count)
        return op + 1;
    if (state->count == LEFT_OVER) {
        if (state->recent[0].lanes != warp->lanes)
            defer_leavers(state, site, warp->lanes);
        state->count = 0;
        return op + 1;
    }
    Iteration *iteration = &state->recent[state->count++];
    const u64 *addresses = (const u64 *)(regs + op->a);
    u32 offset = (u32)detail->insn->access.offset;
    FOR_EACH_LANE(lane)
    iteration->addresses[lane] = (u32)addresses[lane] + offset;
    iteration->lanes = warp->lanes;
    return op + 1;
}
