#include "frontend/session/gpus.h"

#include "frontend/path.h"
#include "frontend/suggest.h"
#include "frontend/text.h"
#include "sim/base/alloc.h"

#include <string.h>

enum { LARGEST_DESCRIPTION = 1 << 20 };

typedef struct {
    const char *key;
    size_t offset;
} Parameter;

#define LINK_PARAMETERS(X) \
    X(host_link, latency_ns) X(host_link, mb_per_second) X(peer_link, latency_ns) X(peer_link, mb_per_second)

static const Parameter parameters[] = {
#define X(key) {#key, offsetof(GpuDescription, gpu.key)},
    GPU_PARAMETERS(X)
#undef X
#define X(link, key) {#link "_" #key, offsetof(GpuDescription, link.key)},
        LINK_PARAMETERS(X)
#undef X
};

#define FOR_EACH_PARAMETER(parameter) \
    for (const Parameter *parameter = parameters; parameter < parameters + COUNT_OF(parameters); parameter++)

typedef struct {
    const char *key;
    u64 lowest, highest;
} Range;

/* Where a parameter may lie, if not from 1 to INT32_MAX. The upper limits bound the simulator's own memory. */
static const Range ranges[] = {
    {"compute_major", 1, 99},
    {"compute_minor", 0, 9},
    {"sm_count", 1, 1024},
    {"memory_bytes", 1, (u64)1 << 43},
    {"l2_bytes", 0, INT32_MAX},
    {"threads_per_block", WARP_SIZE, 1024},
    {"threads_per_sm", WARP_SIZE, 8192},
    {"blocks_per_sm", 1, 256},
    {"shared_bytes_per_sm", 1, 4 << 20},
    {"shared_bytes_reserved_per_block", 0, 64 << 10},
    {"l1_bytes", 0, 4 << 20},
    {"sm_clusters", 1, 1024},
    {"merged_reads", 1, 255},
    {"store_buffer_lines", 0, MAX_STORE_BUFFER_LINES},
    {"l2_slices", 1, 1024},
    {"l2_interleave_bytes", 128, 1 << 20},
    {"l2_usable_percent", 1, 100},
    {"l2_dirty_percent", 0, 100},
    {"l2_partial_percent", 0, 100},
    {"dram_burst_bytes", 32, 128},
    {"schedulers_per_sm", 1, 64},
    {"l2_far_latency", 0, INT32_MAX},
    {"dram_refresh_cycles", 0, INT32_MAX},
    {"host_link_latency_ns", 0, INT32_MAX},
    {"peer_link_latency_ns", 0, INT32_MAX},
};

static GsStatus read_parameter(const Parameter *parameter, const json_t *value, GpuDescription *description,
                               GsError *err) {
    const char *key = parameter->key;
    u64 *out = (u64 *)((char *)description + parameter->offset);
    Range range = {key, 1, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (strcmp(ranges[i].key, key) == 0)
            range = ranges[i];
    *out = (u64)json_integer_value(value);
    if (!json_is_integer(value) || *out < range.lowest || *out > range.highest)
        return gs_fail(err, GS_BAD_INPUT, "'%s' must be a whole number from %s to %s", key, grouped(range.lowest).text,
                       grouped(range.highest).text);
    return GS_OK;
}

static GsStatus check_consistency(const Gpu *gpu, GsError *err) {
#define AT_MOST(part, whole)    \
    if (gpu->part > gpu->whole) \
    return gs_fail(err, GS_BAD_INPUT, "'" #part "' must not exceed '" #whole "'")
    AT_MOST(threads_per_block, threads_per_sm);
    AT_MOST(shared_bytes_per_block, shared_bytes_per_block_opt_in);
    AT_MOST(shared_bytes_per_block_opt_in, shared_bytes_per_sm);
    AT_MOST(l2_far_latency, l2_latency);
    AT_MOST(dram_refresh_cycles, dram_refresh_interval);
#undef AT_MOST
    if (gpu->dram_burst_bytes & (gpu->dram_burst_bytes - 1))
        return gs_fail(err, GS_BAD_INPUT, "'dram_burst_bytes' must be 32, 64 or 128");
    if (gpu->shared_bytes_per_block_opt_in + gpu->shared_bytes_reserved_per_block > gpu->shared_bytes_per_sm)
        return gs_fail(err, GS_BAD_INPUT,
                       "'shared_bytes_per_block_opt_in' plus 'shared_bytes_reserved_per_block' must not exceed "
                       "'shared_bytes_per_sm'");
    return GS_OK;
}

static GsStatus fail_unknown_gpu(const char *name, GsError *err) {
    char known[256] = "";
    for (const EmbeddedFile *file = built_in_gpus; file->name; file++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%.*s", known[0] ? ", " : "",
                 (int)strcspn(file->name, "."), file->name);
    return gs_fail(err, GS_BAD_INPUT, "unknown GPU '%s'; the built-in ones are %s", name, known);
}

static GsStatus read_description(const json_t *root, GpuDescription *description, GsError *err) {
    Gpu *gpu = &description->gpu;
    const char *keys[COUNT_OF(parameters) + 4] = {"base", "name", "validated"}, **next = keys + 3;
    FOR_EACH_PARAMETER(parameter) {
        *next++ = parameter->key;
    }
    if (!json_is_object(root))
        return gs_fail(err, GS_BAD_INPUT, "a GPU description is a JSON object");
    GS_TRY(json_check_keys(root, keys, err));
    const json_t *base = json_object_get(root, "base");
    if (base && !json_is_string(base))
        return gs_fail(err, GS_BAD_INPUT, "'base' must be the name of a built-in GPU");
    if (base && !description_find_built_in(json_string_value(base), description))
        return fail_unknown_gpu(json_string_value(base), err);
    const char *name = json_string_value(json_object_get(root, "name"));
    if (!name || !name[0] || strlen(name) >= sizeof gpu->name)
        return gs_fail(err, GS_BAD_INPUT, "'name' must be a text of 1 to %zu bytes", sizeof gpu->name - 1);
    snprintf(gpu->name, sizeof gpu->name, "%s", name);
    const json_t *validated = json_object_get(root, "validated");
    if (validated && !json_is_boolean(validated))
        return gs_fail(err, GS_BAD_INPUT, "'validated' must be true or false");
    description->validated = json_is_true(validated);
    FOR_EACH_PARAMETER(parameter) {
        const json_t *value = json_object_get(root, parameter->key);
        if (value)
            GS_TRY(read_parameter(parameter, value, description, err));
        else if (!base)
            return gs_fail(err, GS_BAD_INPUT, "'%s' is missing; give it, or start from \"base\": \"h100\"",
                           parameter->key);
    }
    return check_consistency(gpu, err);
}

bool description_find_built_in(const char *name, GpuDescription *description) {
    bool found = false;
    for (const EmbeddedFile *file = built_in_gpus; file->name && !found; file++) {
        json_t *root = json_loads(file->text, 0, NULL);
        const char *driver_name = json_string_value(json_object_get(root, "name"));
        size_t length = strcspn(file->name, ".");
        bool named = (strlen(name) == length && strncasecmp(name, file->name, length) == 0) ||
                     (driver_name && strcmp(name, driver_name) == 0);
        GsError err;
        found = named && read_description(root, description, &err) == GS_OK;
        json_decref(root);
    }
    return found;
}

bool gpu_find_built_in(const char *name, Gpu *gpu) {
    GpuDescription description;
    bool found = description_find_built_in(name, &description);
    if (found)
        *gpu = description.gpu;
    return found;
}

GpuDescription description_default(void) {
    GpuDescription description = {0};
    description_find_built_in("h100", &description);
    return description;
}

GsStatus description_load(const char *name, GpuDescription *description, GsError *err) {
    if (description_find_built_in(name, description))
        return GS_OK;
    if (!strpbrk(name, "./") && !path_exists(name))
        return fail_unknown_gpu(name, err);
    json_t *root;
    GS_TRY(json_read(name, LARGEST_DESCRIPTION, &root, err));
    GsStatus status = read_description(root, description, err);
    json_decref(root);
    return status == GS_OK ? GS_OK : gs_locate(err, name, 0, 0, NULL);
}

static GsStatus set_parameter(GpuDescription *description, const char *key, const char *text, GsError *err) {
    Suggestion suggestion = {.word = key};
    FOR_EACH_PARAMETER(parameter) {
        suggestion_offer(&suggestion, parameter->key);
        if (strcmp(parameter->key, key) != 0)
            continue;
        json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
        GsStatus status = read_parameter(parameter, value, description, err);
        json_decref(value);
        return status == GS_OK ? GS_OK : gs_context(err, "%s=%s", key, text);
    }
    return fail_unknown(err, "parameter", key, suggestion.nearest);
}

GsStatus description_change(GpuDescription *description, char *const *settings, u32 count, GsError *err) {
    for (u32 i = 0; i < count; i++) {
        const char *equals = strchr(settings[i], '=');
        if (!equals)
            return gs_fail(err, GS_BAD_INPUT, "'%s' is not KEY=VALUE, such as sm_count=4", settings[i]);
        char *key = must_format("%.*s", (int)(equals - settings[i]), settings[i]);
        GsStatus status = set_parameter(description, key, equals + 1, err);
        free(key);
        GS_TRY(status);
        description->validated = false;
    }
    return check_consistency(&description->gpu, err);
}

json_t *description_json(const GpuDescription *description) {
    json_t *root = json_pack("{s:o}", "name", json_text(description->gpu.name));
    FOR_EACH_PARAMETER(parameter) {
        const u64 *value = (const u64 *)((const char *)description + parameter->offset);
        json_object_set_new(root, parameter->key, json_integer((json_int_t)*value));
    }
    return root;
}

u32 gpu_code_architecture(const Gpu *gpu) {
    return (u32)(gpu->compute_major * 10 + (gpu->compute_major == 7 ? MAX(gpu->compute_minor, 5) : gpu->compute_minor));
}
