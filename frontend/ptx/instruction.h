/* One parsed PTX instruction, with its names resolved. It lives only until the next one is parsed. */
#pragma once

#include "frontend/ptx/text.h"
#include "frontend/ptx/type.h"

typedef enum {
    PTX_REGISTER, /* `index` is its number and `type` its declared type, plus `bits`; a .b128 is two REG_64s */
    PTX_INTEGER,  /* `bits` */
    PTX_FLOAT,    /* `bits` of `type`: f32 for a 0f literal, else f64 */
    PTX_SINK,     /* _ */
    PTX_SYMBOL,   /* `symbol`, a variable or function, plus `bits` bytes */
    PTX_NAME,     /* declared nowhere so far: a special register, a label, or a mistake */
    PTX_VECTOR,   /* {a, b}, or a vector register: `items` */
    PTX_PAIR,     /* p|q: two `items` */
    PTX_ADDRESS,  /* [items[0] + bits]; a texture's sampler and coordinates are further items */
    PTX_LIST,     /* (a, b): `items` */
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    Text text;
    PtxType type;
    u32 index;
    u64 bits;
    const struct Symbol *symbol;
    const struct PtxOperand *items;
    u32 count;
    bool inverted; /* !p */
    bool negated;  /* -a, in video instructions */
    Text selector; /* "x" in %tid.x, or "b0" in a video instruction's a.b0; else empty */
} PtxOperand;

enum { MAX_MODIFIERS = 16, MAX_OPERANDS = 12 };

typedef struct {
    Text spelling;                 /* "add.rn.f32" */
    Text mnemonic;                 /* "add" */
    Text modifiers[MAX_MODIFIERS]; /* "rn", "f32"; one may hold colons, as "shared::cta" does */
    u32 modifier_count;
    PtxOperand operands[MAX_OPERANDS];
    u32 operand_count;
} PtxInstruction;
