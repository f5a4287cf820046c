#include "tools/gpusim/report/kernel_order.h"

#include <string.h>

static int compare(u64 a, u64 b) {
    return (a > b) - (a < b);
}

static int compare_work(const void *left, const void *right) {
    const KernelReport *a = *(const KernelReport *const *)left, *b = *(const KernelReport *const *)right;
    int order = compare(b->total.warp_instructions, a->total.warp_instructions);
    return order ? order : strcmp(a->name, b->name);
}

KernelList kernels_by_work(const Report *report) {
    KernelList kernels = {0};
    FOR_EACH(entry, &report->kernels)
        if (((const KernelReport *)entry->value)->launches)
            VEC_PUSH(&kernels, entry->value);
    if (kernels.count)
        qsort(kernels.items, kernels.count, sizeof *kernels.items, compare_work);
    return kernels;
}

static int compare_lines(const void *left, const void *right, void *context) {
    const LineReport *a = *(const LineReport *const *)left, *b = *(const LineReport *const *)right;
    LineCost *cost = *(LineCost **)context;
    int order = compare(cost(&b->counters), cost(&a->counters));
    order = order ? order : strcmp(a->at.file, b->at.file);
    return order ? order : compare(a->at.line, b->at.line);
}

LineList lines_by_cost(const KernelReport *kernel, LineCost *cost) {
    LineList lines = {0};
    FOR_EACH(line, &kernel->lines)
        if (cost(&line->counters))
            VEC_PUSH(&lines, line);
    if (lines.count)
        qsort_r(lines.items, lines.count, sizeof *lines.items, compare_lines, &cost);
    return lines;
}

static u64 was_executed(const Counters *counters) {
    static const Counters nothing;
    return memcmp(counters, &nothing, sizeof nothing) != 0;
}

LineList lines_in_source_order(const KernelReport *kernel) {
    return lines_by_cost(kernel, was_executed);
}
