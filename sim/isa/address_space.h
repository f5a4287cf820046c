#pragma once

#include "sim/isa/warp_call.h"

/* Whether the generic address src[0] lies in the Space that the modifiers name, SPACE_GLOBAL or SPACE_CONSTANT.
 * The two share their addresses, so only the table of allocations tells them apart. */
void is_in_space(const WarpCall *call);
