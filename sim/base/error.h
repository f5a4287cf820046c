/* Errors are values: library code fills one in, and only the command prints it. */
#pragma once

#include "sim/base/types.h"

typedef enum { GS_OK, GS_BAD_INPUT, GS_UNSUPPORTED, GS_NO_MEMORY, GS_SYSTEM } GsStatus;

typedef struct {
    GsStatus status;
    char message[1024];
    char file[512];   /* empty when the error has no place */
    u32 line, column; /* from 1; 0 when unknown */
    char text[256];   /* the offending line, for a caret; may be empty */
} GsError;

/* Fills in *err, with no place, and returns `status`. */
GsStatus gs_fail(GsError *err, GsStatus status, const char *format, ...) PRINTF_LIKE(3);

/* Gives *err a place and returns its status. `line_start`, if not NULL, is read up to its line end. */
GsStatus gs_locate(GsError *err, const char *file, u32 line, u32 column, const char *line_start);

/* Puts "CONTEXT: " before the message and returns the status. */
GsStatus gs_context(GsError *err, const char *format, ...) PRINTF_LIKE(2);

/* Returns from the calling function unless `call` succeeds. */
#define GS_TRY(call)             \
    do {                         \
        GsStatus tried = (call); \
        if (tried != GS_OK)      \
            return tried;        \
    } while (0)
