#include "frontend/trace/element.h"

#include "frontend/suggest.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const Element ELEMENTS[] = {
    {"s8", ELEMENT_SIGNED, 1, 0, {"char", "signed char"}},
    {"u8", ELEMENT_UNSIGNED, 1, 0, {"unsigned char", "bool"}},
    {"s16", ELEMENT_SIGNED, 2, 0, {"short"}},
    {"u16", ELEMENT_UNSIGNED, 2, 0, {"unsigned short"}},
    {"s32", ELEMENT_SIGNED, 4, 0, {"int"}},
    {"u32", ELEMENT_UNSIGNED, 4, 0, {"unsigned int", "unsigned"}},
    {"s64", ELEMENT_SIGNED, 8, 0, {"long", "long long"}},
    {"u64", ELEMENT_UNSIGNED, 8, 0, {"unsigned long", "unsigned long long", "size_t"}},
    {"f16", ELEMENT_FLOAT, 2, 10, {"__half", "half"}},
    {"bf16", ELEMENT_FLOAT, 2, 7, {"__nv_bfloat16"}},
    {"f32", ELEMENT_FLOAT, 4, 23, {"float"}},
    {"f64", ELEMENT_FLOAT, 8, 52, {"double"}},
};

const Element *element_named(const char *name) {
    for (const Element *element = ELEMENTS; name && element < ELEMENTS + COUNT_OF(ELEMENTS); element++) {
        if (strcmp(name, element->name) == 0)
            return element;
        for (const char *const *c_name = element->c_names; *c_name; c_name++)
            if (strcmp(name, *c_name) == 0)
                return element;
    }
    return NULL;
}

GsStatus element_parse(const char *name, const Element **out, GsError *err) {
    *out = element_named(name);
    if (*out)
        return GS_OK;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++) {
        suggestion_offer(&suggestion, ELEMENTS[i].name);
        suggestion_offer(&suggestion, ELEMENTS[i].c_names[0]);
    }
    return fail_unknown(err, "type", name, suggestion.nearest);
}

const Element *element_of_size(ElementKind kind, u32 bytes) {
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++)
        if (ELEMENTS[i].kind == kind && ELEMENTS[i].bytes == bytes)
            return &ELEMENTS[i];
    return NULL;
}

static u64 sign_bit(const Element *element) {
    return (u64)1 << (8 * element->bytes - 1);
}

static s64 sign_extended(const Element *element, u64 bits) {
    return (s64)((bits ^ sign_bit(element)) - sign_bit(element));
}

/* The exponent field of infinities and NaNs; half of it is the bias. */
static int top_exponent(const Element *element) {
    return (int)((sign_bit(element) - 1) >> element->fraction_bits);
}

f64 element_value(const Element *element, u64 bits) {
    if (element->kind != ELEMENT_FLOAT)
        return element->kind == ELEMENT_SIGNED ? (f64)sign_extended(element, bits) : (f64)bits;
    u64 one = (u64)1 << element->fraction_bits, fraction = bits & (one - 1);
    int top = top_exponent(element), exponent = (int)(bits >> element->fraction_bits) & top;
    f64 size = fraction ? NAN : INFINITY;
    if (exponent != top)
        size = ldexp((f64)(fraction + (exponent ? one : 0)), MAX(exponent, 1) - top / 2 - (int)element->fraction_bits);
    return bits & sign_bit(element) ? -size : size;
}

u64 element_rounded(const Element *float_element, f64 value) {
    u32 fraction_bits = float_element->fraction_bits;
    int top = top_exponent(float_element);
    u64 sign = signbit(value) ? sign_bit(float_element) : 0, infinity = (u64)top << fraction_bits;
    if (isnan(value))
        return sign_bit(float_element) - 1;
    if (float_element->bytes == sizeof(f32))
        return (union {
                   f32 value;
                   u32 bits;
               }){(f32)value}
            .bits;
    if (float_element->bytes == sizeof(f64))
        return (union {
                   f64 value;
                   u64 bits;
               }){value}
            .bits;
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : infinity);
    int exponent = MAX(ilogb(value) + top / 2, 1);
    /* The leading 1 of a normal number, or a carry out of the fraction, adds itself to the exponent field. */
    u64 digits = (u64)rint(ldexp(fabs(value), (int)fraction_bits - (exponent - top / 2)));
    return sign | MIN(((u64)(exponent - 1) << fraction_bits) + digits, infinity);
}

static bool parse_float(const Element *element, const json_t *value, u64 *bits) {
    const char *text = json_string_value(value);
    char *end = NULL;
    f64 number = text ? strtod(text, &end) : json_number_value(value);
    *bits = element_rounded(element, number);
    return (!text || (end != text && !*end)) && (!isfinite(number) || isfinite(element_value(element, *bits)));
}

static bool parse_magnitude(const json_t *value, u64 *magnitude, bool *negative) {
    const char *text = json_string_value(value);
    if (text) {
        char *end;
        *negative = *text == '-';
        text += *negative;
        errno = 0;
        *magnitude = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
        return *text >= '0' && *text <= '9' && !*end && !errno;
    }
    f64 number = json_number_value(value);
    *negative = number < 0;
    if (json_is_integer(value)) {
        *magnitude = *negative ? -(u64)json_integer_value(value) : (u64)json_integer_value(value);
        return true;
    }
    if (number != trunc(number) || fabs(number) > 0x1p53)
        return false;
    *magnitude = (u64)fabs(number);
    return true;
}

static bool parse_integer(const Element *element, const json_t *value, u64 *bits) {
    u64 magnitude = json_is_true(value), all = 2 * sign_bit(element) - 1;
    bool negative = false;
    if (!json_is_boolean(value) && !parse_magnitude(value, &magnitude, &negative))
        return false;
    *bits = (negative ? -magnitude : magnitude) & all;
    if (element->kind == ELEMENT_UNSIGNED)
        return magnitude <= (negative ? 0 : all);
    return magnitude <= sign_bit(element) - !negative;
}

GsStatus element_from_json(const Element *element, const json_t *value, u64 *bits, GsError *err) {
    bool is_float = element->kind == ELEMENT_FLOAT;
    if (!json_is_number(value) && !json_is_string(value) && (is_float || !json_is_boolean(value)))
        return gs_fail(err, GS_BAD_INPUT, "expected a number of type %s", element->name);
    if (is_float ? parse_float(element, value, bits) : parse_integer(element, value, bits))
        return GS_OK;
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    gs_fail(err, GS_BAD_INPUT, "%.60s is not a value of type %s", text ? text : "this", element->name);
    free(text);
    return GS_BAD_INPUT;
}

json_t *element_to_json(const Element *element, u64 bits) {
    if (element->kind == ELEMENT_FLOAT)
        return json_real(element_value(element, bits));
    if (element->kind == ELEMENT_SIGNED)
        return json_integer(sign_extended(element, bits));
    return bits <= INT64_MAX ? json_integer((json_int_t)bits) : NULL;
}

ElementText element_text(const Element *element, u64 bits) {
    ElementText out;
    if (element->kind == ELEMENT_SIGNED)
        snprintf(out.text, sizeof out.text, "%" PRId64, sign_extended(element, bits));
    else if (element->kind == ELEMENT_UNSIGNED)
        snprintf(out.text, sizeof out.text, "%" PRIu64, bits);
    else
        for (int digits = element->bytes == 2 ? 4 : 6; digits <= 17; digits++) {
            snprintf(out.text, sizeof out.text, "%.*g", digits, element_value(element, bits));
            if (element_rounded(element, strtod(out.text, NULL)) == bits)
                break;
        }
    return out;
}
