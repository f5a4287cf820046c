#include "tools/gpusim/report/value_text.h"

#include "frontend/trace/element.h"

#include <stdio.h>

#define LOWEST_ADDRESS (1LL << 44)

ValueText value_text(const json_t *value) {
    ValueText out;
    json_int_t integer = json_integer_value(value);
    f64 real = json_real_value(value);
    const Element *element = element_of_size(ELEMENT_FLOAT, (f32)real == real ? sizeof(f32) : sizeof(f64));
    if (json_is_integer(value))
        snprintf(out.text, sizeof out.text, integer >= LOWEST_ADDRESS ? "0x%llx" : "%lld", integer);
    else if (json_is_real(value))
        snprintf(out.text, sizeof out.text, "%s", element_text(element, element_rounded(element, real)).text);
    else
        snprintf(out.text, sizeof out.text, "%s",
                 json_is_string(value) ? json_string_value(value)
                 : json_is_true(value) ? "true"
                                       : "false");
    return out;
}
