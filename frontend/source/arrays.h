/* The names that a launch's global memory has in its source. */
#pragma once

#include "frontend/map.h"
#include "frontend/trace/signature.h"
#include "sim/device.h"

/* Memory that has a name: a buffer, a variable, or what a parameter points to. */
typedef struct {
    const char *name;
    u64 address;
    const Element *element; /* may be NULL */
    u32 parameter;          /* the position of the one that points to it, from 1; or 0 */
} NamedArray;

typedef VEC(NamedArray) Arrays;

/* The array that starts last at or before `address`, in the same allocation; or NULL. */
const NamedArray *arrays_at(const Arrays *arrays, const Memory *memory, u64 address);

/* What has been read from a running program's source files. All zeros is an empty one. */
typedef struct {
    Map files;   /* to what each declares */
    Map kernels; /* symbol to its Parameters */
    Arena arena;
} SourceNames;

/* Replaces *arrays with the launch's variables and parameters. Without source, these are "arg0", "arg1" and so on.
 * It opens the files that the kernel's line information names, so it is not for traces. */
void source_names_find_arrays(SourceNames *names, const Memory *memory, const Launch *launch, Arrays *arrays);
/* One for each of the kernel's; it opens the same files. */
const Parameter *source_names_parameters(SourceNames *names, const Program *program);

void source_names_free(SourceNames *names);
