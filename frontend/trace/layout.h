/* How a trace.json is laid out: a header, launches and an ending, with whatever fits a line on one line. */
#pragma once

#include "sim/base/types.h"

#include <jansson.h>

#define LAYOUT_ENDING "\n  ]\n}\n"

void layout_header(FILE *out, const json_t *header);
void layout_launch(FILE *out, const json_t *entry, bool first);
