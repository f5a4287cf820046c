/* One parsed PTX instruction, with its names resolved. It lives only until the next one is parsed. */
#pragma once

#include "frontend/ptx/type.h"

#include <string.h>

/* A stretch of the module's text, so `start` is also its position. Print it with "%.*s" and TEXT_ARGS. */
typedef struct {
    const char *start;
    u32 length;
} Text;

#define TEXT_ARGS(text) (int)(text).length, (text).start

static inline bool text_is(Text text, const char *word) {
    return strlen(word) == text.length && memcmp(text.start, word, text.length) == 0;
}

typedef enum {
    PTX_REGISTER, /* `index` is its number and `type` its declared type; a .b128 is two REG_64s in a row */
    PTX_INTEGER,  /* `bits` */
    PTX_FLOAT,    /* `bits` of `type`: f32 for a 0f literal, else f64 */
    PTX_SINK,     /* _ */
    PTX_SPECIAL,  /* %tid.x and the like; `index` is its row in the table of special registers */
    PTX_SYMBOL,   /* `symbol`, a variable or function, plus `bits` bytes */
    PTX_NAME,     /* declared nowhere so far: a label, or a mistake */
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
    Text selector; /* "b0" in a.b0, in video instructions; else empty */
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
