/* The PTX modules of a trace, each loaded once, with its variables at their recorded addresses. */
#pragma once

#include "frontend/map.h"
#include "frontend/ptx/module.h"
#include "frontend/trace/regions.h"
#include "frontend/trace/trace.h"

/* A word of a variable that starts as a pointer to something that the trace does not hold, such as a function. */
typedef struct {
    u64 address, value;
    const char *symbol;
} InitialPointer;

typedef struct {
    PtxModule *ptx;
    Map kernels; /* a name as a launch spells it, to its symbol */
    VEC(InitialPointer) initial_pointers;
} TraceModule;

/* Start with all but `loaded` set. */
typedef struct {
    const Trace *trace;
    Device *device;
    const PtxSource *replacement; /* stands for every launch's PTX, unless the count is 0 */
    u32 replacement_count;
    Map loaded;
} TraceModules;

/* The module of a launch, whose regions must be in the device's memory. */
GsStatus trace_modules_get(TraceModules *modules, const json_t *entry, const Regions *regions, TraceModule **out,
                           GsError *err);
void trace_modules_free(TraceModules *modules);

/* `name` is a symbol, a demangled name, or any end of one before its parameters that only one kernel has. */
GsStatus trace_module_kernel(TraceModule *module, const char *name, const char **symbol, GsError *err);

/* Likewise. */
GsStatus trace_module_variable(TraceModule *module, const char *name, const PtxVariable **out, GsError *err);

/* Opens the files that a launch's "ptx", or else the trace's, names. */
GsStatus trace_open_ptx(const Trace *trace, const json_t *entry, PtxModule **out, GsError *err);
