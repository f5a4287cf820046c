/* From the many ways in which the runtime API describes a copy or memset to a Transfer, which is yet to be checked. */
#pragma once

#include "frontend/cudart/entry.h"

/* One end of a copy. */
typedef struct {
    Handle array; /* 0 if it is `region` */
    Region region;
    Extent offset; /* its width is in bytes */
} CopyEnd;

CopyEnd pointer_end(const void *pointer, size_t pitch);

/* `kind` is a cudaMemcpyKind. */
CudaError describe_copy(CopyEnd to, CopyEnd from, Extent extent, int kind, Transfer *out);
CudaError describe_copy_1d(void *to, const void *from, size_t size, int kind, Transfer *out);
CudaError describe_copy_3d(const CudaMemcpy3DParms *copy, Transfer *out);
CudaError describe_copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset, int kind,
                                  Transfer *out);
CudaError describe_copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset, int kind, Transfer *out);

/* `extent` is in bytes. */
CudaError describe_memset(CudaPitchedPtr to, CudaExtent extent, u32 pattern, u32 pattern_bytes, Transfer *out);
