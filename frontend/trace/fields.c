#include "frontend/trace/fields.h"

#include "frontend/text.h"
#include "frontend/trace/element.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

GsStatus fields_check(const json_t *object, const char *const *known, const char *const *required, GsError *err) {
    if (!json_is_object(object))
        return gs_fail(err, GS_BAD_INPUT, "expected an object, in braces");
    GS_TRY(json_check_keys(object, known, err));
    for (; required && *required; required++)
        if (!json_object_get(object, *required))
            return gs_fail(err, GS_BAD_INPUT, "the key \"%s\" is missing", *required);
    return GS_OK;
}

GsStatus field_of_type(const json_t *object, const char *key, json_type type, json_t **out, GsError *err) {
    static const char *const NAMES[] = {
        [JSON_OBJECT] = "an object, in braces", [JSON_ARRAY] = "a list, in brackets", [JSON_STRING] = "a string"};
    json_t *value = json_object_get(object, key);
    if (value && json_typeof(value) != type)
        return gs_fail(err, GS_BAD_INPUT, "'%s' must be %s", key, NAMES[type]);
    *out = value ? value : *out;
    return GS_OK;
}

GsStatus field_text(const json_t *object, const char *key, const char **out, GsError *err) {
    json_t *value = NULL;
    GS_TRY(field_of_type(object, key, JSON_STRING, &value, err));
    *out = value ? json_string_value(value) : *out;
    return GS_OK;
}

GsStatus field_flag(const json_t *object, const char *key, bool *out, GsError *err) {
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_boolean(value))
        return gs_fail(err, GS_BAD_INPUT, "'%s' must be true or false", key);
    *out = value ? json_is_true(value) : *out;
    return GS_OK;
}

GsStatus field_number(const json_t *object, const char *key, f64 *out, GsError *err) {
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_number(value))
        return gs_fail(err, GS_BAD_INPUT, "'%s' must be a number", key);
    *out = value ? json_number_value(value) : *out;
    return GS_OK;
}

static GsStatus read_count(const json_t *value, const char *key, u64 limit, u64 *out, GsError *err) {
    if (json_is_boolean(value) || element_from_json(element_named("u64"), value, out, err) != GS_OK || *out > limit)
        return gs_fail(err, GS_BAD_INPUT, "'%s' must be a whole number from 0 to %s", key, grouped(limit).text);
    return GS_OK;
}

GsStatus field_count(const json_t *object, const char *key, u64 limit, u64 *out, GsError *err) {
    const json_t *value = json_object_get(object, key);
    return value ? read_count(value, key, limit, out, err) : GS_OK;
}

GsStatus field_shape(const json_t *object, const char *key, Dim3 *out, GsError *err) {
    const json_t *value = json_object_get(object, key);
    if (!value)
        return GS_OK;
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    u64 sizes[3] = {1, 1, 1};
    if (count < 1 || count > COUNT_OF(sizes))
        return gs_fail(err, GS_BAD_INPUT, "'%s' must be a number, or a list of one to three numbers", key);
    for (size_t i = 0; i < count; i++)
        GS_TRY(read_count(json_is_array(value) ? json_array_get(value, i) : value, key, UINT32_MAX, &sizes[i], err));
    *out = (Dim3){(u32)sizes[0], (u32)sizes[1], (u32)sizes[2]};
    return GS_OK;
}

json_t *json_address(u64 address) {
    return json_sprintf("0x%" PRIx64, address);
}

static const char DIGITS[] = "0123456789abcdef";

void hex_encode(const void *bytes, size_t size, char *text) {
    for (const u8 *byte = bytes; size--; byte++) {
        *text++ = DIGITS[*byte >> 4];
        *text++ = DIGITS[*byte & 15];
    }
    *text = '\0';
}

bool hex_decode(const char *text, void *bytes, size_t size) {
    if (strlen(text) != 2 * size)
        return false;
    for (u8 *byte = bytes; *text; text += 2) {
        const char *high = strchr(DIGITS, tolower((u8)text[0])), *low = strchr(DIGITS, tolower((u8)text[1]));
        if (!high || !low)
            return false;
        *byte++ = (u8)((high - DIGITS) << 4 | (low - DIGITS));
    }
    return true;
}
