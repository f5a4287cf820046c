#include "sim/census/shape.h"

ALWAYS_INLINE u32 count_steps(const u32 *offsets, u32 count, u32 step) {
    u32 found = 0;
    for (u32 i = 1; i < count; i++)
        found += offsets[i] - offsets[i - 1] == step;
    return found;
}

/* The step that three in four neighbouring lanes take, since a warp of a narrow block holds several rows. */
static bool find_usual_step(const u32 *offsets, u32 count, s32 *step) {
    for (u32 i = 1; i < MIN(count, 3); i++) {
        u32 tried = offsets[i] - offsets[i - 1];
        *step = (s32)tried;
        if (4 * count_steps(offsets, count, tried) >= 3 * (count - 1))
            return true;
    }
    return false;
}

Shape pattern_shape(const Pattern *pattern, s64 *stride) {
    if (pattern->kind == PATTERN_DENSE)
        return SHAPE_COALESCED;
    if (pattern->span == pattern->width)
        return pattern->lanes & (pattern->lanes - 1) ? SHAPE_BROADCAST : SHAPE_ONE_LANE;
    u32 active[WARP_SIZE], count = 0;
    FOR_EACH_BIT(lane, pattern->lanes)
        active[count++] = pattern->offsets[lane];
    s32 step = 0;
    bool regular = find_usual_step(active, count, &step);
    if (regular && step == 0)
        return SHAPE_BROADCAST;
    if (pattern->span <= count * pattern->width || (regular && (u32)abs(step) == pattern->width))
        return SHAPE_COALESCED;
    *stride = step;
    return regular ? SHAPE_STRIDED : SHAPE_SCATTERED;
}

Shape use_shape(const ArrayUse *use) {
    Shape usual = SHAPE_COALESCED;
    for (Shape shape = 0; shape < SHAPE_ONE_LANE; shape++)
        usual = use->requests[shape] > use->requests[usual] ? shape : usual;
    return use->requests[usual] ? usual : SHAPE_ONE_LANE;
}
