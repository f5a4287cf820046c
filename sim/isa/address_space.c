#include "sim/isa/address_space.h"

#include "sim/device.h"

static Space space_of(const Memory *memory, u64 address) {
    if (address - SHARED_WINDOW < WINDOW_BYTES)
        return SPACE_SHARED;
    if (address - LOCAL_WINDOW < WINDOW_BYTES)
        return SPACE_LOCAL;
    const Allocation *allocation = memory_find(memory, address);
    return allocation && allocation->kind == MEMORY_CONSTANT ? SPACE_CONSTANT : SPACE_GLOBAL;
}

/* As on the hardware, parameters lie inside the global window. */
void is_in_space(const WarpCall *call) {
    call->dst[0].mask = 0;
    FOR_EACH_BIT(lane, call->active) {
        if (space_of(call->device->memory, call->src[0]->b64[lane]) == call->modifiers)
            call->dst[0].mask |= 1U << lane;
    }
}
