#include "tools/gpusim/report/kernel_text.h"

#include "frontend/demangle.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/report/kernel_order.h"

#include <string.h>

enum { ROW_NAME_WIDTH = 34 };

void kernel_print_row_heading(Page *page) {
    page_print(page, "\n");
    page_print_styled(page, STYLE_HEADING, "%-*s %9s %17s %6s %11s %13s %14s", ROW_NAME_WIDTH, "kernel", "launches",
                      "warp instructions", "lanes", "warps split", "sectors", "bank conflicts");
    page_print(page, "\n");
}

void kernel_print_row(Page *page, const KernelReport *kernel) {
    const Counters *total = &kernel->total;
    page_print_cut(page, STYLE_PLAIN, kernel->name, name_length_without_parameters(kernel->name), ROW_NAME_WIDTH);
    page_print(page, "%*s %9s %17s %5.1f%% %11s %13s %14s\n", ROW_NAME_WIDTH - (int)page->column, "",
               grouped(kernel->launches).text, grouped(total->warp_instructions).text, percent_of_lanes_in(total),
               grouped(total->divergent_warps).text, grouped(measure_sectors(total)).text,
               grouped(total->shared_bank_conflicts).text);
}

/* "1,024 blocks (32 x 32)" */
static void print_shape(Page *page, Dim3 shape, const char *unit) {
    page_print(page, "%s %s%s", grouped(dim3_volume(shape)).text, unit, plural(dim3_volume(shape)));
    if (shape.z > 1)
        page_print(page, " (%u x %u x %u)", shape.x, shape.y, shape.z);
    else if (shape.y > 1)
        page_print(page, " (%u x %u)", shape.x, shape.y);
}

static void print_launches(Page *page, const KernelReport *kernel) {
    char *label = must_format("%s launch%s", grouped(kernel->launches).text, kernel->launches == 1 ? "" : "es");
    page_print(page, "  %-15s ", label);
    free(label);
    if (kernel->shapes_vary) {
        page_print(page, "%s blocks and %s warps in all, in several shapes\n", grouped(kernel->blocks).text,
                   grouped(kernel->warps).text);
        return;
    }
    u64 warps = kernel->warps / kernel->launches;
    print_shape(page, kernel->grid, "block");
    page_print(page, " of ");
    print_shape(page, kernel->block, "thread");
    page_print(page, ", %s warp%s%s; an SM holds %u block%s\n", grouped(warps).text, plural(warps),
               kernel->launches > 1 ? " each time" : "", kernel->blocks_per_sm, plural(kernel->blocks_per_sm));
}

static void print_traffic(Page *page, const Counters *c, u32 burst_bytes) {
    const struct {
        const char *name;
        u64 accesses, requests, sectors, bursts;
    } rows[] = {
        {"global loads", c->global_thread_loads, c->global_load_requests, c->global_load_sectors,
         c->global_load_bursts},
        {"global stores", c->global_thread_stores, c->global_store_requests, c->global_store_sectors,
         c->global_store_bursts},
        {"global atomics", c->global_thread_atomics, c->global_atomic_requests, c->global_atomic_sectors,
         c->global_atomic_bursts},
        {"shared loads", c->shared_thread_loads, .requests = c->shared_load_requests},
        {"shared stores", c->shared_thread_stores, .requests = c->shared_store_requests},
        {"shared atomics", c->shared_thread_atomics, .requests = c->shared_atomic_requests},
        {"local loads", c->local_thread_loads, .requests = c->local_load_requests},
        {"local stores", c->local_thread_stores, .requests = c->local_store_requests},
        {"constant loads", c->constant_thread_loads, .requests = c->constant_load_requests},
        {"textures", c->texture_thread_accesses, .requests = c->texture_requests},
    };
    bool headed = false;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].accesses && !rows[i].requests)
            continue;
        if (!headed)
            page_print(page, LABEL "%15s %15s %15s %12s %7u-byte bursts\n", "", "thread accesses", "warp requests",
                       "sectors", "per request", burst_bytes);
        headed = true;
        page_print(page, LABEL "%15s %15s", rows[i].name, grouped(rows[i].accesses).text,
                   grouped(rows[i].requests).text);
        if (rows[i].sectors)
            page_print(page, " %15s %12.1f %19s", grouped(rows[i].sectors).text,
                       (f64)rows[i].sectors / (f64)rows[i].requests, grouped(rows[i].bursts).text);
        page_print(page, "\n");
    }
}

static void print_waste(Page *page, const KernelReport *kernel, const Waste *waste, bool all, SourceTexts *texts) {
    LineList lines = lines_by_amount(kernel, waste->amount);
    u32 shown = all ? lines.count : MIN(lines.count, waste->lines_in_summary);
    if (!lines.count && waste->possible && waste->possible(&kernel->total))
        page_print(page, LABEL "none\n", waste->name);
    for (u32 i = 0; i < shown; i++) {
        const LineReport *line = lines.items[i];
        u64 amount = waste->amount(&line->counters);
        page_print(page, LABEL "%s %s at %s:%u", i ? "" : waste->name, grouped(amount).text,
                   amount == 1 ? waste->one : waste->many, path_name(line->at.file), line->at.line);
        if (i + 1 == shown && shown < lines.count)
            page_print(page, " (+%u line%s)", lines.count - shown, plural(lines.count - shown));
        const char *text = waste->amount == measure_split_warps
                               ? source_test_text(texts, line->at, PAGE_WIDTH - MIN(page->column + 3, PAGE_WIDTH))
                               : source_text(texts, line->at);
        page_print(page, "%s", text ? "   " : "");
        page_end_line(page, STYLE_PLAIN, text);
    }
    VEC_FREE(&lines);
}

void kernel_print_summary(Page *page, const KernelReport *kernel, u32 burst_bytes, bool all, SourceTexts *texts) {
    const Counters *total = &kernel->total;
    page_print(page, "\n");
    page_end_line(page, STYLE_HEADING, kernel->name);
    print_launches(page, kernel);
    page_print(page, LABEL "%s by warps, %s by threads: %.1f%% of lanes active\n", "instructions",
               grouped(total->warp_instructions).text, grouped(total->thread_instructions).text,
               percent_of_lanes_in(total));
    if (kernel->stopped_launches)
        page_print(page, LABEL "%s launch%s stopped at a finding, so these counts are partial\n", "incomplete",
                   grouped(kernel->stopped_launches).text, kernel->stopped_launches == 1 ? "" : "es");
    for (size_t i = 0; i < WASTE_KINDS; i++)
        print_waste(page, kernel, &wastes[i], all, texts);
    print_traffic(page, total, burst_bytes);
}

typedef struct {
    const char *heading[2];
    Measure *value;
} Column;

static const Column columns[] = {
    {{"warp", "instr."}, measure_instructions},
    {{"warps", "split"}, measure_split_warps},
    {{"global", "accesses"}, measure_global_accesses},
    {{"", "requests"}, measure_requests},
    {{"", "sectors"}, measure_sectors},
    {{"", "bursts"}, measure_bursts},
    {{"shared", "accesses"}, measure_shared_accesses},
    {{"bank", "conflicts"}, measure_bank_conflicts},
    {{"atomic", "collisions"}, measure_collisions},
    {{"L2", "reads"}, measure_l2_reads},
    {{"", "writes"}, measure_l2_writes},
    {{"DRAM", "sectors"}, measure_dram_sectors},
    {{"stall", "cycles"}, measure_stalls},
};

/* 0 for a column that would be empty. */
static int column_width(const Column *column, const LineList *lines) {
    u64 largest = 0;
    FOR_EACH(line, lines)
        largest = MAX(largest, column->value(&(*line)->counters));
    size_t heading = MAX(strlen(column->heading[0]), strlen(column->heading[1]));
    return largest ? 2 + (int)MAX(strlen(grouped(largest).text), heading) : 0;
}

static void print_line(Page *page, const LineReport *line, const int *widths, SourceTexts *texts) {
    page_print(page, "  %5.1f%%", percent_of_lanes_in(&line->counters));
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        u64 value = columns[i].value(&line->counters);
        page_print(page, "%*s", widths[i], value ? grouped(value).text : "");
    }
    const char *text = source_text(texts, line->at);
    page_print(page, " %5u%s%s\n", line->at.line, text ? "  " : "", text ? text : "");
}

void kernel_print_lines(Page *page, const KernelReport *kernel, SourceTexts *texts) {
    LineList lines = lines_in_source_order(kernel);
    int widths[COUNT_OF(columns)];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        widths[i] = column_width(&columns[i], &lines);
    const char *file = NULL;
    FOR_EACH(line, &lines) {
        for (int row = 0; row < 2 && (!file || strcmp(file, (*line)->at.file) != 0); row++) {
            page_print(page, "%s  %6s", row ? "" : "\n", row ? "lanes" : "active");
            for (size_t i = 0; i < COUNT_OF(columns); i++)
                page_print(page, "%*s", widths[i], widths[i] ? columns[i].heading[row] : "");
            page_print(page, "%s%s\n", row ? "  line  " : "", row ? path_name((*line)->at.file) : "");
        }
        file = (*line)->at.file;
        print_line(page, *line, widths, texts);
    }
    VEC_FREE(&lines);
}
