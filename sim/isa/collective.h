/* Instructions through which the lanes of a warp exchange values. src[0] is each lane's member mask, so several
 * groups of lanes may execute one of them side by side. */
#pragma once

#include "sim/isa/warp_call.h"

/* src: mask, value, lane or distance, and segment mask << 8 | bound. dst: the value, and perhaps whether the source
 * lane was in range. A lane that takes no part gives 0. */
void shuffle_up(const WarpCall *call);
void shuffle_down(const WarpCall *call);
void shuffle_butterfly(const WarpCall *call);
void shuffle_indexed(const WarpCall *call);

/* src: mask and a predicate. */
void vote_ballot(const WarpCall *call);
void vote_all(const WarpCall *call);
void vote_any(const WarpCall *call);
void vote_uniform(const WarpCall *call);

/* src: mask and a REG_64. dst: a mask, and for match_all perhaps a predicate. */
void match_any(const WarpCall *call);
void match_all(const WarpCall *call);

typedef enum {
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_XOR,
    REDUCE_ADD,
    REDUCE_MIN_UNSIGNED,
    REDUCE_MAX_UNSIGNED,
    REDUCE_MIN_SIGNED,
    REDUCE_MAX_SIGNED
} Reduction;

/* src: mask and a value. The modifiers are a Reduction. */
void reduce_lanes(const WarpCall *call);

/* src: mask. dst: the leader's lane, and a predicate that only the leader has. */
void elect_leader(const WarpCall *call);

/* No sources. */
void active_lanes(const WarpCall *call);

/* Computes nothing: waiting for the members is the engine's part. */
void warp_sync(const WarpCall *call);
