#include "frontend/trace/buffers.h"

#include "frontend/suggest.h"
#include "frontend/text.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_TOLERANCE 1e-5
#define MAX_ELEMENTS (UINT64_MAX >> 16)

enum { DEFAULT_RANDOM_MAX = 99, MAX_SHOWN = 256, REPEATED_BYTES = 16 << 10 };

static const char *const BUFFER_KEYS[] = {"name", "type", "count",  "fill",      "values", "file",    "min",
                                          "max",  "seed", "expect", "tolerance", "show",   "comment", NULL};

GsStatus check_host_room(u64 bytes, GsError *err) {
    u64 host_bytes = (u64)sysconf(_SC_PHYS_PAGES) * (u64)sysconf(_SC_PAGESIZE);
    if (bytes > host_bytes)
        return gs_fail(err, GS_NO_MEMORY, "this fills %s bytes of device memory, and the host has only %s",
                       grouped(bytes).text, grouped(host_bytes).text);
    return GS_OK;
}

static void set_element(const Buffer *buffer, u64 index, u64 bits) {
    element_store(buffer->element, buffer->allocation->bytes + index * buffer->element->bytes, bits);
}

static GsStatus read_bound(const json_t *json, const char *key, const Element *element, f64 *bound, GsError *err) {
    u64 bits;
    GS_TRY(field_number(json, key, bound, err));
    if (json_object_get(json, key) && element_from_json(element, json_object_get(json, key), &bits, err) != GS_OK)
        return gs_context(err, "'%s'", key);
    return fabs(*bound) <= 0x1p53 || element->kind == ELEMENT_FLOAT
               ? GS_OK
               : gs_fail(err, GS_BAD_INPUT, "'%s' must lie between -2^53 and 2^53", key);
}

static GsStatus fill_random(const Buffer *buffer, const json_t *json, u64 seed, GsError *err) {
    const Element *element = buffer->element;
    bool is_float = element->kind == ELEMENT_FLOAT;
    f64 low = 0, high = is_float ? 1 : DEFAULT_RANDOM_MAX, step = ldexp(1, -(int)element->fraction_bits - 1);
    GS_TRY(read_bound(json, "min", element, &low, err));
    GS_TRY(read_bound(json, "max", element, &high, err));
    GS_TRY(field_count(json, "seed", UINT64_MAX, &seed, err));
    if (low > high)
        return gs_fail(err, GS_BAD_INPUT, "'min' is %g, which is above the \"max\" of %g", low, high);
    for (u64 i = 0; i < buffer->count; i++) {
        u64 random = next_random(&seed);
        if (is_float) {
            f64 share = (f64)(random >> (63 - element->fraction_bits)) * step;
            set_element(buffer, i, element_rounded(element, low * (1 - share) + high * share));
        } else {
            set_element(buffer, i, (u64)(s64)low + random % ((u64)((s64)high - (s64)low) + 1));
        }
    }
    return GS_OK;
}

static bool fills_with(const json_t *json, const char *word) {
    const char *fill = json_string_value(json_object_get(json, "fill"));
    return fill && strcmp(fill, word) == 0;
}

static GsStatus fill_by_rule(const Buffer *buffer, const json_t *json, u64 seed, GsError *err) {
    const Element *element = buffer->element;
    const json_t *fill = json_object_get(json, "fill");
    if (fills_with(json, "random"))
        return fill_random(buffer, json, seed, err);
    if (fills_with(json, "index")) {
        for (u64 i = 0; i < buffer->count; i++)
            set_element(buffer, i, element->kind == ELEMENT_FLOAT ? element_rounded(element, (f64)i) : i);
        return GS_OK;
    }
    u64 bits;
    if (element_from_json(element, fill, &bits, err) != GS_OK)
        return gs_context(err, "'fill' must be \"random\", \"index\" or a number");
    if (!buffer->count || (!bits && buffer->allocation->kind == MEMORY_DEVICE)) /* new memory is zeros already */
        return GS_OK;
    set_element(buffer, 0, bits);
    u8 *bytes = buffer->allocation->bytes;
    for (u64 done = element->bytes, size = buffer->count * element->bytes, more; done < size; done += more)
        memcpy(bytes + done, bytes, more = MIN(MIN(done, REPEATED_BYTES), size - done));
    return GS_OK;
}

static GsStatus fill_from_list(const Buffer *buffer, const json_t *values, GsError *err) {
    if (json_array_size(values) > buffer->count)
        return gs_fail(err, GS_BAD_INPUT, "'values' lists %zu elements, but there is room for %s",
                       json_array_size(values), grouped(buffer->count).text);
    for (size_t i = 0; i < json_array_size(values); i++) {
        u64 bits;
        if (element_from_json(buffer->element, json_array_get(values, i), &bits, err) != GS_OK)
            return gs_context(err, "'values'[%zu]", i);
        set_element(buffer, i, bits);
    }
    return GS_OK;
}

/* Where a buffer's first elements come from, if not from a rule. */
typedef struct {
    json_t *values;
    char *path;
    u64 count;
} Contents;

static GsStatus find_contents(const Buffers *buffers, const json_t *json, const Element *element, Contents *contents,
                              GsError *err) {
    const char *file = NULL;
    GS_TRY(field_text(json, "file", &file, err));
    GS_TRY(field_of_type(json, "values", JSON_ARRAY, &contents->values, err));
    if (!!file + !!contents->values + !!json_object_get(json, "fill") > 1)
        return gs_fail(err, GS_BAD_INPUT, "give only one of \"fill\", \"values\" and \"file\"");
    for (const char *const *key = KEYS("min", "max", "seed"); *key; key++)
        if (json_object_get(json, *key) && !fills_with(json, "random"))
            return gs_fail(err, GS_BAD_INPUT, "'%s' needs \"fill\": \"random\"", *key);
    contents->count = json_array_size(contents->values);
    if (!file)
        return GS_OK;
    struct stat status;
    GS_TRY(trace_file_path(buffers->folder, file, &contents->path, err));
    if (stat(contents->path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size % element->bytes)
        return gs_fail(err, GS_BAD_INPUT, "'%s' is not a file of whole %s elements", file, element->name);
    contents->count = (u64)status.st_size / element->bytes;
    return GS_OK;
}

static GsStatus fill_from_file(const Buffer *buffer, const Contents *contents, GsError *err) {
    if (contents->count != buffer->count)
        return gs_fail(err, GS_BAD_INPUT, "%s holds %s elements, not %s", contents->path, grouped(contents->count).text,
                       grouped(buffer->count).text);
    FILE *file = fopen(contents->path, "rbe");
    bool whole = file && fread(buffer->allocation->bytes, buffer->element->bytes, buffer->count, file) == buffer->count;
    GsStatus status = whole ? GS_OK : file_fail(err, "read", contents->path);
    if (file)
        fclose(file);
    return status;
}

static GsStatus allocate(Buffers *buffers, Buffer *buffer, const json_t *json, const Contents *contents, GsError *err) {
    if (!json_object_get(json, "count") && !contents->values && !contents->path)
        return gs_fail(err, GS_BAD_INPUT, "a buffer needs a \"count\", \"values\" or a \"file\"");
    buffer->count = contents->count;
    GS_TRY(field_count(json, "count", MAX_ELEMENTS, &buffer->count, err));
    u64 bytes = buffer->count * buffer->element->bytes;
    if (bytes > buffers->room)
        return gs_fail(err, GS_BAD_INPUT, "this 'count' takes %s bytes, and the GPU has %s left", grouped(bytes).text,
                       grouped(buffers->room).text);
    const json_t *fill = json_object_get(json, "fill");
    if (contents->path || json_is_string(fill) || json_number_value(fill) != 0)
        GS_TRY(check_host_room(bytes, err));
    GS_TRY(memory_allocate(buffers->memory, bytes, MEMORY_DEVICE, &buffer->allocation, err));
    allocation_set_name(buffer->allocation, buffer->name);
    buffers->room -= bytes;
    return GS_OK;
}

static GsStatus fill(Buffers *buffers, Buffer *buffer, const json_t *json, Contents *contents, GsError *err) {
    GS_TRY(find_contents(buffers, json, buffer->element, contents, err));
    if (!buffer->allocation && (allocate(buffers, buffer, json, contents, err) != GS_OK || !buffer->allocation))
        return err->status;
    u64 seed = ++buffers->made;
    if (contents->path)
        return fill_from_file(buffer, contents, err);
    if (contents->values)
        return fill_from_list(buffer, contents->values, err);
    return json_object_get(json, "fill") ? fill_by_rule(buffer, json, seed, err) : GS_OK;
}

static GsStatus read_expectation(Buffers *buffers, const Buffer *buffer, const json_t *json, GsError *err) {
    Expectation expectation = {buffer, json_object_get(json, "expect"), DEFAULT_TOLERANCE};
    GS_TRY(field_number(json, "tolerance", &expectation.tolerance, err));
    if (!expectation.values)
        return GS_OK;
    bool listed = json_is_array(expectation.values);
    size_t count = listed ? json_array_size(expectation.values) : 1;
    if (listed && count > buffer->count)
        return gs_fail(err, GS_BAD_INPUT, "'expect' lists %zu values, but %s has %s elements", count, buffer->name,
                       grouped(buffer->count).text);
    for (size_t i = 0; i < count; i++) {
        u64 bits;
        const json_t *value = listed ? json_array_get(expectation.values, i) : expectation.values;
        if (element_from_json(buffer->element, value, &bits, err) != GS_OK)
            return gs_context(err, "'expect'");
    }
    VEC_PUSH(&buffers->expectations, expectation);
    return GS_OK;
}

static GsStatus describe(Buffers *buffers, Buffer *buffer, const json_t *json, GsError *err) {
    const char *type = NULL;
    GS_TRY(field_text(json, "type", &type, err));
    if (type)
        GS_TRY(element_parse(type, &buffer->element, err));
    if (!buffer->element)
        return gs_fail(err, GS_BAD_INPUT, "%s needs a \"type\", such as \"f32\" or \"s32\"", buffer->name);
    if (buffer->allocation)
        buffer->count = buffer->allocation->size / buffer->element->bytes;
    GS_TRY(field_count(json, "show", MAX_SHOWN, &buffer->shown, err));
    Contents contents = {0};
    GsStatus status = fill(buffers, buffer, json, &contents, err);
    free(contents.path);
    return status == GS_OK ? read_expectation(buffers, buffer, json, err) : status;
}

static GsStatus define(Buffers *buffers, const json_t *json, const Parameter *parameter, u64 *address, GsError *err) {
    const char *name = NULL;
    GS_TRY(fields_check(json, BUFFER_KEYS, NULL, err));
    GS_TRY(field_text(json, "name", &name, err));
    if (name && map_get(&buffers->lasting, name))
        return gs_fail(err, GS_BAD_INPUT, "there is a buffer named '%s' already; to pass it again, write \"%s\"", name,
                       name);
    Buffer *buffer = NEW(Buffer);
    *buffer = (Buffer){.name = must_strdup(name ? name : parameter->name),
                       .element = parameter->is_pointer ? parameter->element : NULL,
                       .lasting = name != NULL};
    if (name)
        *map_slot(&buffers->lasting, name) = buffer;
    else
        VEC_PUSH(&buffers->passing, buffer);
    GS_TRY(describe(buffers, buffer, json, err));
    *address = buffer->allocation ? buffer->allocation->address : 0;
    return GS_OK;
}

static GsStatus refer(Buffers *buffers, const json_t *json, u64 *address, GsError *err) {
    const char *name = json_string_value(json);
    if (!name) {
        GS_TRY(fields_check(json, KEYS("buffer", "offset", "expect", "tolerance", "comment"), NULL, err));
        GS_TRY(field_text(json, "buffer", &name, err));
    }
    const Buffer *buffer = map_get(&buffers->lasting, name);
    if (!buffer) {
        Suggestion suggestion = {.word = name};
        FOR_EACH(entry, &buffers->lasting)
            suggestion_offer(&suggestion, entry->key);
        return fail_unknown(err, "buffer", name, suggestion.nearest);
    }
    u64 offset = 0;
    GS_TRY(field_count(json, "offset", buffer->count, &offset, err));
    *address = buffer->allocation->address + offset * buffer->element->bytes;
    return read_expectation(buffers, buffer, json, err);
}

GsStatus buffers_resolve(Buffers *buffers, const json_t *json, const Parameter *parameter, u64 *address, GsError *err) {
    if (json_is_string(json) || json_object_get(json, "buffer"))
        return refer(buffers, json, address, err);
    return define(buffers, json, parameter, address, err);
}

GsStatus buffers_set_variable(Buffers *buffers, const json_t *json, const char *name, Allocation *variable,
                              GsError *err) {
    GS_TRY(fields_check(
        json, KEYS("type", "fill", "values", "file", "min", "max", "seed", "expect", "tolerance", "show", "comment"),
        NULL, err));
    Buffer *buffer = NEW(Buffer);
    *buffer = (Buffer){.name = must_strdup(name), .allocation = variable};
    VEC_PUSH(&buffers->passing, buffer);
    return describe(buffers, buffer, json, err);
}

static void discard(Buffers *buffers, Buffer *buffer) {
    if (buffer->allocation && buffer->allocation->kind == MEMORY_DEVICE) {
        buffers->room += buffer->allocation->size;
        memory_free(buffers->memory, buffer->allocation);
    }
    free(buffer->name);
    free(buffer);
}

void buffers_end_launch(Buffers *buffers) {
    FOR_EACH(buffer, &buffers->passing)
        discard(buffers, *buffer);
    buffers->passing.count = buffers->expectations.count = 0;
}

void buffers_free(Buffers *buffers) {
    buffers_end_launch(buffers);
    FOR_EACH(entry, &buffers->lasting)
        discard(buffers, entry->value);
    map_free(&buffers->lasting);
    VEC_FREE(&buffers->passing);
    VEC_FREE(&buffers->expectations);
}
