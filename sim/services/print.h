/* printf and assert inside kernels. Both need TRAIT_ORDERED. */
#pragma once

#include "sim/isa/warp_call.h"

/* src: the addresses of the format and of the packed arguments. dst: the number of arguments used. */
void service_printf(const WarpCall *call);

/* src: the condition's text, the file, the line and the function. */
void service_assert_fail(const WarpCall *call);
