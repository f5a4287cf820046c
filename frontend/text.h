/* Text for people to read. */
#pragma once

#include "sim/base/types.h"

/* "1,234,567". Lives as long as the expression that holds it: printf("%s", grouped(n).text). */
typedef struct {
    char text[32];
} Grouped;

Grouped grouped(u64 number);

/* "s" unless the count is 1. */
const char *plural(u64 count);

/* A copy in which each byte that is not UTF-8 has become U+FFFD. The caller frees it. */
char *text_as_utf8(const char *text);

/* A copy of `length` bytes with each control character made a space, cut to `width` characters with "..." if it is
 * longer. The caller frees it. */
char *text_for_terminal(const char *text, size_t length, size_t width);
