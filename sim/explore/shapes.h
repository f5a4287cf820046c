/* What the explorer needs to know of a kernel's loops and branches. */
#pragma once

#include "sim/engine/code.h"

typedef struct {
    /* For the first operation of a loop. */
    u32 loop; /* its number, from 1; 0 for other operations */
    const Op *latch;
    VEC(Slot) carried; /* the registers that one iteration changes and a later effect depends on */

    /* For a branch: where all its ways have come together again; NULL if they may never. */
    const Op *join;
} OpShape;

/* One for each operation. */
OpShape *shapes_find(const Kernel *kernel);
void shapes_free(const Kernel *kernel, OpShape *shapes);

static inline bool node_ends_block(NodeKind kind) {
    return kind >= NODE_JUMP;
}
