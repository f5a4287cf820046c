/* What programs hold in place of pointers to our objects, so that a stale or wild one is an error and no crash. */
#pragma once

#include "sim/base/alloc.h"

typedef u64 Handle; /* never 0, 1 or 2, which name default streams */
typedef VEC(Handle) Handles;

typedef enum {
    HANDLE_STREAM = 1,
    HANDLE_EVENT,
    HANDLE_POOL,
    HANDLE_ARRAY,
    HANDLE_MIPMAP,
    HANDLE_MODULE,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_GRAPH_EXEC,
    HANDLE_USER_OBJECT,
} HandleKind;

Handle handle_create(HandleKind kind, void *object);
void handle_destroy(Handle handle);

/* NULL unless the handle is live and of that kind. */
void *handle_object(HandleKind kind, Handle handle);

/* Visits the objects of one kind, from *position, which starts at 0. Returns NULL after the last. */
void *handle_next(HandleKind kind, u32 *position);

bool handles_contain(const Handles *handles, Handle handle);

/* Adds those that `to` lacks. */
void handles_merge(Handles *to, const Handle *from, size_t count);
