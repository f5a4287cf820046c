/* The buffers that a typed trace describes, such as {"type": "f32", "count": 1e6, "fill": "random"}. */
#pragma once

#include "frontend/map.h"
#include "frontend/trace/signature.h"
#include "sim/memory.h"

typedef struct {
    char *name;
    const Element *element;
    Allocation *allocation;
    u64 count;
    u64 shown;    /* how many elements the user wants to see; 0 for a few, if a kernel writes it */
    bool lasting; /* it outlives its launch, and others may name it */
    bool written; /* by a kernel */
} Buffer;

/* What a buffer should hold after a launch. */
typedef struct {
    const Buffer *buffer;
    const json_t *values; /* a list for its first elements, or one value for them all */
    f64 tolerance;        /* relative, for floats */
} Expectation;

/* Start with `memory`, `folder` and `room` set. */
typedef struct {
    Memory *memory;
    const char *folder;
    u64 room;                      /* bytes of the GPU's memory that are left */
    u64 made;                      /* seeds the next random buffer */
    Map lasting;                   /* name to Buffer */
    VEC(Buffer *) passing;         /* of this launch alone */
    VEC(Expectation) expectations; /* likewise */
} Buffers;

/* Makes a buffer from its description, or finds the one that a name or {"buffer": NAME} refers to. `parameter` gives
 * the default name and type. */
GsStatus buffers_resolve(Buffers *buffers, const json_t *json, const Parameter *parameter, u64 *address, GsError *err);

/* Applies a description to a module's variable. */
GsStatus buffers_set_variable(Buffers *buffers, const json_t *json, const char *name, Allocation *variable,
                              GsError *err);

void buffers_end_launch(Buffers *buffers);
void buffers_free(Buffers *buffers);

/* Refuses to fill more bytes than this machine has. */
GsStatus check_host_room(u64 bytes, GsError *err);
