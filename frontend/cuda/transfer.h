/* Copies and memsets of every shape. All of the host's accesses to device memory go through transfer_execute. */
#pragma once

#include "frontend/cuda/driver.h"

typedef enum {
    PLACE_ANY,      /* until transfer_check has looked */
    PLACE_MAPPED,   /* in the table of allocations: device, managed or pinned memory */
    PLACE_PAGEABLE, /* the program's ordinary memory */
} Place;

typedef struct {
    u64 address;
    u64 row_pitch, slice_pitch;
    Place place;
} Region;

typedef struct {
    u64 width; /* in bytes */
    u64 height, depth;
} Extent;

typedef struct {
    Region to, from;
    Extent extent;
    u32 pattern_bytes; /* 1, 2 or 4 for a memset, which has no `from`; 0 for a copy */
    u32 pattern;
    u8 *staged; /* owned: the bytes at `from`, once transfer_stage has saved them */
} Transfer;

/* One row of bytes at `address`. */
Region region_at(u64 address, u64 bytes);

/* The part that starts `offset.width` bytes, `offset.height` rows and `offset.depth` slices in. */
Region region_offset(Region region, Extent offset);

/* From the first byte to the last; UINT64_MAX if that overflows. */
u64 region_span(Region region, Extent extent);

bool extent_is_empty(Extent extent);

/* Settles each side's place, and checks it against the live allocations. A graph's transfer, which is `deferred`, may
 * also name device memory that is not allocated yet. */
CudaError transfer_check(Transfer *transfer, bool deferred);

/* Saves a pageable source, which the program may reuse once an asynchronous call returns. */
CudaError transfer_stage(Transfer *transfer);

CudaError transfer_execute(const Transfer *transfer);

/* Whether this thread is moving a transfer's bytes. Needs no lock. */
bool transfer_is_under_way(void);
