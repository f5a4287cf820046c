/* Follows undefined bits through registers, until they steer a branch or make an address. A warp is watched only while
 * it has some.
 *
 * A result's bits are undefined if they change with those of its sources, which a few trials show. So masking,
 * selecting and shifting need no rules of their own. */
#include "sim/check/evaluate.h"
#include "sim/check/state.h"
#include "sim/isa/collective.h"

#include <string.h>

typedef struct {
    u32 lanes;
    Doubt doubts[WARP_SIZE];
} SlotTaint;

/* Uniform registers are kept lane by lane too. Calls that a lane is in at once differ in depth. */
struct Taint {
    Store slots;
    u32 tainted_slots;
};

static u64 key_of(const Frame *frame, Slot slot) {
    return (u64)frame->depth << 32 | slot.offset;
}

static SlotTaint *find_slot(const Warp *warp, const Frame *frame, Slot slot) {
    return warp->watched ? store_find(&warp_check(warp)->taint->slots, key_of(frame, slot)) : NULL;
}

u32 taint_lanes(const Warp *warp, const Frame *frame, Slot slot) {
    const SlotTaint *taint = find_slot(warp, frame, slot);
    return taint ? taint->lanes : 0;
}

Doubt taint_read(const Warp *warp, const Frame *frame, Slot slot, u32 lane) {
    const SlotTaint *taint = find_slot(warp, frame, slot);
    return taint && taint->lanes >> lane & 1 ? taint->doubts[lane] : (Doubt){0};
}

static void set_lanes(Warp *warp, SlotTaint *slot, u32 lanes) {
    Taint *taint = warp_check(warp)->taint;
    taint->tainted_slots += (u32)(lanes != 0) - (slot->lanes != 0);
    slot->lanes = lanes;
    warp->watched = taint->tainted_slots > 0;
}

static void clear(Warp *warp, const Frame *frame, Slot slot, u32 lanes) {
    SlotTaint *taint = find_slot(warp, frame, slot);
    if (taint)
        set_lanes(warp, taint, taint->lanes & ~lanes);
}

void taint_write(Warp *warp, const Frame *frame, Slot slot, u32 lane, Doubt doubt) {
    doubt.bits &= slot.reg_class == REG_64 ? UINT64_MAX : slot.reg_class == REG_32 ? UINT32_MAX : 1;
    if (!doubt.bits)
        return clear(warp, frame, slot, 1U << lane);
    WarpCheck *own = warp_check(warp);
    if (!own->taint)
        own->taint = NEW(Taint);
    SlotTaint *taint = store_obtain(&own->taint->slots, key_of(frame, slot), sizeof(SlotTaint));
    taint->doubts[lane] = doubt;
    set_lanes(warp, taint, taint->lanes | 1U << lane);
}

void taint_free(WarpCheck *warp) {
    if (!warp->taint)
        return;
    store_free(&warp->taint->slots);
    free(warp->taint);
    warp->taint = NULL;
}

static u32 tainted_lanes(const Warp *warp, const Slot *slots, u32 count) {
    u32 lanes = 0;
    for (u32 i = 0; i < count; i++)
        lanes |= taint_lanes(warp, warp->frame, slots[i]);
    return lanes & warp->lanes;
}

static void clear_results(Warp *warp, const OpDetail *detail, u32 lanes) {
    for (u32 i = 0; i < detail->dst_count; i++)
        clear(warp, warp->frame, detail->dst[i], lanes);
}

static bool only_moves_bits(const OpDetail *detail) {
    if (detail->kind == NODE_LANE)
        return detail->insn->unit == UNIT_INT;
    switch (detail->kind == NODE_ALU ? detail->alu : ALU_mov_b32) {
    case ALU_mov_b32:
    case ALU_mov_b64:
    case ALU_selp_b32:
    case ALU_selp_b64:
    case ALU_and_b32:
    case ALU_and_b64:
    case ALU_or_b32:
    case ALU_or_b64:
    case ALU_shl_b32:
    case ALU_shl_b64:
    case ALU_shr_u32:
    case ALU_shr_u64:
    case ALU_prmt_b32:
    case ALU_pack_b32:
    case ALU_pack_b64:
    case ALU_high_b32:
    case ALU_low_b32:
    case ALU_cvt_u64_u32:
    case ALU_extend_u8:
    case ALU_extend_u16: return true;
    default: return false;
    }
}

static u64 evaluate(const OpDetail *detail, const u64 *sources) {
    if (detail->kind == NODE_LANE)
        return detail->insn->lane.fn(sources, detail->insn->lane.modifiers);
    return detail->kind == NODE_ALU ? alu_evaluate(detail->alu, sources) : sources[0];
}

static u64 changing_bits(const OpDetail *detail, const u64 *values, const Doubt *doubts) {
    static const u64 trials[][2] = {{0, 0},
                                    {UINT64_MAX, UINT64_MAX},
                                    {0, UINT64_MAX},
                                    {0x7f6e5d4c7b3a2918, 0xe1d2c3b4a5968777},
                                    {0xfe91a2b3fcc5d6e6, 0x5e2d3c4b5a697888}};
    u64 actual = evaluate(detail, values), changes = 0;
    for (u32 trial = 0; trial < COUNT_OF(trials); trial++) {
        u64 sources[MAX_LANE_SOURCES] = {0};
        for (u32 i = 0; i < detail->src_count; i++)
            sources[i] = (values[i] & ~doubts[i].bits) | (trials[trial][i % 2] & doubts[i].bits);
        changes |= evaluate(detail, sources) ^ actual;
    }
    return changes;
}

static Doubt result_doubt(Checker *checker, const Warp *warp, const OpDetail *detail, u32 lane) {
    u64 values[MAX_LANE_SOURCES] = {0};
    Doubt doubts[MAX_LANE_SOURCES] = {0}, result = {0};
    bool chooses = false;
    for (u32 i = 0; i < detail->src_count; i++) {
        values[i] = slot_read(warp->regs, detail->src[i], lane);
        doubts[i] = taint_read(warp, warp->frame, detail->src[i], lane);
        result.origin = doubts[i].bits ? doubts[i].origin : result.origin;
        chooses |= doubts[i].bits && detail->src[i].reg_class == REG_PRED;
    }
    /* Trials would miss the one value that a comparison is looking for. */
    bool compares = detail->dst[0].reg_class == REG_PRED && detail->src[0].reg_class != REG_PRED;
    result.bits = compares ? 1 : changing_bits(detail, values, doubts);
    if (!result.bits || (only_moves_bits(detail) && !chooses))
        return result;
    for (u32 shift = 0; shift < 64; shift += 8)
        result.bits |= (u8)(result.bits >> shift) ? (u64)0xff << shift : 0;
    result.origin = origin_after_arithmetic(checker, result.origin);
    return result;
}

static void compute(Checker *checker, Warp *warp, const OpDetail *detail) {
    u32 lanes = tainted_lanes(warp, detail->src, detail->src_count);
    FOR_EACH_BIT(lane, lanes)
        taint_write(warp, warp->frame, detail->dst[0], lane, result_doubt(checker, warp, detail, lane));
    clear_results(warp, detail, warp->lanes & ~lanes);
}

static void require_defined(Checker *checker, Warp *warp, const Op *op, const Slot *slots, u32 count, const char *use) {
    for (u32 i = 0; i < count; i++)
        FOR_EACH_BIT(lane, tainted_lanes(warp, &slots[i], 1))
            origin_report_use(checker, taint_read(warp, warp->frame, slots[i], lane).origin, warp, op, lane, use);
}

/* Whatever an earlier call at that depth left behind is forgotten. */
static void pass_arguments(Warp *warp, const OpDetail *call) {
    Frame callee = {.depth = warp->frame->depth + 1};
    FOR_EACH(entry, &warp_check(warp)->taint->slots.entries)
        if (entry->key >> 32 == callee.depth)
            set_lanes(warp, entry->value, ((SlotTaint *)entry->value)->lanes & ~warp->lanes);
    if (call->insn->callee == NO_INDEX)
        return;
    const Routine *routine = &warp_kernel(warp)->routines[call->insn->callee];
    for (u32 i = 0; i < routine->function->param_count; i++)
        FOR_EACH_BIT(lane, tainted_lanes(warp, &call->src[i], 1))
            taint_write(warp, &callee, routine->params[i], lane, taint_read(warp, warp->frame, call->src[i], lane));
}

static void pass_results(Warp *warp, const OpDetail *results) {
    const OpDetail *call = op_detail(warp, warp->frame->call);
    for (u32 i = 0; i < call->dst_count; i++)
        FOR_EACH_BIT(lane, warp->lanes)
            taint_write(warp, warp->frame->caller, call->dst[i], lane,
                        taint_read(warp, warp->frame, results->src[i], lane));
}

void taint_step(Checker *checker, Warp *warp, const Op *op) {
    const OpDetail *detail = op_detail(warp, op);
    switch (detail->kind) {
    case NODE_ALU:
    case NODE_SPREAD:
    case NODE_LANE: return compute(checker, warp, detail);
    case NODE_CALL: return pass_arguments(warp, detail);
    case NODE_RETURN: return pass_results(warp, detail);
    case NODE_BRANCH:
    case NODE_SWITCH: return require_defined(checker, warp, op, detail->src, 1, "decides a branch");
    case NODE_LOAD:
    case NODE_STORE:
    case NODE_ATOMIC: require_defined(checker, warp, op, detail->src, ACCESS_DATA, "is used in an address"); break;
    default: break;
    }
    if (!(detail->kind == NODE_WARP && detail->insn->traits & TRAIT_MEMBER_MASK))
        clear_results(warp, detail, warp->lanes);
}

/* Where a lane of a meeting stands. */
typedef struct {
    const OpDetail *detail;
    Frame *frame;
} Seat;

static void find_seats(const Warp *warp, const Op *op, u32 lanes, Seat seats[WARP_SIZE]) {
    FOR_EACH_BIT(lane, lanes)
        seats[lane] = (Seat){op_detail(warp, op), warp->frame};
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        FOR_EACH_BIT(lane, path->state == PATH_MEETING ? path->lanes & lanes : 0)
            seats[lane] = (Seat){op_detail(warp, path->op), path->frame};
}

static bool is_shuffle(WarpFn fn) {
    return fn == shuffle_up || fn == shuffle_down || fn == shuffle_butterfly || fn == shuffle_indexed;
}

/* Shuffles the lanes' own numbers. */
static void find_partners(const Insn *insn, u32 lanes, const Seat *seats, Lanes *partners) {
    Lanes operands[4] = {0};
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        operands[1].b32[lane] = lane;
    FOR_EACH_BIT(lane, lanes)
        for (u32 i = 2; i < COUNT_OF(operands); i++)
            operands[i].b32[lane] = (u32)slot_read(frame_regs(seats[lane].frame), seats[lane].detail->src[i], lane);
    const Lanes *sources[] = {&operands[0], &operands[1], &operands[2], &operands[3]};
    insn->warp.fn(&(WarpCall){.active = ALL_LANES, .dst_count = 1, .src_count = 4, .src = sources, .dst = partners});
}

static Doubt absent_partner(Checker *checker, const Warp *warp, const Op *op, u32 lane, u32 partner) {
    Origin origin = {.kind = FINDING_BAD_WARP_MASK, .line = line_of(warp, op), .computed = true};
    u8 number = origin_find(checker, &origin);
    if (!number) {
        origin.block = warp->block->index;
        origin.thread = warp_thread(warp, lane);
        origin.what = must_format("lane %u, which takes no part in it", partner);
        number = origin_add(checker, origin);
    }
    return (Doubt){number == BYTE_DEFINED ? 0 : UINT32_MAX, number};
}

/* A lane that is outside its own mask has been reported already. */
static void shuffle_doubts(Checker *checker, const Warp *warp, const Op *op, u32 lanes, const u32 *member_masks,
                           const Seat *seats, Doubt *results) {
    Lanes partners;
    find_partners(op_detail(warp, op)->insn, lanes, seats, &partners);
    FOR_EACH_BIT(lane, lanes) {
        u32 partner = partners.b32[lane];
        if ((lanes & member_masks[lane]) >> partner & 1)
            results[lane] = taint_read(warp, seats[partner].frame, seats[partner].detail->src[1], partner);
        else if (member_masks[lane] >> lane & 1)
            results[lane] = absent_partner(checker, warp, op, lane, partner);
    }
}

/* A ballot has a bit for each lane, and a reduction depends on them all. Matrices are not followed. */
static void combine_doubts(Checker *checker, const Warp *warp, WarpFn fn, u32 lanes, const u32 *member_masks,
                           const Seat *seats, Doubt *results) {
    if (fn != vote_ballot && fn != vote_all && fn != vote_any && fn != reduce_lanes)
        return;
    FOR_EACH_BIT(other, lanes) {
        Doubt doubt = taint_read(warp, seats[other].frame, seats[other].detail->src[1], other);
        FOR_EACH_BIT(lane, doubt.bits ? lanes & member_masks[other] : 0) {
            results[lane].bits |= fn == vote_ballot ? 1U << other : UINT32_MAX;
            results[lane].origin = origin_after_arithmetic(checker, doubt.origin);
        }
    }
}

void taint_meeting(Checker *checker, Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]) {
    WarpFn fn = op_detail(warp, op)->insn->warp.fn;
    if (!warp->watched && (!is_shuffle(fn) || (lanes & member_masks[0]) == ALL_LANES))
        return;
    Seat seats[WARP_SIZE];
    Doubt results[WARP_SIZE] = {0};
    find_seats(warp, op, lanes, seats);
    if (is_shuffle(fn))
        shuffle_doubts(checker, warp, op, lanes, member_masks, seats, results);
    else
        combine_doubts(checker, warp, fn, lanes, member_masks, seats, results);
    FOR_EACH_BIT(lane, lanes)
        for (u32 i = 0; i < seats[lane].detail->dst_count; i++)
            taint_write(warp, seats[lane].frame, seats[lane].detail->dst[i], lane, i ? (Doubt){0} : results[lane]);
}
