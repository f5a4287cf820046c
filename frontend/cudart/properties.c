#include "frontend/cudart/properties.h"

#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 256, UUID_BYTES = 16, LAST_ATTRIBUTE = 147, ATTRIBUTE_SYNC_DOMAINS = 126 };

typedef struct {
    u32 bytes;
    int only_in; /* a major version, or 0 */
    int attribute;
    s64 value;
} Property;

#define ROW(version, type, attribute, value) {sizeof(type), version, attribute, (s64)(value)},
#define IN_BOTH(type, name, attribute, value) ROW(0, type, attribute, value)
#define IN_12(type, name, attribute, value) ROW(12, type, attribute, value)
#define IN_13(type, name, attribute, value) ROW(13, type, attribute, value)

typedef struct {
    Property rows[128]; /* ends at the first with no bytes */
} Properties;

static Properties properties_of(const Gpu *gpu, u32 ordinal) {
    return (Properties){{DEVICE_PROPERTIES(IN_BOTH, IN_12, IN_13)}};
}

void properties_fill(const Gpu *gpu, u32 ordinal, int version, void *properties, size_t size) {
    char *bytes = memset(properties, 0, size);
    snprintf(bytes, NAME_BYTES, "%s", gpu->name);
    snprintf(bytes + NAME_BYTES, UUID_BYTES, "gpusim%u", ordinal);
    Properties all = properties_of(gpu, ordinal);
    size_t offset = PROPERTIES_START;
    for (const Property *row = all.rows; row->bytes; row++) {
        if (row->only_in && row->only_in != version)
            continue;
        offset = round_up(offset, row->bytes) + row->bytes;
        if (offset <= size)
            memcpy(bytes + offset - row->bytes, &row->value, row->bytes);
    }
}

bool properties_attribute(const Gpu *gpu, u32 ordinal, int attribute, int *value) {
    if (attribute < 1 || attribute > LAST_ATTRIBUTE)
        return false;
    Properties all = properties_of(gpu, ordinal);
    *value = attribute == ATTRIBUTE_SYNC_DOMAINS; /* the others with no field announce features that we lack */
    for (const Property *row = all.rows; row->bytes; row++)
        if (row->attribute == attribute)
            *value = (int)row->value;
    return true;
}
