/* Where undefined values came from, and the findings for those that came to matter. */
#include "sim/check/state.h"

u8 origin_find(const Checker *checker, const Origin *like) {
    FOR_EACH(origin, &checker->origins)
        if (origin->line == like->line && origin->kind == like->kind && origin->is_padding == like->is_padding &&
            origin->computed == like->computed)
            return (u8)(origin - checker->origins.items + 1);
    return checker->origins.count + 1 < BYTE_DEFINED ? 0 : BYTE_DEFINED;
}

u8 origin_add(Checker *checker, Origin origin) {
    VEC_PUSH(&checker->origins, origin);
    return (u8)checker->origins.count;
}

u8 origin_after_arithmetic(Checker *checker, u8 number) {
    Origin origin = *origin_at(checker, number);
    if (origin.computed)
        return number;
    origin.computed = true;
    origin.is_padding = false;
    u8 known = origin_find(checker, &origin);
    if (known)
        return known == BYTE_DEFINED ? number : known;
    origin.what = must_strdup(origin.what);
    return origin_add(checker, origin);
}

static void describe(Finding *finding, const Origin *origin, const char *use) {
    if (origin->kind == FINDING_BAD_WARP_MASK) {
        finding->message = must_format("a shuffle reads %s, and the undefined value %s", origin->what, use);
        finding->hint = must_strdup("Let every lane that is read take part, with a neutral value if it has no work.");
    } else {
        finding->message =
            must_format("%s is read before anything was written to it, and the value %s", origin->what, use);
        finding->hint =
            must_strdup(origin->address ? "New memory is not cleared. Fill it first, with cudaMemset, cudaMemcpy "
                                          "or a kernel."
                                        : "Shared and local memory start with leftovers. Write every element that is "
                                          "read, with a neutral value where a thread has no input.");
    }
    finding->address = origin->address;
    add_thread_place(finding, origin->line, origin->block, origin->thread, must_format("reads %s", origin->what));
}

void origin_report_use(Checker *checker, u8 number, const Warp *warp, const Op *op, u32 lane, const char *use) {
    const Origin *origin = origin_at(checker, number);
    Finding *finding = case_count(block_check(warp)->operation, origin->kind, origin->line, NULL, 0, 1);
    if (!finding)
        return;
    describe(finding, origin, use);
    if (line_of(warp, op) != origin->line)
        add_lane_place(finding, warp, op, lane, must_format("the value %s", use));
}

void origin_report_copy(Checker *checker, u8 number, u64 count) {
    const Origin *origin = origin_at(checker, number);
    Finding *finding =
        origin->is_padding ? NULL : case_count(checker->transfer, origin->kind, origin->line, NULL, 0, count);
    if (!finding)
        return;
    describe(finding, origin, "is copied to the host");
    add_transfer_place(finding, checker->transfer, must_strdup("copies it to the host"));
}
