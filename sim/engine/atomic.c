/* Atomic updates of a checked request. */
#include "sim/engine/access.h"

#include <string.h>

enum { POOLED_SUMS = 4096 };

static bool swap_if_unchanged(u8 *at, u32 bytes, u64 old, u64 bits) {
    if (bytes == 4)
        return __sync_bool_compare_and_swap((u32 *)at, (u32)old, (u32)bits);
    if (bytes == 8)
        return __sync_bool_compare_and_swap((u64 *)at, old, bits);
    return __sync_bool_compare_and_swap((u16 *)at, (u16)old, (u16)bits);
}

static bool update_element(const OpDetail *detail, u8 *regs, u32 lane, u32 element, u8 *at, Space space,
                           bool contended) {
    const Access *access = &detail->insn->access;
    u32 bytes = access->element_bytes, first = ACCESS_DATA + element, second = first + access->elements;
    u64 sources[MAX_LANE_SOURCES] = {0, slot_read(regs, detail->src[first], lane),
                                     second < detail->src_count ? slot_read(regs, detail->src[second], lane) : 0,
                                     space == SPACE_SHARED};
    u64 updated = 0;
    do {
        sources[0] = read_element(at, bytes);
        updated = access->update(sources, access->modifiers);
    } while (contended && !swap_if_unchanged(at, bytes, sources[0], updated));
    if (!contended)
        write_element(at, bytes, updated);
    if (detail->dst_count)
        slot_write(regs, detail->dst[element], lane, sources[0]);
    return updated != sources[0];
}

/* It runs in its block's turn, so no other block is in the way. */
static bool compare_and_swap_128(const OpDetail *detail, u8 *regs, u32 lane, u8 *at) {
    u64 old[2], operands[4];
    memcpy(old, at, sizeof old);
    for (u32 i = 0; i < COUNT_OF(operands); i++)
        operands[i] = slot_read(regs, detail->src[ACCESS_DATA + i], lane);
    bool matches = memcmp(old, operands, sizeof old) == 0;
    if (matches)
        memcpy(at, operands + 2, sizeof old);
    for (u32 i = 0; i < detail->dst_count; i++)
        slot_write(regs, detail->dst[i], lane, old[i]);
    return matches;
}

/* `old` may be NULL. */
ALWAYS_INLINE void add_words(const Request *request, const u32 *amounts, u32 *old, bool contended) {
    const u32 *offsets = request->pattern->offsets;
    u8 *bytes = request->bytes;
    FOR_EACH_BIT(lane, request->pattern->lanes) {
        u32 *word = (u32 *)(bytes + offsets[lane]), amount = amounts[lane];
        u32 before = contended ? __sync_fetch_and_add(word, amount) : (*word += amount) - amount;
        if (old)
            old[lane] = before;
    }
}

static void flush_sum(const PooledSum *sum) {
    if (sum->amount)
        __sync_fetch_and_add(sum->word, sum->amount);
}

void worker_flush_sums(Worker *worker) {
    for (u32 i = 0; worker->sums && i < POOLED_SUMS; i++)
        flush_sum(&worker->sums[i]);
    free(worker->sums);
    worker->sums = NULL;
}

static u64 allocation_bit(const Allocation *allocation) {
    return (u64)1 << allocation->id % 64;
}

void worker_stop_pooling(Worker *worker, const Allocation *allocation) {
    if (!(worker->not_pooled & allocation_bit(allocation)))
        worker_flush_sums(worker);
    worker->not_pooled |= allocation_bit(allocation);
}

/* Cores that add to the same few words would spend their time passing them around. Nothing can see when these sums
 * arrive, so each worker keeps its own until it is done. */
static void pool_sums(Worker *worker, const Request *request, const u32 *amounts) {
    if (!worker->sums)
        worker->sums = NEW_ARRAY(PooledSum, POOLED_SUMS);
    FOR_EACH_BIT(lane, request->pattern->lanes) {
        u32 *word = (u32 *)(request->bytes + request->pattern->offsets[lane]);
        PooledSum *sum = &worker->sums[(uintptr_t)word / sizeof *word % POOLED_SUMS];
        if (sum->word != word) {
            flush_sum(sum);
            *sum = (PooledSum){word, 0};
        }
        sum->amount += amounts[lane];
    }
}

/* Whether another host thread may be updating the same bytes. */
static bool is_contended(const Warp *warp, const OpDetail *detail, const Request *request) {
    if (request->space != SPACE_GLOBAL)
        return false;
    MemoryKind kind = request->allocation->kind;
    bool host_shares = detail->insn->access.scope == SCOPE_SYSTEM && (kind == MEMORY_MANAGED || kind == MEMORY_PINNED);
    return host_shares || (!detail->ordered && !warp->block->worker->exclusive);
}

bool apply_atomic(const Warp *warp, const OpDetail *detail, u8 *regs, const Request *request) {
    const Access *access = &detail->insn->access;
    bool contended = is_contended(warp, detail, request), changed = false;
    if (access->atomic == ATOMIC_ADD && access->element_bytes == 4) {
        const u32 *amounts = (const u32 *)(regs + detail->src[ACCESS_DATA].offset);
        Worker *worker = warp->block->worker;
        if (!detail->dst_count && !contended)
            add_words(request, amounts, NULL, false);
        else if (!detail->dst_count && access->scope != SCOPE_SYSTEM &&
                 !(worker->not_pooled & allocation_bit(request->allocation)))
            pool_sums(worker, request, amounts);
        else
            add_words(request, amounts, detail->dst_count ? (u32 *)(regs + detail->dst[0].offset) : NULL, contended);
        return true;
    }
    FOR_EACH_BIT(lane, request->pattern->lanes) {
        u8 *at = request->bytes + request->pattern->offsets[lane];
        if (access->atomic == ATOMIC_COMPARE_AND_SWAP && access->elements == 2)
            changed |= compare_and_swap_128(detail, regs, lane, at);
        else
            for (u32 element = 0; element < access->elements; element++)
                changed |= update_element(detail, regs, lane, element, at + element * access->element_bytes,
                                          request->space, contended);
    }
    return changed;
}
