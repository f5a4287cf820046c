/* The handlers of loads, stores and atomics. Each tries a quick way and hands what it can't do to a more general
 * one: words of a known pattern, then any pattern within one region, then lane by lane. */
#include "sim/engine/fault.h"
#include "sim/engine/paths.h"
#include "sim/engine/vector/level.h"
#include "sim/engine/vector/words.h"
#include "sim/observer.h"

#define OUT_OF_LINE static __attribute__((noinline))

enum { MISS_WEIGHT = 2, FREE_MISSES = 64, MAX_MISSES = FREE_MISSES + 48 };

/* Lanes are grouped within aligned windows of this size, so that every group makes a pattern. */
#define GROUP_WINDOW ((u64)MAX_PATTERN_SPAN / 2)

ALWAYS_INLINE Descriptor *descriptor_of(const Op *op, u8 *regs) {
    return (Descriptor *)(regs + op->descriptor);
}

/* False if the 32-bit index may wrap between one lane and another. */
ALWAYS_INLINE bool lowest_address(const Op *op, const u8 *regs, const Descriptor *descriptor, bool wide, u64 *address) {
    u32 index = (u32)(descriptor->lowest + uniform_at(regs, op->b));
    *address = (wide ? descriptor->lowest : (u64)index * op->scale) + uniform_at(regs, op->c) + op->offset;
    return wide || index + descriptor->pattern->span > index;
}

/* Fills in where `size` bytes at `address` are. False if they are not all in one region open to the instruction. */
ALWAYS_INLINE bool locate(const Op *op, Warp *warp, const Insn *insn, u64 address, u32 size, Request *request) {
    Site *site = &warp->sites[op->index];
    Space space = resolve_space(insn->access.space, &address);
    if (space == SPACE_GLOBAL && !region_holds(site->region, address, size))
        site_look_up(warp, op, address);
    Region region = space == SPACE_GLOBAL ? site->region : small_region(warp, space);
    request->space = space;
    request->address = address;
    request->allocation = site->allocation;
    bool closed =
        (space == SPACE_PARAM && insn->opcode != OP_LOAD) || (space == SPACE_LOCAL && insn->opcode == OP_ATOMIC);
    if (closed || !region_holds(region, address, size))
        return false;
    request->bytes = region.bytes + (space == SPACE_LOCAL ? 0 : address - region.start);
    return true;
}

ALWAYS_INLINE void count_cost(Site *site, const Warp *warp, const Op *op, const Request *request) {
    Pattern *pattern = request->pattern;
    if (request->space == SPACE_GLOBAL) {
        u32 phase = (u32)request->address & warp->burst_mask;
        GlobalCost cost = *global_cost_memo(pattern, phase);
        if (cost.phase != phase)
            cost = find_global_cost(pattern, phase, warp->burst_mask + 1);
        bool takes_turns = pattern->collisions && !op->one_lane && op_detail(warp, op)->insn->opcode == OP_ATOMIC;
        site->sectors += takes_turns ? count_atomic_sectors(pattern, phase) : cost.sectors;
        site->bursts += cost.bursts;
        site->global_collisions += pattern->collisions;
    } else if (request->space == SPACE_SHARED) {
        u32 phase = request->address % BANK_BYTES;
        SharedCost cost = pattern->bank_costs[op->banking];
        if (cost.phase != phase)
            cost = find_shared_cost(pattern, phase, op->banking);
        site->wavefronts += cost.wavefronts;
        site->conflicts += cost.conflicts;
        site->shared_collisions += cost.collisions;
    }
}

/* `alone` says that no other lanes of the instruction are served apart. */
ALWAYS_INLINE void serve(const Op *op, u8 *regs, Warp *warp, const OpDetail *detail, const Request *request,
                         bool alone) {
    const Insn *insn = detail->insn;
    count_cost(&warp->sites[op->index], warp, op, request);
    if (UNLIKELY(insn->access.hints == (HINT_ASYNC | HINT_PAST_L1)))
        count_direct_copy(warp, op, request);
    NOTIFY(warp->observer, before_access, warp, op, request);
    bool wakes = false;
    if (insn->opcode == OP_LOAD) {
        load_request(detail, regs, request, !alone || op->care & warp->care ? ~request->pattern->lanes : 0);
    } else if (insn->opcode == OP_STORE) {
        store_request(detail, regs, request);
        wakes = insn->access.order != ORDER_WEAK;
    } else {
        wakes = apply_atomic(warp, detail, regs, request);
    }
    NOTIFY(warp->observer, after_access, warp, op, request);
    if (wakes && warp->loose)
        paths_wake_pollers(warp);
}

static void count_generic(const Op *op, const Warp *warp, Space space, u32 lanes) {
    Tally *tally = &warp->sites[op->index].generic[space];
    tally->runs += lanes != 0;
    tally->lanes += bit_count(lanes);
}

static bool lacks_turn(const Warp *warp, const OpDetail *detail, const Request *request) {
    return detail->ordered && request->space == SPACE_GLOBAL && !warp->block->has_turn;
}

/* Takes from `*left` the lanes that share a region with the lowest of them, and makes them one request. */
static Request take_group(const Request lanes[WARP_SIZE], u32 *left, u32 width, Pattern *pattern) {
    const Request *leader = &lanes[lowest_bit(*left)];
    s32 steps[WARP_SIZE] = {0};
    u32 group = 0;
    FOR_EACH_BIT(lane, *left) {
        const Request *other = &lanes[lane];
        if (other->space == leader->space &&
            (other->space != SPACE_GLOBAL || other->allocation == leader->allocation) &&
            other->address / GROUP_WINDOW == leader->address / GROUP_WINDOW) {
            group |= 1U << lane;
            steps[lane] = (s32)(other->address - leader->address);
        }
    }
    *left &= ~group;
    pattern_from_steps(pattern, steps, group, width, 1);
    Request request = *leader;
    request.pattern = pattern;
    request_move(&request, pattern->lowest_step);
    return request;
}

__attribute__((noinline)) HANDLER(access_lanes_singly) {
    const OpDetail *detail = op_detail(warp, op);
    u32 width = access_width(&detail->insn->access), by_space[SPACE_PARAM + 1] = {0};
    Request lanes[WARP_SIZE];
    FOR_EACH_BIT(lane, warp->lanes) {
        Request *request = &lanes[lane];
        if (!locate(op, warp, detail->insn, lane_address(op, regs, lane), width, request))
            return fault_outside(warp, op, lane, request->space, request->address);
        if (request->address % width)
            return fault_misaligned(warp, op, lane, request->space, request->address);
        if (lacks_turn(warp, detail, request))
            return warp_await_turn(warp, op);
        by_space[request->space] |= 1U << lane;
    }
    for (u32 left = warp->lanes; left;) {
        Pattern pattern;
        Request request = take_group(lanes, &left, width, &pattern);
        serve(op, regs, warp, detail, &request, false);
    }
    for (Space space = 0; space <= SPACE_PARAM && detail->insn->access.space == SPACE_GENERIC; space++)
        count_generic(op, warp, space, by_space[space]);
    return op + 1;
}

static const Op *serve_whole(const Op *op, u8 *regs, Warp *warp, const OpDetail *detail, const Request *request) {
    if (lacks_turn(warp, detail, request))
        return warp_await_turn(warp, op);
    serve(op, regs, warp, detail, request, true);
    if (detail->insn->access.space == SPACE_GENERIC)
        count_generic(op, warp, request->space, warp->lanes);
    return op + 1;
}

OUT_OF_LINE HANDLER(access_irregularly) {
    const OpDetail *detail = op_detail(warp, op);
    Pattern pattern;
    Request request = {.pattern = &pattern};
    if (!locate(op, warp, detail->insn, lane_address(op, regs, lowest_bit(warp->lanes)), op->width, &request))
        return access_lanes_singly(op, regs, warp);
    Region region = request.space == SPACE_GLOBAL ? warp->sites[op->index].region : small_region(warp, request.space);
    if (!spread_request(op, regs, warp, region, op->width, &request))
        return access_lanes_singly(op, regs, warp);
    return serve_whole(op, regs, warp, detail, &request);
}

OUT_OF_LINE HANDLER(access_by_pattern) {
    const OpDetail *detail = op_detail(warp, op);
    const Descriptor *descriptor = descriptor_of(op, regs);
    Request request = {.pattern = descriptor->pattern};
    u64 address = 0;
    if (!lowest_address(op, regs, descriptor, op->wide, &address) || address & (op->width - 1U) ||
        !locate(op, warp, detail->insn, address, request.pattern->span, &request))
        return access_lanes_singly(op, regs, warp);
    return serve_whole(op, regs, warp, detail, &request);
}

static const Handler accesses[ACCESS_VARIANTS];

/* An instruction whose patterns keep being new looks for known ones less and less often. */
OUT_OF_LINE HANDLER(describe_and_access) {
    Site *site = &warp->sites[op->index];
    Descriptor *descriptor = descriptor_of(op, regs);
    descriptor->lanes = 0;
    if (site->skips) {
        site->skips--;
    } else if (describe_lanes(op, regs, warp, descriptor)) {
        site->misses -= site->misses > 0;
        return accesses[op->variant](op, regs, warp);
    } else {
        site->misses = MIN(site->misses + MISS_WEIGHT, MAX_MISSES);
        site->skips = site->misses - MIN(site->misses, FREE_MISSES);
    }
    return access_irregularly(op, regs, warp);
}

static HANDLER(access_any) {
    if (descriptor_of(op, regs)->lanes != warp->lanes)
        return describe_and_access(op, regs, warp);
    return access_by_pattern(op, regs, warp);
}

/* These two need more host registers than access_word should have to save. */
OUT_OF_LINE const Op *load_words(const Op *op, u8 *regs, Warp *warp, const Pattern *pattern, const u8 *bytes) {
    bool careful = op->care & warp->care;
    read_words(result_place(op, regs, warp, careful), pattern, bytes);
    if (careful)
        return finish_words(op, regs, warp);
    CONTINUE_AT(op + 1, regs, warp);
}

OUT_OF_LINE const Op *store_words(const Op *op, u8 *regs, Warp *warp, const Pattern *pattern, u8 *bytes) {
    write_words((const u32 *)(regs + op->dst), pattern, warp->lanes, bytes);
    CONTINUE_AT(op + 1, regs, warp);
}

/* False if the address needs a closer look. */
ALWAYS_INLINE bool word_address(const Op *op, u8 *regs, u32 flags, u64 *address) {
    return lowest_address(op, regs, descriptor_of(op, regs), flags & WORD_WIDE, address) && *address % sizeof(u32) == 0;
}

/* Counts the access and returns its bytes, if its region and its cost are at hand; else NULL. */
ALWAYS_INLINE u8 *admit_words(const Op *op, const Warp *warp, Pattern *pattern, u64 address, u32 flags) {
    Site *site = &warp->sites[op->index];
    const Region *region = flags & WORD_SHARED ? &warp->shared : &site->region;
    address = flags & WORD_SHARED ? (u32)address : address;
    if (UNLIKELY(!region_holds(*region, address, pattern->span)))
        return NULL;
    u8 *bytes = region->bytes + (address - region->start);
    if (flags & WORD_SHARED) {
        const SharedCost *cost = &pattern->bank_costs[op->banking];
        if (UNLIKELY(cost->phase != 0))
            return NULL;
        site->wavefronts += cost->wavefronts;
        site->conflicts += cost->conflicts;
    } else {
        u32 phase = (u32)address & warp->burst_mask;
        const GlobalCost *cost = global_cost_memo(pattern, phase);
        if (UNLIKELY(cost->phase != phase))
            return NULL;
        site->sectors += cost->sectors;
        site->bursts += cost->bursts;
    }
    if (!bytes)
        __builtin_unreachable();
    return bytes;
}

/* A pattern without bank conflicts costs the same for any of its lanes, so it serves divergent code too. */
OUT_OF_LINE HANDLER(access_fewer_lanes) {
    const Descriptor *descriptor = descriptor_of(op, regs);
    Pattern *pattern = descriptor->pattern;
    u64 address = 0;
    u8 *bytes = NULL;
    if (!(warp->lanes & ~descriptor->lanes) && pattern->bank_costs[op->banking].wavefronts <= 1 &&
        word_address(op, regs, op->variant, &address))
        bytes = admit_words(op, warp, pattern, address, WORD_SHARED);
    if (!bytes)
        return describe_and_access(op, regs, warp);
    if (op->variant & ACCESS_STORE_WORD)
        return store_words(op, regs, warp, pattern, bytes);
    return load_words(op, regs, warp, pattern, bytes);
}

ALWAYS_INLINE const Op *access_word(const Op *op, u8 *regs, Warp *warp, u32 flags, bool stores) {
    if (UNLIKELY(descriptor_of(op, regs)->lanes != warp->lanes))
        return (flags & WORD_SHARED ? access_fewer_lanes : describe_and_access)(op, regs, warp);
    Pattern *pattern = descriptor_of(op, regs)->pattern;
    u64 address = 0;
    u8 *bytes = word_address(op, regs, flags, &address) ? admit_words(op, warp, pattern, address, flags) : NULL;
    if (UNLIKELY(!bytes))
        return access_by_pattern(op, regs, warp);
    u32 *words = (u32 *)(regs + op->dst);
    if (!(flags & WORD_SHARED) && pattern->kind == PATTERN_DENSE)
        prefetch_stream(bytes);
    if (stores && pattern->kind == PATTERN_DENSE)
        copy_words((u32 *)bytes, words);
    else if (stores)
        return store_words(op, regs, warp, pattern, bytes);
    else if (UNLIKELY(op->care & warp->care) || !read_simple_words(words, pattern, pattern->kind, bytes))
        return load_words(op, regs, warp, pattern, bytes);
    CONTINUE_AT(op + 1, regs, warp);
}

ALWAYS_INLINE const Op *load_each(const Op *op, u8 *regs, Warp *warp, u32 flags, u64 base, PatternKind kind) {
    Pattern *pattern = descriptor_of(op, regs)->pattern;
    do {
        const u8 *bytes = admit_words(op, warp, pattern, base + op->offset, flags);
        if (UNLIKELY(!bytes))
            return access_by_pattern(op, regs, warp);
        read_simple_words((u32 *)(regs + op->dst), pattern, kind, bytes);
    } while (op++->batched);
    CONTINUE_AT(op, regs, warp);
}

/* Where the batch can't be done at once, its first load runs alone and the rest are a batch of their own. */
ALWAYS_INLINE const Op *load_batch(const Op *op, u8 *regs, Warp *warp, u32 flags) {
    const Descriptor *descriptor = descriptor_of(op, regs);
    u64 address = 0;
    if (descriptor->lanes == warp->lanes && !(op->care & warp->care) && word_address(op, regs, flags, &address)) {
        if (descriptor->pattern->kind == PATTERN_DENSE)
            return load_each(op, regs, warp, flags, address - op->offset, PATTERN_DENSE);
        if (descriptor->pattern->kind == PATTERN_BROADCASTS)
            return load_each(op, regs, warp, flags, address - op->offset, PATTERN_BROADCASTS);
        if (descriptor->pattern->kind == PATTERN_FULL_RUNS)
            return load_each(op, regs, warp, flags, address - op->offset, PATTERN_FULL_RUNS);
    }
    return accesses[ACCESS_LOAD_WORD + flags](op, regs, warp);
}

#define WORD_FLAGS(X) X(0) X(1) X(2) X(3)
#define X(flags)                                          \
    static HANDLER(load_word_##flags) {                   \
        return access_word(op, regs, warp, flags, false); \
    }                                                     \
    static HANDLER(store_word_##flags) {                  \
        return access_word(op, regs, warp, flags, true);  \
    }                                                     \
    static HANDLER(load_batch_##flags) {                  \
        return load_batch(op, regs, warp, flags);         \
    }
WORD_FLAGS(X)
#undef X

#define X(flags)                                                                                          \
    [ACCESS_LOAD_WORD + (flags)] = load_word_##flags, [ACCESS_STORE_WORD + (flags)] = store_word_##flags, \
                        [ACCESS_LOAD_BATCH + (flags)] = load_batch_##flags,
static const Handler accesses[ACCESS_VARIANTS] = {[ACCESS_ANY] = access_any,
                                                  [ACCESS_LOAD_LOCAL] = load_local_word,
                                                  [ACCESS_STORE_LOCAL] = store_local_word,
                                                  WORD_FLAGS(X)};
#undef X

ALWAYS_INLINE u32 uniform_wavefronts(const Op *op, const Warp *warp) {
    return groups_in_use(warp->lanes, 2 * shared_group_size(banked_width(op->banking, op->width)));
}

/* All lanes read one address into uniform registers. */
OUT_OF_LINE HANDLER(load_any_uniform) {
    const OpDetail *detail = op_detail(warp, op);
    const Access *access = &detail->insn->access;
    u32 width = access_width(access), lane = lowest_bit(warp->lanes), bytes = access->element_bytes;
    Request request;
    if (!locate(op, warp, detail->insn, uniform_at(regs, op->c) + op->offset, width, &request))
        return fault_outside(warp, op, lane, request.space, request.address);
    if (request.address & (width - 1))
        return fault_misaligned(warp, op, lane, request.space, request.address);
    if (lacks_turn(warp, detail, &request))
        return warp_await_turn(warp, op);
    for (u32 element = 0; element < access->elements; element++) {
        u64 bits = read_element(request.bytes + element * bytes, bytes);
        *(u64 *)(regs + detail->dst[element].offset) =
            access->sign_extends && bytes < 4 ? (u32)sign_extended(bits, bytes) : bits;
    }
    Site *site = &warp->sites[op->index];
    site->sectors += request.space == SPACE_GLOBAL;
    site->bursts += request.space == SPACE_GLOBAL;
    if (request.space == SPACE_SHARED)
        site->wavefronts += uniform_wavefronts(op, warp);
    return op + 1;
}

static HANDLER(load_uniform) {
    Site *site = &warp->sites[op->index];
    bool shared = op->variant & WORD_SHARED;
    const Region *region = shared ? &warp->shared : &site->region;
    u64 address = uniform_at(regs, op->c) + op->offset;
    if (op->variant == ACCESS_ANY || address & (op->width - 1U) || !region_holds(*region, address, op->width))
        return load_any_uniform(op, regs, warp);
    const u8 *bytes = region->bytes + (address - region->start);
    *(u64 *)(regs + op->dst) = op->width == sizeof(u32) ? *(const u32 *)bytes : *(const u64 *)bytes;
    if (shared) {
        site->wavefronts += uniform_wavefronts(op, warp);
    } else {
        site->sectors++;
        site->bursts++;
    }
    CONTINUE_AT(op + 1, regs, warp);
}

const Level AT_LEVEL(level) = {
    .alu = alu_handlers,
    .accesses = accesses,
    .copy_lanes = copy_lanes_at_level,
    .describe_and_access = describe_and_access,
    .access_lane_by_lane = access_lanes_singly,
    .load_uniform = load_uniform,
    .regroup = execute_regroup,
    .spread32 = execute_spread32,
    .spread64 = execute_spread64,
};
