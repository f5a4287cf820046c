#include "frontend/trace/regions.h"

#include "frontend/suggest.h"
#include "frontend/trace/chunks.h"
#include "frontend/trace/fields.h"

#include <inttypes.h>
#include <string.h>

#define HIGHEST_RECORDED_ADDRESS (UINT64_MAX >> 9)

static const char *const KIND_NAMES[] = {
    [MEMORY_DEVICE] = "device",     [MEMORY_MANAGED] = "managed",   [MEMORY_PINNED] = "pinned",
    [MEMORY_VARIABLE] = "variable", [MEMORY_CONSTANT] = "constant", [MEMORY_ARRAY] = "array"};

const char *region_kind_name(MemoryKind kind) {
    return (size_t)kind < COUNT_OF(KIND_NAMES) ? KIND_NAMES[kind] : NULL;
}

static GsStatus read_kind(const json_t *json, MemoryKind *kind, GsError *err) {
    Suggestion suggestion = {.word = KIND_NAMES[MEMORY_DEVICE]};
    GS_TRY(field_text(json, "kind", &suggestion.word, err));
    for (*kind = 0; *kind < COUNT_OF(KIND_NAMES); ++*kind) {
        if (KIND_NAMES[*kind] && strcmp(suggestion.word, KIND_NAMES[*kind]) == 0)
            return GS_OK;
        if (KIND_NAMES[*kind])
            suggestion_offer(&suggestion, KIND_NAMES[*kind]);
    }
    return fail_unknown(err, "kind of memory", suggestion.word, suggestion.nearest);
}

static GsStatus check_chunks(const json_t *names, const char *key, u64 size, GsError *err) {
    bool valid = json_is_array(names) && json_array_size(names) == chunk_count(size);
    for (size_t i = 0; valid && i < json_array_size(names); i++)
        valid = region_chunk(names, i) != NULL;
    return valid ? GS_OK
                 : gs_fail(err, GS_BAD_INPUT, "'%s' must list the names of %" PRIu64 " chunks, for %" PRIu64 " bytes",
                           key, chunk_count(size), size);
}

static GsStatus read_region(const json_t *json, Region *region, GsError *err) {
    GS_TRY(fields_check(json, KEYS("address", "bytes", "kind", "symbol", "before", "after"),
                        KEYS("address", "bytes", "before"), err));
    GS_TRY(field_count(json, "address", HIGHEST_RECORDED_ADDRESS, &region->address, err));
    GS_TRY(field_count(json, "bytes", HIGHEST_RECORDED_ADDRESS, &region->size, err));
    GS_TRY(read_kind(json, &region->kind, err));
    GS_TRY(field_text(json, "symbol", &region->symbol, err));
    const json_t *after = json_object_get(json, "after");
    region->before = json_object_get(json, "before");
    region->after = after ? after : region->before;
    GS_TRY(check_chunks(region->before, "before", region->size, err));
    return check_chunks(region->after, "after", region->size, err);
}

static int by_address(const void *a, const void *b) {
    u64 left = ((const Region *)a)->address, right = ((const Region *)b)->address;
    return (left > right) - (left < right);
}

const Region *regions_find(const Regions *regions, u64 address) {
    Region key = {.address = address};
    return regions->count ? bsearch(&key, regions->items, regions->count, sizeof key, by_address) : NULL;
}

GsStatus regions_read(const json_t *entry, Regions *regions, GsError *err) {
    json_t *list = NULL, *json;
    size_t index;
    GS_TRY(field_of_type(entry, "memory", JSON_ARRAY, &list, err));
    json_array_foreach(list, index, json) {
        Region region = {0};
        if (read_region(json, &region, err) != GS_OK)
            return gs_context(err, "memory[%zu]", index);
        VEC_PUSH(regions, region);
    }
    if (regions->count)
        qsort(regions->items, regions->count, sizeof(Region), by_address);
    for (u32 i = 1; i < regions->count; i++) {
        const Region *low = &regions->items[i - 1], *high = &regions->items[i];
        if (low->address + MAX(low->size, 1) > high->address)
            return gs_fail(err, GS_BAD_INPUT, "the allocations at '0x%" PRIx64 "' and '0x%" PRIx64 "' overlap",
                           low->address, high->address);
    }
    return GS_OK;
}
