#include "sim/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

GsStatus gs_fail(GsError *err, GsStatus status, const char *format, ...) {
    GsError filled = {.status = status}; /* the arguments may point into *err */
    va_list args;
    va_start(args, format);
    vsnprintf(filled.message, sizeof filled.message, format, args);
    va_end(args);
    *err = filled;
    return status;
}

GsStatus gs_locate(GsError *err, const char *file, u32 line, u32 column, const char *line_start) {
    snprintf(err->file, sizeof err->file, "%s", file);
    err->line = line;
    err->column = column;
    snprintf(err->text, sizeof err->text, "%.*s", (int)sizeof err->text - 1, line_start ? line_start : "");
    err->text[strcspn(err->text, "\r\n")] = '\0';
    return err->status;
}

GsStatus gs_context(GsError *err, const char *format, ...) {
    char joined[2 * sizeof err->message + 2];
    va_list args;
    va_start(args, format);
    vsnprintf(joined, sizeof err->message, format, args);
    va_end(args);
    size_t length = strlen(joined);
    snprintf(joined + length, sizeof joined - length, ": %s", err->message);
    snprintf(err->message, sizeof err->message, "%.*s", (int)sizeof err->message - 1, joined);
    return err->status;
}
