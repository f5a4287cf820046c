#include "tools/gpusim/report/page.h"

#include "frontend/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_ROOM = 30 };

Page page_on(FILE *out) {
    const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool capable = isatty(fileno(out)) && terminal && strcmp(terminal, "dumb") != 0;
    return (Page){.out = out, .colours = capable && !(refused && refused[0])};
}

static void put(Page *page, Style style, char *text) {
    static const char *const codes[] = {[STYLE_HEADING] = "1", [STYLE_ALARM] = "1;31", [STYLE_GOOD] = "32"};
    for (char *at = text; *at; at++) {
        if (*at != '\n' && ((u8)*at < ' ' || *at == '\x7f'))
            *at = ' ';
        if (*at == '\n' || page->column == PAGE_WIDTH) {
            page->rows++;
            page->column = 0;
        }
        page->column += *at != '\n' && (*at & 0xc0) != 0x80;
    }
    if (page->out && page->colours && style != STYLE_PLAIN)
        fprintf(page->out, "\033[%sm%s\033[0m", codes[style], text);
    else if (page->out)
        fputs(text, page->out);
}

static void put_formatted(Page *page, Style style, const char *format, va_list args) {
    char *text;
    if (vasprintf(&text, format, args) < 0)
        abort();
    put(page, style, text);
    free(text);
}

void page_print(Page *page, const char *format, ...) {
    va_list args;
    va_start(args, format);
    put_formatted(page, STYLE_PLAIN, format, args);
    va_end(args);
}

void page_print_styled(Page *page, Style style, const char *format, ...) {
    va_list args;
    va_start(args, format);
    put_formatted(page, style, format, args);
    va_end(args);
}

void page_print_cut(Page *page, Style style, const char *text, size_t length, u32 width) {
    char *shown = text_for_terminal(text, length, width);
    put(page, style, shown);
    free(shown);
}

void page_end_line(Page *page, Style style, const char *text) {
    if (text)
        page_print_cut(page, style, text, strlen(text), MAX(PAGE_WIDTH - page->column, LEAST_ROOM));
    page_print(page, "\n");
}
