/* Holds shared and local accesses to the array that their pointer came from. The engine stops only those that leave
 * the whole space. */
#include "sim/check/state.h"

#include <inttypes.h>

static Region region_of(const Visit *visit, const Array *array) {
    const Warp *warp = visit->warp;
    if (array->space == SPACE_LOCAL)
        return (Region){warp->frame->local_start + array->start, array->end - array->start, NULL};
    u64 end = array->end ? array->end : warp->shared.start + warp->shared.size;
    return (Region){array->start, end - array->start, NULL};
}

#define FOR_EACH_ARRAY(array, visit)                                                                             \
    for (u64 array##_left = (visit)->plan->arrays; array##_left; array##_left &= array##_left - 1)               \
        for (const Array *array = &(visit)->block->operation->plan->arrays.items[__builtin_ctzll(array##_left)]; \
             array; array = NULL)

ALWAYS_INLINE bool fits_some_array(const Visit *visit, u64 address, u64 bytes) {
    FOR_EACH_ARRAY(array, visit)
        if (array->space != visit->request->space || region_holds(region_of(visit, array), address, bytes))
            return true;
    return false;
}

static const Array *nearest_array(const Visit *visit, u64 address) {
    const Array *nearest = NULL;
    u64 least = UINT64_MAX;
    FOR_EACH_ARRAY(array, visit) {
        Region region = region_of(visit, array);
        u64 distance = address < region.start ? region.start - address : address - region.start - region.size / 2;
        if (!nearest || distance < least) {
            nearest = array;
            least = distance;
        }
    }
    return nearest;
}

static void describe(Finding *finding, const Visit *visit, u32 lane, u64 address, u32 width) {
    const Array *array = nearest_array(visit, address);
    Region region = region_of(visit, array);
    s64 index = (s64)(address - region.start) / width;
    bool shared = array->space == SPACE_SHARED;
    const char *verb = visit->plan->class.writes ? "write" : "read";
    char *element = array->name ? must_format("%s[%" PRId64 "]", unqualified(array->name), index)
                                : must_format("element %" PRId64 " of a local array", index);
    char *landing = shared ? name_element(visit->warp->block->worker->run, NULL, SPACE_SHARED, address, width)
                           : must_strdup("the thread's other local data");
    finding->message = must_format("%u-byte %s %s of %s, which has only %" PRIu64 " elements; it lands on %s", width,
                                   shared ? "shared" : "local", verb, element, region.size / width, landing);
    finding->hint = must_strdup("Check the index and its guard against the array's size.");
    add_lane_place(finding, visit->warp, visit->op, lane, must_format("%ss %s", verb, element));
    free(element);
    free(landing);
}

/* The compiler may widen a load beyond the elements that it uses, so only its first counts. */
static __attribute__((noinline)) bool check_lanes(const Visit *visit) {
    bool fits = true;
    const Pattern *pattern = visit->request->pattern;
    u32 element_bytes = op_detail(visit->warp, visit->op)->insn->access.element_bytes;
    FOR_EACH_BIT(lane, pattern->lanes) {
        u64 address = visit->request->address + pattern->offsets[lane];
        if (fits_some_array(visit, address, visit->plan->class.writes ? pattern->width : element_bytes))
            continue;
        fits = false;
        Finding *finding =
            case_count(visit->block->operation, FINDING_OUT_OF_BOUNDS, line_of(visit->warp, visit->op), NULL, 0, 1);
        if (finding)
            describe(finding, visit, lane, address, element_bytes);
    }
    return fits;
}

bool bounds_check_access(const Visit *visit) {
    return fits_some_array(visit, visit->request->address, visit->request->pattern->span) || check_lanes(visit);
}
