#include "tests/support/testing.h"

#include <string.h>

void assert_ok_at(GsStatus status, const GsError *err, const char *file, int line) {
    if (status == GS_OK)
        return;
    print_error("%s:%u:%u: %s\n", err->file, err->line, err->column, err->message);
    _fail(file, line);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}
