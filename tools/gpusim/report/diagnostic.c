#include "tools/gpusim/report/diagnostic.h"

#include "frontend/text.h"
#include "tools/gpusim/report/page.h"
#include "tools/gpusim/request.h"

#include <string.h>

enum { ERRORS_SHOWN = 5 };

static void print_caret(const GsError *err) {
    size_t length = strlen(err->text);
    char *line = text_for_terminal(err->text, length, length); /* a tab becomes one space, as it is one column */
    fprintf(stderr, "%s\n", line);
    if (err->column && err->column <= length + 1)
        fprintf(stderr, "%*s\n", (int)err->column, "^");
    free(line);
}

int diagnose(const GsError *err) {
    Page page = page_on(stderr);
    page_print(&page, "%s", err->file[0] ? err->file : "gpusim");
    if (err->file[0] && err->line)
        page_print(&page, err->column ? ":%u:%u" : ":%u", err->line, err->column);
    page_print(&page, ": ");
    page_print_styled(&page, STYLE_ALARM, "error:");
    page_print(&page, " %s\n", err->message);
    if (err->text[0])
        print_caret(err);
    return EXIT_ERROR;
}

void diagnose_all(const Report *report, bool all) {
    u32 shown = all ? report->errors.count : MIN(report->errors.count, ERRORS_SHOWN);
    for (u32 i = 0; i < shown; i++)
        diagnose(report->errors.items[i].value);
    u32 rest = report->errors.count - shown;
    if (rest)
        fprintf(stderr, "gpusim: %u more error%s; --all shows them\n", rest, plural(rest));
}
