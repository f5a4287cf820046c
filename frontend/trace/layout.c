#include "frontend/trace/layout.h"

#include <string.h>

enum { LINE_BYTES = 200, INDENT = 2 };

static void print_value(FILE *out, const json_t *value, int indent);

static void print_member(FILE *out, const char *key, const json_t *value, int indent) {
    json_t *name = json_string(key);
    fprintf(out, "\n%*s", indent, "");
    json_dumpf(name, out, JSON_ENCODE_ANY);
    json_decref(name);
    fputs(": ", out);
    print_value(out, value, indent);
}

static void print_object(FILE *out, const json_t *object, int indent) {
    const char *key;
    json_t *value;
    char separator = '{';
    json_object_foreach((json_t *)object, key, value) {
        fputc(separator, out);
        print_member(out, key, value, indent + INDENT);
        separator = ',';
    }
    fprintf(out, "\n%*s}", indent, "");
}

static void print_array(FILE *out, const json_t *array, int indent) {
    size_t i;
    json_t *item;
    json_array_foreach(array, i, item) {
        fprintf(out, "%c\n%*s", i ? ',' : '[', indent + INDENT, "");
        print_value(out, item, indent + INDENT);
    }
    fprintf(out, "\n%*s]", indent, "");
}

static void print_value(FILE *out, const json_t *value, int indent) {
    char line[LINE_BYTES];
    size_t length = json_dumpb(value, line, sizeof line, JSON_ENCODE_ANY);
    if (length <= sizeof line)
        fwrite(line, 1, length, out);
    else if (json_is_object(value))
        print_object(out, value, indent);
    else if (json_is_array(value) && !json_is_number(json_array_get(value, 0)))
        print_array(out, value, indent);
    else
        json_dumpf(value, out, JSON_ENCODE_ANY);
}

void layout_header(FILE *out, const json_t *header) {
    const char *key;
    json_t *value;
    fputc('{', out);
    json_object_foreach((json_t *)header, key, value) {
        print_member(out, key, value, INDENT);
        fputc(',', out);
    }
    fputs("\n  \"launches\": [", out);
}

void layout_launch(FILE *out, const json_t *entry, bool first) {
    fprintf(out, "%s\n%*s", first ? "" : ",", 2 * INDENT, "");
    print_value(out, entry, 2 * INDENT);
}
