/* The types of array elements and scalar arguments. Values travel as their bits, in the low bytes of a u64. */
#pragma once

#include "sim/base/error.h"

#include <jansson.h>
#include <string.h>

typedef enum { ELEMENT_SIGNED, ELEMENT_UNSIGNED, ELEMENT_FLOAT } ElementKind;

typedef struct {
    const char *name; /* as traces spell it */
    ElementKind kind;
    u32 bytes;
    u32 fraction_bits;      /* of a float */
    const char *c_names[4]; /* as C++ spells it */
} Element;

/* By either spelling; NULL if there is none. */
const Element *element_named(const char *name);
GsStatus element_parse(const char *name, const Element **out, GsError *err);
const Element *element_of_size(ElementKind kind, u32 bytes);

/* Fixed sizes keep these copies inline. */
static inline void element_copy(const Element *element, void *to, const void *from) {
    switch (element->bytes) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8);
    }
}

static inline u64 element_load(const Element *element, const void *bytes) {
    u64 bits = 0;
    element_copy(element, &bits, bytes);
    return bits;
}

static inline void element_store(const Element *element, void *bytes, u64 bits) {
    element_copy(element, bytes, &bits);
}

f64 element_value(const Element *element, u64 bits);
u64 element_rounded(const Element *float_element, f64 value);

/* A JSON number, or a string such as "nan" or "0xffffffffffffffff". Refuses what the type cannot hold. */
GsStatus element_from_json(const Element *element, const json_t *value, u64 *bits, GsError *err);

/* NULL if no JSON number has this value. */
json_t *element_to_json(const Element *element, u64 bits);

/* The shortest text that tells the value from its neighbours. */
typedef struct {
    char text[32];
} ElementText;

ElementText element_text(const Element *element, u64 bits);
