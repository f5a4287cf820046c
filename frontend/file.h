/* Reading whole files, and writing files that appear whole or not at all. */
#pragma once

#include "sim/base/error.h"

#include <stdio.h>

typedef struct {
    char *data; /* followed by a zero byte; the caller frees it */
    size_t size;
} FileBytes;

/* Refuses anything but a regular file of at most `limit` bytes. */
GsStatus file_read(const char *path, size_t limit, FileBytes *out, GsError *err);

/* The same, less a leading UTF-8 byte-order mark. */
GsStatus file_read_text(const char *path, size_t limit, FileBytes *out, GsError *err);

/* A file that takes its name only once it is complete. A device or pipe, such as /dev/stdout, is written in place. */
typedef struct {
    FILE *stream;
    char *path, *temporary;
} AtomicFile;

GsStatus atomic_file_open(const char *path, AtomicFile *file, GsError *err);

/* Closes the file and gives it its name. If any write to the stream failed, what had that name stays as it was. */
GsStatus atomic_file_commit(AtomicFile *file, GsError *err);

/* Does nothing to a file that is committed, or all zeros. */
void atomic_file_discard(AtomicFile *file);

GsStatus file_write_atomic(const char *path, const void *data, size_t size, GsError *err);

/* Fails with "cannot ACTION PATH: " and the text of errno. */
GsStatus file_fail(GsError *err, const char *action, const char *path);
