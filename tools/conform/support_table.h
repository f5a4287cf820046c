/* The page that lists the supported instructions. */
#pragma once

#include <stdio.h>

void write_support_table(FILE *out);
