/* The handlers that need no vector code. Each has the type Handler. */
#pragma once

#include "sim/engine/code.h"

#define HANDLER(name) const Op *name(const Op *op, u8 *regs __attribute__((unused)), Warp *warp)

/* control.c */
HANDLER(execute_stop);
HANDLER(execute_jump);
HANDLER(execute_branch);
HANDLER(execute_switch);
HANDLER(execute_poll);
HANDLER(execute_trap);
HANDLER(execute_forget);
HANDLER(execute_step);
HANDLER(execute_watched_step);
HANDLER(execute_line_up);
HANDLER(execute_fence);
HANDLER(execute_clock);

/* call.c */
HANDLER(execute_call);
HANDLER(execute_return);
HANDLER(execute_exit);

/* barrier.c */
HANDLER(execute_barrier);
HANDLER(execute_block_barrier);
HANDLER(execute_barrier_result);

/* collective.c */
HANDLER(execute_lane_function);
HANDLER(execute_warp_function);
