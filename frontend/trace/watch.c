#include "frontend/trace/watch.h"

#include "frontend/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const NamedArray *find_array(const Arrays *arrays, const char *text) {
    size_t length = strcspn(text, "[");
    for (int by_position = 0; by_position < 2; by_position++) {
        FOR_EACH(array, arrays) {
            char position[16];
            snprintf(position, sizeof position, "arg%u", array->parameter - 1);
            const char *name = by_position && array->parameter ? position : array->name;
            if (strlen(name) == length && memcmp(name, text, length) == 0)
                return array;
        }
    }
    return NULL;
}

bool watch_names_array(const Arrays *arrays, const char *text) {
    return find_array(arrays, text);
}

static GsStatus fail_on_name(const Arrays *arrays, const char *name, GsError *err) {
    char known[256] = "";
    FOR_EACH(array, arrays)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? ", " : "", array->name);
    return gs_fail(err, GS_BAD_INPUT, "unknown array '%s'; the launch has %s", name, *known ? known : "none");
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

GsStatus watch_resolve(const Arrays *arrays, const Memory *memory, const char *text, u64 most_bytes, Watch *out,
                       GsError *err) {
    char name[256];
    const char *range = text + strcspn(text, "[");
    snprintf(name, sizeof name, "%.*s", (int)(range - text), text);
    const NamedArray *array = find_array(arrays, text);
    if (!array)
        return fail_on_name(arrays, name, err);
    const Element *element = array->element ? array->element : element_named("s32");
    const Allocation *allocation = memory_find(memory, array->address);
    u64 count = (allocation->address + allocation->size - array->address) / element->bytes, from = 0, to = count;
    if ((*range && !parse_range(range, &from, &to)) || from >= to || to > count)
        return gs_fail(err, GS_BAD_INPUT, "%s is no range inside %s[0:%" PRIu64 "]", text, name, count);
    if ((to - from) * element->bytes > most_bytes)
        return gs_fail(err, GS_BAD_INPUT, "%s has more than %" PRIu64 " bytes; watch a part, such as %s[0:4]", text,
                       most_bytes, name);
    *out = (Watch){text, array->address + from * element->bytes, to - from, from, element};
    return GS_OK;
}

json_t *watch_value_json(const Element *element, u64 bits) {
    json_t *number = element_to_json(element, bits);
    return number ? number : json_text(element_text(element, bits).text);
}

json_t *watch_values_json(const Watch *watches, u32 count, const u8 *bytes) {
    json_t *values = json_object();
    for (const Watch *watch = watches; watch < watches + count; watch++) {
        json_t *list = json_array();
        for (u64 i = 0; i < watch->count; i++, bytes += watch->element->bytes)
            json_array_append_new(list, watch_value_json(watch->element, element_load(watch->element, bytes)));
        json_object_set_new(values, watch->name, list);
    }
    return values;
}
