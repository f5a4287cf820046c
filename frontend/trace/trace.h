/* An open trace.json, read one launch at a time. docs/traces.md describes the format. */
#pragma once

#include "sim/base/error.h"

enum { TRACE_VERSION = 1 };

typedef struct Trace Trace;

/* `path` is the JSON file or the folder that holds trace.json. The whole file's syntax is checked. */
GsStatus trace_open(const char *path, Trace **out, GsError *err);
void trace_close(Trace *trace);

/* The GPU that the trace asks for: a description's name such as "h100", or the name that a driver reported, such as
 * "NVIDIA H100 80GB HBM3". Never to be taken as a path. NULL if the trace names none. */
const char *trace_gpu(const Trace *trace);
