/* What launches, streams and kernel nodes share. */
#pragma once

#include "frontend/cudart/entry.h"

/* Finds the kernel, checks `shape` and copies the arguments. */
CudaError describe_launch(const void *kernel, KernelLaunch shape, void *const *arguments, Context *context, Work *out);

/* Refuses an attribute that asks for something that gpusim lacks. */
CudaError attribute_check(u32 attribute, const CudaLaunchAttributeValue *value);

/* Launch attributes that change no result, kept to be read back. *hints starts as NULL, and the owner frees it. */
CudaError hints_set(void **hints, u32 attribute, const CudaLaunchAttributeValue *value);
CudaError hints_get(const void *hints, u32 attribute, CudaLaunchAttributeValue *value);
void hints_copy(void **to, const void *from);
