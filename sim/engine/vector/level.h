/* This folder is compiled once for each vector level, and LEVEL_SUFFIX keeps the copies' names apart. */
#pragma once

#include "sim/engine/access.h"
#include "sim/engine/handlers.h"

#define JOINED(name, suffix) name##_##suffix
#define WITH_SUFFIX(name, suffix) JOINED(name, suffix)
#define AT_LEVEL(name) WITH_SUFFIX(name, LEVEL_SUFFIX)

#define alu_handlers AT_LEVEL(alu_handlers)
#define execute_spread32 AT_LEVEL(execute_spread32)
#define execute_spread64 AT_LEVEL(execute_spread64)
#define finish_words AT_LEVEL(finish_words)
#define copy_lanes_at_level AT_LEVEL(copy_lanes)
#define spread_request AT_LEVEL(spread_request)
#define access_lanes_singly AT_LEVEL(access_lanes_singly)
#define load_local_word AT_LEVEL(load_local_word)
#define store_local_word AT_LEVEL(store_local_word)
#define describe_lanes AT_LEVEL(describe_lanes)
#define pattern_from_steps AT_LEVEL(pattern_from_steps)
#define find_global_cost AT_LEVEL(find_global_cost)
#define count_atomic_sectors AT_LEVEL(count_atomic_sectors)
#define find_shared_cost AT_LEVEL(find_shared_cost)
#define count_sectors AT_LEVEL(count_sectors)
#define execute_regroup AT_LEVEL(execute_regroup)
#define load_request AT_LEVEL(load_request)
#define store_request AT_LEVEL(store_request)

/* alu.c */
extern const Handler alu_handlers[ALU_COUNT][ALU_FORMS];
HANDLER(execute_spread32);
HANDLER(execute_spread64);
void copy_lanes_at_level(void *to, const void *from, Slot source, u32 lanes);

/* A careful result goes to the warp's scratch, and a handler like finish_words then moves the active lanes. */
ALWAYS_INLINE void *result_place(const Op *op, u8 *regs, Warp *warp, bool careful) {
    return UNLIKELY(careful) ? (void *)&warp->scratch : regs + op->dst;
}

HANDLER(finish_words);

/* request.c */
HANDLER(access_lanes_singly);

/* local.c */
HANDLER(load_local_word);
HANDLER(store_local_word);

/* irregular.c: widens a request for the first active lane to all of them. False if one is outside the region. */
bool spread_request(const Op *op, const u8 *regs, const Warp *warp, Region region, u32 width, Request *request);

/* describe.c: false if the pattern of the access's lanes is not one that is kept. */
bool describe_lanes(const Op *op, const u8 *regs, Warp *warp, Descriptor *descriptor);
bool pattern_from_steps(Pattern *pattern, const s32 steps[WARP_SIZE], u32 lanes, u32 width, u32 scale);

/* cost.c: the first two also fill in the pattern's memo. */
GlobalCost find_global_cost(Pattern *pattern, u32 phase, u32 burst_bytes);
SharedCost find_shared_cost(Pattern *pattern, u32 phase, Banking banking);
u32 count_sectors(const u32 addresses[WARP_SIZE], u32 lanes);

/* regroup.c */
HANDLER(execute_regroup);

/* Lanes that update one address take turns, and each turn asks for its sector again. */
u32 count_atomic_sectors(const Pattern *pattern, u32 phase);

/* transfer.c: a load leaves the lanes in `kept` as they are. */
void load_request(const OpDetail *detail, u8 *regs, const Request *request, u32 kept);
void store_request(const OpDetail *detail, const u8 *regs, const Request *request);
