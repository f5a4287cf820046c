#include "tools/gpusim/report/profile_text.h"

#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "sim/engine/pattern.h"
#include "sim/profile/profiler.h"
#include "tools/gpusim/report/kernel_order.h"

enum { STALLS_SHOWN = 3, LEAST_PERCENT_SHOWN = 5 };

#define X(name)                                           \
    static u64 measure_##name(const Counters *counters) { \
        return counters->name;                            \
    }
STALL_COUNTERS(X)
#undef X

typedef struct {
    Measure *cycles;
    const char *counter, *cause;
} Stall;

#define STALL(counter, cause) \
    { measure_##counter, #counter, cause }

static const Stall stalls[] = {
    STALL(stall_memory, "global memory"), STALL(stall_shared, "shared memory"),  STALL(stall_dependency, "arithmetic"),
    STALL(stall_barrier, "a barrier"),    STALL(stall_issue, "a turn to issue"), STALL(stall_queue, "stores to drain"),
    STALL(stall_fetch, "instructions"),
};

f64 estimated_seconds(const Gpu *gpu, const Counters *total) {
    return (f64)total->cycles / (1e3 * (f64)gpu->clock_khz);
}

Occupancy occupancy_of(const Gpu *gpu, const KernelReport *kernel, Dim3 block, u64 dynamic_shared_bytes) {
    return gpu_occupancy(gpu, (BlockNeeds){(u32)dim3_volume(block), kernel->registers_per_thread,
                                           kernel->static_shared_bytes + dynamic_shared_bytes});
}

static f64 percent(u64 part, u64 whole) {
    return whole ? 100 * (f64)part / (f64)whole : 0;
}

static void print_time(Page *page, const KernelReport *kernel, const Gpu *gpu) {
    f64 microseconds = 1e6 * estimated_seconds(gpu, &kernel->total);
    bool is_long = microseconds >= 1000;
    page_print(page, LABEL "%.*f %s: %s cycles, of which launching takes %s\n", "estimated time", is_long ? 2 : 1,
               is_long ? microseconds / 1000 : microseconds, is_long ? "ms" : "us", grouped(kernel->total.cycles).text,
               grouped(kernel->launches * gpu->launch_cycles).text);
}

static bool has_one_occupancy(const KernelReport *kernel) {
    return !kernel->shapes_vary && kernel->blocks_per_sm && kernel->blocks;
}

static void print_occupancy(Page *page, const KernelReport *kernel, const Gpu *gpu) {
    Occupancy occupancy = occupancy_of(gpu, kernel, kernel->block, kernel->dynamic_shared_bytes);
    u64 warps = occupancy.blocks * (kernel->warps / kernel->blocks), room = gpu->threads_per_sm / WARP_SIZE;
    page_print(page, LABEL "%s of %s warps in an SM, limited by %s; the grid is %.2f times what the GPU holds\n",
               "occupancy", grouped(warps).text, grouped(room).text, occupancy.limit,
               (f64)dim3_volume(kernel->grid) / (f64)(occupancy.blocks * gpu->sm_count));
}

static void print_memory(Page *page, const Counters *total, const Gpu *gpu) {
    u64 bytes = measure_dram_sectors(total) * SECTOR_BYTES;
    page_print(page, LABEL "%s sectors hit in L1; %s are read from L2 and %s written\n", "caches",
               grouped(total->l1_hit_sectors).text, grouped(total->l2_read_sectors).text,
               grouped(total->l2_write_sectors).text);
    page_print(page, LABEL "%s sectors are read and %s written, behind the caches: %.0f%% of its bandwidth\n", "DRAM",
               grouped(total->dram_read_sectors).text, grouped(total->dram_write_sectors).text,
               percent(bytes / gpu->dram_bytes_per_cycle, total->cycles));
    if (!total->flops)
        return;
    page_print(page, LABEL "%s FLOPs, %.1f GFLOP/s", "arithmetic", grouped(total->flops).text,
               1e-9 * (f64)total->flops / estimated_seconds(gpu, total));
    if (bytes)
        page_print(page, ", %.2f for each byte of DRAM", (f64)total->flops / (f64)bytes);
    page_print(page, "\n");
}

static void print_stall(Page *page, const char *label, const KernelReport *kernel, const Stall *stall,
                        SourceTexts *texts) {
    LineList lines = lines_by_amount(kernel, stall->cycles);
    if (lines.count) {
        SourceLine at = lines.items[0]->at;
        const char *text = source_text(texts, at);
        page_print(page, LABEL "%.0f%% for %s, most at %s:%u%s", label,
                   percent(stall->cycles(&kernel->total), measure_stalls(&kernel->total)), stall->cause,
                   path_name(at.file), at.line, text ? "   " : "");
        page_end_line(page, STYLE_PLAIN, text);
    }
    VEC_FREE(&lines);
}

static void print_stalls(Page *page, const KernelReport *kernel, SourceTexts *texts) {
    const Counters *total = &kernel->total;
    for (u32 row = 0, left = (1U << COUNT_OF(stalls)) - 1; row < STALLS_SHOWN; row++) {
        u32 worst = lowest_bit(left);
        FOR_EACH_BIT(other, left)
            worst = stalls[other].cycles(total) > stalls[worst].cycles(total) ? other : worst;
        left &= ~(1U << worst);
        if (percent(stalls[worst].cycles(total), measure_stalls(total)) >= LEAST_PERCENT_SHOWN)
            print_stall(page, row ? "" : "warps wait", kernel, &stalls[worst], texts);
    }
}

void profile_print(Page *page, const KernelReport *kernel, const Gpu *gpu, SourceTexts *texts) {
    print_memory(page, &kernel->total, gpu);
    if (has_one_occupancy(kernel))
        print_occupancy(page, kernel, gpu);
    print_time(page, kernel, gpu);
    print_stalls(page, kernel, texts);
}

json_t *profile_for_page(const KernelReport *kernel, const Gpu *gpu) {
    enum { FLOPS_PER_FMA = 2 };
    json_t *causes = json_array();
    for (const Stall *stall = stalls; stall < stalls + COUNT_OF(stalls); stall++)
        json_array_append_new(causes, json_pack("{ss, ss}", "counter", stall->counter, "cause", stall->cause));
    f64 hertz = 1e3 * (f64)gpu->clock_khz, lanes = (f64)(gpu->sm_count * single_precision_lanes(gpu));
    json_t *profile = json_pack("{sf, sf, sf, so}", "seconds", estimated_seconds(gpu, &kernel->total), "peak_flops",
                                FLOPS_PER_FMA * lanes * hertz, "peak_dram_bytes",
                                (f64)gpu->dram_bytes_per_cycle * hertz, "stalls", causes);
    if (has_one_occupancy(kernel)) {
        Occupancy occupancy = occupancy_of(gpu, kernel, kernel->block, kernel->dynamic_shared_bytes);
        u64 threads = occupancy.blocks * (kernel->warps / kernel->blocks) * WARP_SIZE;
        json_object_set_new(profile, "occupancy", json_real((f64)threads / (f64)gpu->threads_per_sm));
        json_object_set_new(profile, "occupancy_limit", json_text(occupancy.limit));
    }
    return profile;
}
