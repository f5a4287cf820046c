/* PTX's types. */
#pragma once

#include "sim/program.h"

typedef enum { KIND_PRED, KIND_BITS, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT, KIND_OPAQUE } TypeKind;

// clang-format off
#define PTX_TYPES(X) /* name, kind, bits in all */ \
    X(pred, KIND_PRED, 1) \
    X(b1, KIND_BITS, 1)       X(b8, KIND_BITS, 8)         X(b16, KIND_BITS, 16)       X(b32, KIND_BITS, 32) \
    X(b64, KIND_BITS, 64)     X(b128, KIND_BITS, 128) \
    X(u2, KIND_UNSIGNED, 2)   X(u4, KIND_UNSIGNED, 4)     X(u8, KIND_UNSIGNED, 8)     X(u16, KIND_UNSIGNED, 16) \
    X(u32, KIND_UNSIGNED, 32) X(u64, KIND_UNSIGNED, 64)   X(u16x2, KIND_UNSIGNED, 32) \
    X(s2, KIND_SIGNED, 2)     X(s4, KIND_SIGNED, 4)       X(s8, KIND_SIGNED, 8)       X(s16, KIND_SIGNED, 16) \
    X(s32, KIND_SIGNED, 32)   X(s64, KIND_SIGNED, 64)     X(s16x2, KIND_SIGNED, 32) \
    X(f16, KIND_FLOAT, 16)    X(f16x2, KIND_FLOAT, 32)    X(bf16, KIND_FLOAT, 16)     X(bf16x2, KIND_FLOAT, 32) \
    X(tf32, KIND_FLOAT, 32)   X(f32, KIND_FLOAT, 32)      X(f64, KIND_FLOAT, 64) \
    X(e4m3, KIND_FLOAT, 8)    X(e5m2, KIND_FLOAT, 8)      X(e4m3x2, KIND_FLOAT, 16)   X(e5m2x2, KIND_FLOAT, 16) \
    X(texref, KIND_OPAQUE, 64) X(samplerref, KIND_OPAQUE, 64) X(surfref, KIND_OPAQUE, 64)
// clang-format on

typedef enum {
    TYPE_NONE,
#define X(name, ...) TYPE_##name,
    PTX_TYPES(X)
#undef X
        TYPE_COUNT
} PtxType;

/* `name` has no leading dot. TYPE_NONE if it names no type. */
PtxType type_named(const char *name, size_t length);
const char *type_name(PtxType type);
TypeKind type_kind(PtxType type);
u32 type_bits(PtxType type);
u32 type_bytes(PtxType type);
RegClass type_class(PtxType type);
