#include "sim/isa/fault.h"

void raise_fault(const WarpCall *call) {
    u32 lane = lowest_bit(call->active);
    switch ((Fault)call->modifiers) {
    case FAULT_ALLOCA_TOO_LARGE:
        warp_call_fault(call, lane, FINDING_STACK_OVERFLOW,
                        "alloca takes more than the %d bytes that one call may have", ALLOCA_BYTES);
        break;
    case FAULT_NO_SUCH_BLOCK:
        warp_call_fault(call, lane, FINDING_INVALID_OPERAND, "the cluster has no block of this rank: it has only one");
        break;
    case FAULT_BULK_SIZE:
        warp_call_fault(call, lane, FINDING_INVALID_OPERAND, "the size of a bulk copy must be a multiple of 16");
        break;
    }
}
