/* A value of device memory, from its JSON. */
#pragma once

#include <jansson.h>

typedef struct {
    char text[160];
} ValueText;

/* Integers as large as addresses are in hexadecimal. */
ValueText value_text(const json_t *value);
