/* Barriers in shared memory, and the odd end of asynchronous copies. */
#pragma once

#include "sim/isa/warp_call.h"

/* A barrier is one 64-bit word, and a state is that word as an arrival found it. These are LaneFns. */

/* src: the number of arrivals that complete a phase. */
u64 mbarrier_initial(const u64 *src, u32 modifiers);

/* An atomic's update. Its operand has a number of arrivals in its low half, and in its high half a change to the
 * number of bytes awaited. With MBARRIER_DROP, later phases expect that many arrivals fewer. */
enum { MBARRIER_DROP = 1 };
u64 mbarrier_update(const u64 *src, u32 modifiers);

/* src: the word and a state, or with MBARRIER_PARITY a phase's parity. True once that phase is complete. */
enum { MBARRIER_PARITY = 1 };
u64 mbarrier_test(const u64 *src, u32 modifiers);

/* src: a state. */
u64 mbarrier_pending(const u64 *src, u32 modifiers);

/* src: a global address and a number of bytes. dst: words that hold those bytes and then zeros. */
void load_partly(const WarpCall *call);
