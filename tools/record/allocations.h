/* Follows a program's calls to the driver, to know which device addresses are live. */
#pragma once

#include "sim/memory.h"

#include <cupti_callbacks.h>

/* The table gets no bytes: they stay on the GPU. */
void allocations_add(Memory *table, u64 address, u64 size, MemoryKind kind, CUcontext context);

/* For a call that succeeded. It ignores those that neither allocate nor free. */
void allocations_follow(Memory *table, CUpti_CallbackId id, const void *parameters, CUcontext context);

void allocations_drop_context(Memory *table, CUcontext context);
