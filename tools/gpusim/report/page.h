/* Text for a terminal. Names and source text come from users' files, so their control characters become spaces. */
#pragma once

#include "sim/base/types.h"

#include <stdio.h>

enum { PAGE_WIDTH = 110 };

typedef enum { STYLE_PLAIN, STYLE_HEADING, STYLE_ALARM, STYLE_GOOD } Style;

typedef struct {
    FILE *out; /* NULL to measure without printing */
    bool colours;
    u32 rows, column; /* so far, with long lines counted as the rows they fill */
} Page;

/* With colours on a terminal, unless NO_COLOR is set. */
Page page_on(FILE *out);

void page_print(Page *page, const char *format, ...) PRINTF_LIKE(2);
void page_print_styled(Page *page, Style style, const char *format, ...) PRINTF_LIKE(3);

/* Prints at most `width` characters of `text`. */
void page_print_cut(Page *page, Style style, const char *text, size_t length, u32 width);

/* Ends the line with as much of `text`, which may be NULL, as fits. */
void page_end_line(Page *page, Style style, const char *text);
