/* Holds accesses to the blocks that kernels have from malloc. To the engine, the whole heap is one allocation. */
#include "sim/services/heap.h"
#include "sim/check/shadow.h"

#include <inttypes.h>

/* A granule's state is how many of its bytes are in use, or this. */
enum { GRANULE_FREED = 0xff };

u64 heap_granules_bytes(const Shadow *shadow) {
    return shadow->size / HEAP_GRANULE + 1;
}

static bool in_use(u8 state) {
    return state && state != GRANULE_FREED;
}

/* The allocator orders a block's owners, so a new one inherits no accesses. */
void heap_note_malloc(Checker *checker, Shadow *shadow, u64 offset, u64 size) {
    if (!shadow->granules && !(shadow->granules = calloc_lazily(heap_granules_bytes(shadow)))) {
        checker->failure = "the host has no room for the record of the heap";
        return;
    }
    for (u64 at = 0; at < round_up(size, HEAP_GRANULE) + HEAP_GRANULE; at += HEAP_GRANULE)
        shadow->granules[(offset + at) / HEAP_GRANULE] = at < size ? (u8)MIN(size - at, HEAP_GRANULE) : 0;
    shadow_forget(shadow, offset, size + HEAP_GRANULE);
    defined_forget(checker, shadow, offset, size);
}

void heap_note_free(Shadow *shadow, u64 offset) {
    for (u64 granule = offset / HEAP_GRANULE; shadow->granules && in_use(shadow->granules[granule]); granule++)
        shadow->granules[granule] = GRANULE_FREED;
}

static void report(const Visit *visit, u32 lane, bool freed) {
    Finding *finding = case_count(visit->block->operation, freed ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS,
                                  line_of(visit->warp, visit->op), NULL, 0, 1);
    if (!finding)
        return;
    const Request *request = visit->request;
    finding->message =
        must_format("%u-byte %s at 0x%" PRIx64 ", %s", request->pattern->width,
                    visit->plan->class.writes ? "write" : "read", request->address + request->pattern->offsets[lane],
                    freed ? "in a block that a kernel has freed" : "outside the blocks from malloc");
    finding->hint = must_strdup(freed ? "Free the block only after every thread has finished with it."
                                      : "Check the index against the size that malloc or new was given.");
    add_lane_place(finding, visit->warp, visit->op, lane, NULL);
}

/* As for arrays, only a load's first element counts. */
void heap_check_access(const Visit *visit) {
    const Pattern *pattern = visit->request->pattern;
    u32 bytes =
        visit->plan->class.writes ? pattern->width : op_detail(visit->warp, visit->op)->insn->access.element_bytes;
    FOR_EACH_BIT(lane, pattern->lanes) {
        u64 last = visit->offset + pattern->offsets[lane] + bytes - 1;
        u8 state = visit->shadow->granules[last / HEAP_GRANULE];
        if (state == GRANULE_FREED || last % HEAP_GRANULE >= state)
            report(visit, lane, state == GRANULE_FREED);
    }
}
