/* A program's own resource, which graphs keep alive by counted references. */
#pragma once

#include "frontend/cuda/errors.h"
#include "frontend/cuda/handle.h"

Handle user_object_create(void *data, void (*destroy)(void *), u32 references);
CudaError user_object_retain(Handle handle, u32 count);

/* After the last reference, the destructor is queued behind all work so far. The caller then calls scheduler_run. */
CudaError user_object_release(Handle handle, u32 count);
