#include "frontend/hardware/metrics.h"

#include <stdlib.h>

#define L1_GLOBAL(unit, operation) "l1tex__t_" #unit "_pipe_lsu_mem_global_op_" #operation ".sum"
#define L1_SHARED(operation) "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_" #operation ".sum"

enum { MAX_REPEATS = 64 };

const Metric METRICS[] = {
    {"global_load_requests", {L1_GLOBAL(requests, ld)}, .tolerance = 0.01},
    {"global_load_sectors", {L1_GLOBAL(sectors, ld)}, .tolerance = 0.01},
    {"global_store_requests", {L1_GLOBAL(requests, st)}, .tolerance = 0.01},
    {"global_store_sectors", {L1_GLOBAL(sectors, st)}, .tolerance = 0.01},
    {"global_atomic_requests", {L1_GLOBAL(requests, atom), L1_GLOBAL(requests, red)}, .tolerance = 0.01},
    {"global_atomic_sectors", {L1_GLOBAL(sectors, atom), L1_GLOBAL(sectors, red)}, .tolerance = 0.01},
    {"shared_wavefronts", {L1_SHARED(ld), L1_SHARED(st), L1_SHARED(atom)}, "memory_l1_wavefronts_shared", 0.05, 0},
    {"l2_read_sectors", {"lts__t_sectors_srcunit_tex_op_read.sum"}, .tolerance = 0.1, .slack = 500},
    {"l2_write_sectors", {"lts__t_sectors_srcunit_tex_op_write.sum"}, .tolerance = 0.1, .slack = 500},
    {"dram_read_sectors", {"dram__sectors_read.sum"}, .tolerance = 0.1, .slack = 500},
    {"cycles", {"sm__cycles_elapsed.max"}, .tolerance = 0.25, .slack = 2000},
    {0},
};

static int by_value(const void *a, const void *b) {
    return (*(const f64 *)a > *(const f64 *)b) - (*(const f64 *)a < *(const f64 *)b);
}

bool metric_spread(const Metric *metric, const json_t *counters, Spread *out) {
    const char *const derived[] = {metric->derived, NULL};
    const char *const *names =
        metric->derived && json_object_get(counters, metric->derived) ? derived : metric->metrics;
    f64 sums[MAX_REPEATS] = {0};
    size_t repeats = MAX_REPEATS;
    for (; *names; names++) {
        const json_t *values = json_object_get(counters, *names);
        repeats = MIN(repeats, json_array_size(values));
        for (size_t i = 0; i < repeats; i++)
            sums[i] += json_number_value(json_array_get(values, i));
    }
    if (!repeats)
        return false;
    qsort(sums, repeats, sizeof *sums, by_value);
    *out = (Spread){sums[0], sums[repeats / 2], sums[repeats - 1]};
    return true;
}

bool metric_agrees(const Metric *metric, f64 simulated, Spread hardware) {
    return simulated >= hardware.lowest * (1 - metric->tolerance) - metric->slack &&
           simulated <= hardware.highest * (1 + metric->tolerance) + metric->slack;
}
