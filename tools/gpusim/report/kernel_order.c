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

int compare_source_lines(SourceLine a, SourceLine b) {
    int order = strcmp(a.file, b.file);
    return order ? order : compare(a.line, b.line);
}

static int compare_amounts(const void *left, const void *right, void *context) {
    const LineReport *a = *(const LineReport *const *)left, *b = *(const LineReport *const *)right;
    Measure *amount = *(Measure **)context;
    int order = compare(amount(&b->counters), amount(&a->counters));
    return order ? order : compare_source_lines(a->at, b->at);
}

LineList lines_by_amount(const KernelReport *kernel, Measure *amount) {
    LineList lines = {0};
    FOR_EACH(line, &kernel->lines)
        if (amount(&line->counters))
            VEC_PUSH(&lines, line);
    if (lines.count)
        qsort_r(lines.items, lines.count, sizeof *lines.items, compare_amounts, &amount);
    return lines;
}

static u64 was_executed(const Counters *counters) {
    static const Counters nothing;
    return memcmp(counters, &nothing, sizeof nothing) != 0;
}

LineList lines_in_source_order(const KernelReport *kernel) {
    return lines_by_amount(kernel, was_executed);
}

static int compare_hotspots(const void *left, const void *right) {
    const Hotspot *a = left, *b = right;
    int order = compare(b->extra_passes, a->extra_passes);
    order = order ? order : compare(a->kernel, b->kernel);
    order = order ? order : compare_source_lines(a->line->at, b->line->at);
    return order ? order : strcmp(a->waste->name, b->waste->name);
}

Hotspots find_hotspots(const KernelList *kernels) {
    Hotspots hotspots = {0};
    for (u32 i = 0; i < kernels->count; i++)
        FOR_EACH(line, &kernels->items[i]->lines)
            for (const Waste *waste = wastes; waste < wastes + WASTE_KINDS; waste++)
                if (waste->amount(&line->counters))
                    VEC_PUSH(&hotspots, (Hotspot){i, line, waste, waste->extra_passes(&line->counters)});
    if (hotspots.count)
        qsort(hotspots.items, hotspots.count, sizeof *hotspots.items, compare_hotspots);
    return hotspots;
}
