#include "frontend/trace/signature.h"

#include "frontend/demangle.h"

#include <string.h>

static bool is_qualifier(const char *word) {
    return strcmp(word, "const") == 0 || strcmp(word, "volatile") == 0 || strstr(word, "restrict");
}

Parameter signature_read_type(const char *type, size_t length) {
    char words[96], plain[sizeof words] = "", *rest = NULL;
    if (length >= sizeof words || memchr(type, '<', length))
        return (Parameter){.is_pointer = length && type[length - 1] == '*'};
    snprintf(words, sizeof words, "%.*s", (int)length, type);
    words[strcspn(words, "[")] = '\0';
    const char *star = strchr(words, '*');
    Parameter parameter = {.is_pointer = star != NULL};
    if (star != strrchr(words, '*') || strstr(words, ")("))
        return parameter;
    size_t used = 0;
    for (char *word = strtok_r(words, " *()", &rest); word; word = strtok_r(NULL, " *()", &rest))
        if (!is_qualifier(word))
            used += (size_t)snprintf(plain + used, sizeof plain - used, "%s%s", used ? " " : "", word);
    parameter.element = element_named(plain);
    return parameter;
}

/* Walks the parameter list backwards, since the name before it may hold parentheses of its own. */
static void read_demangled(const char *name, Parameter *parameters, u32 count) {
    const char *end = name + strlen(name);
    if (end == name || *--end != ')')
        return;
    u32 left = count, depth = 0;
    for (const char *c = end; c-- > name && left;) {
        if (depth == 0 && (*c == ',' || *c == '(')) {
            parameters[--left] = signature_read_type(c + 1, (size_t)(end - c - 1));
            end = c;
            if (*c == '(')
                break;
        } else {
            depth += (strchr(")>}", *c) != NULL) - (strchr("(<{", *c) != NULL);
        }
    }
    if (left || *end != '(')
        memset(parameters, 0, count * sizeof *parameters);
}

Parameter *signature_read(Arena *arena, const char *symbol, const Variable *params, u32 count, const json_t *known) {
    Parameter *parameters = ARENA_ARRAY(arena, Parameter, count);
    char *demangled = demangle(symbol);
    read_demangled(demangled, parameters, count);
    free(demangled);
    const json_t *listed = json_object_get(known, "parameters");
    for (u32 i = 0; i < count; i++) {
        const json_t *entry = json_array_size(listed) == count ? json_array_get(listed, i) : NULL;
        const char *type = json_string_value(json_object_get(entry, "type"));
        const char *name = json_string_value(json_object_get(entry, "name"));
        char position[16];
        snprintf(position, sizeof position, "arg%u", i);
        if (!name || !*name)
            name = params[i].name ? params[i].name : position;
        if (type)
            parameters[i] = signature_read_type(type, strlen(type));
        parameters[i].name = arena_text(arena, name, strlen(name));
    }
    return parameters;
}
