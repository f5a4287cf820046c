#include "frontend/json.h"

#include "frontend/file.h"
#include "frontend/suggest.h"
#include "frontend/text.h"

#include <stdlib.h>
#include <string.h>

GsStatus json_parse(const char *name, const char *text, size_t length, json_t **out, GsError *err) {
    json_error_t error;
    *out = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return GS_OK;
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return gs_fail(err, GS_BAD_INPUT, "%s is saved as UTF-16; save it as UTF-8", name);
    const char *line = text, *end = text + length;
    for (int number = 1; number < error.line && line; number++) {
        const char *line_end = memchr(line, '\n', (size_t)(end - line));
        line = line_end ? line_end + 1 : NULL;
    }
    char shown[sizeof err->text] = "";
    if (line)
        memcpy(shown, line, MIN((size_t)(end - line), sizeof shown - 1));
    gs_fail(err, GS_BAD_INPUT, "invalid JSON: %s", error.text);
    return gs_locate(err, name, (u32)MAX(error.line, 1), (u32)MAX(error.column, 1), shown);
}

GsStatus json_read(const char *path, size_t limit, json_t **out, GsError *err) {
    FileBytes file;
    *out = NULL;
    GS_TRY(file_read_text(path, limit, &file, err));
    GsStatus status = json_parse(path, file.data, file.size, out, err);
    free(file.data);
    return status;
}

GsStatus json_check_keys(const json_t *object, const char *const *known, GsError *err) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (!*match)
            return fail_unknown(err, "key", key, nearest_name(key, known));
    }
    return GS_OK;
}

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    if (string || !text)
        return string;
    char *valid = text_as_utf8(text);
    string = json_string(valid);
    free(valid);
    return string;
}

json_t *json_counts(const u64 *counts, size_t length) {
    json_t *list = json_array();
    for (size_t i = 0; i < length; i++)
        json_array_append_new(list, json_integer((json_int_t)counts[i]));
    return list;
}

json_t *json_dim3(Dim3 dim) {
    return json_pack("[III]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

const char *json_text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

u64 json_count_at(const json_t *object, const char *key) {
    return (u64)json_integer_value(json_object_get(object, key));
}
