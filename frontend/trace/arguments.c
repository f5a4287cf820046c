#include "frontend/trace/arguments.h"

#include "frontend/suggest.h"
#include "frontend/text.h"
#include "frontend/trace/fields.h"

#include <string.h>

/* A parameter's bytes, filled from the front. */
typedef struct {
    u8 *bytes;
    u32 size, used;
} Slot;

/* Aligns the value to its size, as a struct's member is. */
static GsStatus put(Slot *slot, u64 bits, u32 size, GsError *err) {
    u64 offset = round_up(slot->used, size);
    if (offset + size > slot->size)
        return gs_fail(err, GS_BAD_INPUT, "the parameter has %u byte%s, which is too few for this", slot->size,
                       plural(slot->size));
    memcpy(slot->bytes + offset, &bits, size);
    slot->used = (u32)offset + size;
    return GS_OK;
}

static GsStatus put_number(Slot *slot, const Element *element, const json_t *value, GsError *err) {
    u64 bits;
    GS_TRY(element_from_json(element, value, &bits, err));
    return put(slot, bits, element->bytes, err);
}

static GsStatus put_hex(Slot *slot, const json_t *value, GsError *err) {
    size_t size = json_string_length(value) / 2;
    if (!json_is_string(value) || size > slot->size - slot->used ||
        !hex_decode(json_string_value(value), slot->bytes + slot->used, size))
        return gs_fail(err, GS_BAD_INPUT, "'bytes' must be the parameter's %u byte%s, as two hexadecimal digits each",
                       slot->size, plural(slot->size));
    slot->used += (u32)size;
    return GS_OK;
}

/* {"f32": 2.5}, {"address": "0x7f00"}, {"bytes": "0a00"}, null, or a buffer. */
static GsStatus put_tagged(Slot *slot, const json_t *json, const Parameter *parameter, Buffers *buffers, GsError *err) {
    const char *tag = json_object_size(json) == 1 ? json_object_iter_key(json_object_iter((json_t *)json)) : "";
    const json_t *value = json_object_get(json, tag);
    const Element *element = element_named(strcmp(tag, "address") == 0 ? "u64" : tag);
    if (element)
        return put_number(slot, element, value, err);
    if (strcmp(tag, "bytes") == 0)
        return put_hex(slot, value, err);
    if (*tag && !nearest_name(tag, KEYS("buffer", "count", "values", "file", "type", "fill", "name")))
        return fail_unknown(err, "key", tag,
                            nearest_name(tag, KEYS("address", "bytes", "s32", "u32", "s64", "u64", "f32", "f64")));
    if (!json_is_object(json) && !json_is_string(json) && !json_is_null(json))
        return gs_fail(err, GS_BAD_INPUT, "a member of a struct needs its type, as in {\"s32\": 7} or {\"f32\": 2.5}");
    u64 address = 0;
    if (!json_is_null(json))
        GS_TRY(buffers_resolve(buffers, json, parameter, &address, err));
    return put(slot, address, sizeof address, err);
}

/* NULL where neither C++ nor PTX says. */
static const Element *scalar_type(const Parameter *parameter, const Variable *declared, const json_t *number) {
    if (parameter->element && parameter->element->bytes == declared->size)
        return parameter->element;
    if (declared->holds == HOLDS_FLOAT)
        return element_of_size(ELEMENT_FLOAT, declared->size);
    if (declared->holds == HOLDS_INTEGER || json_number_value(number) == 0)
        return element_of_size(json_number_value(number) < 0 ? ELEMENT_SIGNED : ELEMENT_UNSIGNED, declared->size);
    return NULL;
}

static GsStatus put_bare_number(Slot *slot, const json_t *number, const Parameter *parameter, const Variable *declared,
                                GsError *err) {
    if (parameter->is_pointer)
        return gs_fail(err, GS_BAD_INPUT,
                       "the parameter is a pointer: give a buffer such as {\"count\": 1000}, or null");
    const Element *element = scalar_type(parameter, declared, number);
    if (!element)
        return gs_fail(err, GS_BAD_INPUT,
                       "the parameter's type is not known: write {\"s32\": 7}, {\"f32\": 2.5} or the "
                       "like, and a struct as a list of such members");
    return put_number(slot, element, number, err);
}

static GsStatus read_argument(const json_t *json, const Parameter *parameter, const Variable *declared,
                              Buffers *buffers, Slot *slot, GsError *err) {
    if (json_is_number(json) || json_is_boolean(json))
        return put_bare_number(slot, json, parameter, declared, err);
    if (json_is_array(json) && parameter->is_pointer)
        return gs_fail(err, GS_BAD_INPUT, "the parameter is a pointer: write its elements as {\"values\": [...]}");
    if (json_is_array(json)) {
        for (size_t i = 0; i < json_array_size(json); i++)
            if (put_tagged(slot, json_array_get(json, i), &(Parameter){.name = parameter->name}, buffers, err) != GS_OK)
                return gs_context(err, "member %zu", i);
        return GS_OK;
    }
    bool is_buffer = json_is_string(json) || json_object_size(json) > 1 || json_object_get(json, "count");
    if (is_buffer && parameter->element && !parameter->is_pointer)
        return gs_fail(err, GS_BAD_INPUT, "the parameter is a number of type %s, not a buffer",
                       parameter->element->name);
    GS_TRY(put_tagged(slot, json, parameter, buffers, err));
    if (slot->used != slot->size)
        return gs_fail(err, GS_BAD_INPUT, "the parameter has %u bytes, but this gives %u", slot->size, slot->used);
    return GS_OK;
}

GsStatus arguments_read(const json_t *entry, const Program *program, const Parameter *parameters, Buffers *buffers,
                        u8 *bytes, GsError *err) {
    json_t *list = NULL;
    GS_TRY(field_of_type(entry, "arguments", JSON_ARRAY, &list, err));
    if (json_array_size(list) != program->param_count)
        return gs_fail(err, GS_BAD_INPUT, "%s takes %u argument%s, but 'arguments' lists %zu",
                       program->functions[0].name, program->param_count, plural(program->param_count),
                       json_array_size(list));
    for (u32 i = 0; i < program->param_count; i++) {
        const Variable *declared = &program->params[i];
        Slot slot = {.bytes = bytes + declared->offset, .size = declared->size};
        if (read_argument(json_array_get(list, i), &parameters[i], declared, buffers, &slot, err) != GS_OK)
            return gs_context(err, "arguments[%u]", i);
    }
    return GS_OK;
}
