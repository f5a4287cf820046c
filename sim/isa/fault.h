/* Faults that a front end finds with instructions of its own. */
#pragma once

#include "sim/isa/warp_call.h"

enum { ALLOCA_BYTES = 4096 };

typedef enum { FAULT_ALLOCA_TOO_LARGE, FAULT_NO_SUCH_BLOCK, FAULT_BULK_SIZE } Fault;

/* Stops the launch with the Fault in the modifiers. */
void raise_fault(const WarpCall *call);
