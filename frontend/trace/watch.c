#include "frontend/trace/watch.h"

#include "frontend/json.h"
#include "frontend/suggest.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static GsStatus find_array(const Stage *stage, const char *name, const Array **out, GsError *err) {
    Suggestion suggestion = {.word = name};
    FOR_EACH(array, &stage->arrays) {
        *out = array;
        if (strcmp(array->name, name) == 0)
            return GS_OK;
        suggestion_offer(&suggestion, array->name);
    }
    fail_unknown(err, "array", name, suggestion.nearest);
    return GS_BAD_INPUT;
}

/* range := '[' number [':' number] ']' */
static bool parse_range(const char *text, u64 *from, u64 *to) {
    char *end;
    if (!isdigit((u8)text[1]))
        return false;
    *from = strtoull(text + 1, &end, 10);
    *to = *end == ':' && isdigit((u8)end[1]) ? strtoull(end + 1, &end, 10) : *from + 1;
    return strcmp(end, "]") == 0;
}

GsStatus watch_resolve(const Stage *stage, const char *text, Watch *out, GsError *err) {
    char name[256];
    const char *range = text + strcspn(text, "[");
    snprintf(name, sizeof name, "%.*s", (int)(range - text), text);
    const Array *array;
    GS_TRY(find_array(stage, name, &array, err));
    const Element *element = array->element ? array->element : element_named("s32");
    const Allocation *allocation = memory_find(stage->device->memory, array->address);
    u64 count = (allocation->address + allocation->size - array->address) / element->bytes, from = 0, to = count;
    if ((*range && !parse_range(range, &from, &to)) || from >= to || to > count)
        return gs_fail(err, GS_BAD_INPUT, "%s is no range inside %s[0:%" PRIu64 "]", text, name, count);
    if ((to - from) * element->bytes > MAX_WATCHED_BYTES)
        return gs_fail(err, GS_BAD_INPUT, "%s has more than %d bytes; watch a part, such as %s[0:4]", text,
                       MAX_WATCHED_BYTES, name);
    *out = (Watch){text, array->address + from * element->bytes, to - from, element};
    return GS_OK;
}

json_t *watch_values_json(const Watch *watches, u32 count, const u8 *bytes) {
    json_t *values = json_object();
    for (const Watch *watch = watches; watch < watches + count; watch++) {
        json_t *list = json_array();
        for (u64 i = 0; i < watch->count; i++, bytes += watch->element->bytes) {
            u64 bits = element_load(watch->element, bytes);
            json_t *number = element_to_json(watch->element, bits);
            json_array_append_new(list, number ? number : json_text(element_text(watch->element, bits).text));
        }
        json_object_set_new(values, watch->name, list);
    }
    return values;
}
