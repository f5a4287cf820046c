/* An open trace.json, read one launch at a time. docs/trace-format.md describes the format. */
#pragma once

#include "sim/memory.h"

#include <jansson.h>

enum {
    TRACE_VERSION = 1,
    MAX_TRACE_VALUE_BYTES = 16 << 20, /* the JSON of one launch, or of another member of the trace */
    MAX_TRACE_TEXT_BYTES = 1 << 30,   /* one PTX or source file */
};

typedef struct Trace Trace;

/* `path` is the JSON file or the folder that holds trace.json. The whole file's syntax is checked. */
GsStatus trace_open(const char *path, Trace **out, GsError *err);
void trace_close(Trace *trace);

const char *trace_path(const Trace *trace);
const char *trace_folder(const Trace *trace);

/* The GPU that the trace asks for: a description's name such as "h100", or the name that a driver reported, such as
 * "NVIDIA H100 80GB HBM3". Never to be taken as a path. NULL if the trace names none. */
const char *trace_gpu(const Trace *trace);

/* Whether a real GPU ran the launches. */
bool trace_is_from_hardware(const Trace *trace);

/* Empty device memory whose fresh addresses keep clear of all the recorded ones. */
Memory *trace_create_memory(const Trace *trace);

/* Every member but "launches". The caller may change it for a rewrite. */
json_t *trace_header(const Trace *trace);

u32 trace_launch_count(const Trace *trace);

/* Calls `visit` with each launch's JSON in turn, which has known keys and a string for "kernel". Its error gets the
 * launch's place in the file. */
typedef GsStatus (*LaunchVisitor)(void *context, json_t *entry, u32 index, GsError *err);
GsStatus trace_visit(const Trace *trace, LaunchVisitor visit, void *context, GsError *err);

/* Replaces the file, whole or not at all, by the header and the launches as `edit`, which may be NULL, leaves them. */
GsStatus trace_rewrite(const Trace *trace, LaunchVisitor edit, void *context, GsError *err);
