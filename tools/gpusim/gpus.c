#include "tools/gpusim/commands.h"
#include "tools/gpusim/report/diagnostic.h"

#include <inttypes.h>
#include <string.h>

static void print_row(const char *file_name) {
    char *name = must_format("%.*s", (int)strcspn(file_name, "."), file_name);
    GpuDescription description;
    const Gpu *gpu = &description.gpu;
    if (description_find_built_in(name, &description))
        printf("%-9s%-25s%8" PRIu64 ".%" PRIu64 "%5" PRIu64 "%6" PRIu64 "%5.0f GiB%4" PRIu64 " MiB%11.0f  %s\n", name,
               gpu->name, gpu->compute_major, gpu->compute_minor, gpu->sm_count, gpu->clock_khz / 1000,
               (f64)gpu->memory_bytes / (1 << 30), gpu->l2_bytes >> 20,
               1e-6 * (f64)(gpu->dram_bytes_per_cycle * gpu->clock_khz), description.validated ? "yes" : "no");
    free(name);
}

static void print_table(void) {
    printf("%-9s%-25s%10s%5s%6s%9s%8s%11s  %s\n", "name", "GPU", "capability", "SMs", "MHz", "memory", "L2",
           "DRAM GB/s", "validated on hardware");
    for (const EmbeddedFile *file = built_in_gpus; file->name; file++)
        print_row(file->name);
}

static GsStatus print_description(const Request *request, GsError *err) {
    if (request->targets.count != 1 || request->arguments.count)
        return gs_fail(err, GS_BAD_INPUT, "name one GPU, as in: gpusim gpus a100 --set sm_count=54");
    GpuDescription description;
    GS_TRY(description_load(request->targets.items[0], &description, err));
    GS_TRY(description_change(&description, request->settings.items, request->settings.count, err));
    json_t *json = description_json(&description);
    json_dumpf(json, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(json);
    return GS_OK;
}

int command_gpus(Request *request) {
    GsError err;
    if (!request->targets.count && !request->settings.count && !request->arguments.count)
        print_table();
    else if (print_description(request, &err) != GS_OK)
        return diagnose(&err);
    return EXIT_SUCCESS;
}
