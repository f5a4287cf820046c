#pragma once

#include "frontend/cudart/entry.h"

/* The GPU that a pool or a graph's allocation is on, from a location and a cudaMemAllocationType. */
CudaError pool_location(const CudaMemLocation *location, int type, Context **out);
