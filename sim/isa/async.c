#include "sim/isa/async.h"

#include <inttypes.h>

typedef union {
    u64 word;
    struct {
        u64 pending : 20, expected : 20, bytes : 23, phase : 1;
    };
} Barrier;

u64 mbarrier_initial(const u64 *src, u32 modifiers) {
    (void)modifiers;
    return (Barrier){.pending = src[0], .expected = src[0]}.word;
}

u64 mbarrier_update(const u64 *src, u32 modifiers) {
    Barrier barrier = {.word = src[0]};
    u32 arrivals = (u32)src[1];
    barrier.bytes += src[1] >> 32;
    barrier.pending -= arrivals;
    if (modifiers & MBARRIER_DROP)
        barrier.expected -= arrivals;
    if (!barrier.pending && !barrier.bytes) {
        barrier.phase ^= 1;
        barrier.pending = barrier.expected;
    }
    return barrier.word;
}

u64 mbarrier_test(const u64 *src, u32 modifiers) {
    u64 phase = modifiers & MBARRIER_PARITY ? src[1] & 1 : (Barrier){.word = src[1]}.phase;
    return (Barrier){.word = src[0]}.phase != phase;
}

u64 mbarrier_pending(const u64 *src, u32 modifiers) {
    (void)modifiers;
    return (Barrier){.word = src[0]}.pending;
}

void load_partly(const WarpCall *call) {
    FOR_EACH_BIT(lane, call->active) {
        u32 words[4] = {0}, size = call->src[1]->b32[lane];
        u64 address = call->src[0]->b64[lane];
        if (size > call->dst_count * sizeof *words) {
            warp_call_fault(call, lane, FINDING_INVALID_OPERAND, "an asynchronous copy of %u bytes can't read %u",
                            call->dst_count * 4, size);
            return;
        }
        if (!warp_call_read(call, lane, address, words, size)) {
            warp_call_fault(call, lane, FINDING_OUT_OF_BOUNDS,
                            "an asynchronous copy reads %u bytes at 0x%" PRIx64 ", outside any allocation", size,
                            address);
            return;
        }
        for (u32 i = 0; i < call->dst_count; i++)
            call->dst[i].b32[lane] = words[i];
    }
}
