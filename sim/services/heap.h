/* malloc and free inside kernels. The heap is one allocation, and its bookkeeping lies out of the kernels' reach. */
#pragma once

#include "sim/device.h"

enum { HEAP_GRANULE = 16 };

/* Gives the device a heap of Device.heap_bytes, unless it has one in use. Memory can't be added while a kernel
 * runs, so this comes before the launch of any that allocates. */
GsStatus heap_prepare(Device *device, GsError *err);

/* Frees the bookkeeping; the bytes go with the device's memory. Accepts NULL. */
void heap_destroy(struct Heap *heap);

/* src: the size, and perhaps an alignment. dst: the address, or 0. Both need TRAIT_ORDERED. */
void service_malloc(const WarpCall *call);
void service_free(const WarpCall *call);
