/* The files beside a trace.json. Every name that a trace supplies goes through here, and none leads outside. */
#pragma once

#include "frontend/file.h"

#define TRACE_FILE "trace.json"
#define PARTIAL_TRACE_FILE "trace.partial.json"
#define CHUNK_FOLDER "memory"
#define PTX_FOLDER "ptx"
#define SOURCE_FOLDER "source"

/* In all of these, `folder` is as realpath gives it. */

/* The real path of an existing file, which the caller frees. Refuses absolute names, ".." and links that leave. */
GsStatus trace_file_path(const char *folder, const char *name, char **out, GsError *err);

GsStatus trace_file_read(const char *folder, const char *name, size_t limit, FileBytes *out, GsError *err);
GsStatus trace_file_read_text(const char *folder, const char *name, size_t limit, FileBytes *out, GsError *err);

/* Writes SUBFOLDER/FILE whole or not at all. */
GsStatus trace_file_write(const char *folder, const char *name, const void *data, size_t size, GsError *err);

/* Writes text as SUBFOLDER/STEM-HASH.SUFFIX, a name that other text won't take. The caller frees *name. */
GsStatus trace_file_keep(const char *folder, const char *subfolder, const char *stem, const char *suffix,
                         const char *text, size_t length, char **name, GsError *err);
