#include "frontend/ptx/type.h"

#include <string.h>

static const struct {
    const char *name;
    u32 name_length;
    TypeKind kind;
    u32 bits;
} TYPES[TYPE_COUNT] = {{"", 0, KIND_BITS, 32},
#define X(name, kind, bits) {#name, sizeof #name - 1, kind, bits},
                       PTX_TYPES(X)
#undef X
};

PtxType type_named(const char *name, size_t length) {
    for (PtxType type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (TYPES[type].name_length == length && TYPES[type].name[0] == name[0] &&
            memcmp(TYPES[type].name, name, length) == 0)
            return type;
    return TYPE_NONE;
}

const char *type_name(PtxType type) {
    return TYPES[type].name;
}

TypeKind type_kind(PtxType type) {
    return TYPES[type].kind;
}

u32 type_bits(PtxType type) {
    return TYPES[type].bits;
}

u32 type_bytes(PtxType type) {
    return (TYPES[type].bits + 7) / 8;
}

RegClass type_class(PtxType type) {
    return type == TYPE_pred ? REG_PRED : TYPES[type].bits > 32 ? REG_64 : REG_32;
}
