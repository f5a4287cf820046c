/* A cubin: NVIDIA's machine code in an ELF file. */
#pragma once

#include "frontend/binary/device_code.h"

/* Looks at the first four bytes. */
bool is_cubin(const void *image);

/* The size that the headers of an intact cubin give. */
size_t cubin_size(const void *image);

/* Adds each kernel's resources to `code`, in no order. */
GsStatus cubin_read_resources(const void *image, size_t size, DeviceCode *code, GsError *err);

/* Adds the PTX that a cubin built with line information keeps, if any. It lacks .file and .loc lines. */
GsStatus cubin_read_ptx(const void *image, size_t size, const char *name, DeviceCode *code, GsError *err);
