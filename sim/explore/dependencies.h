/* Follows the values of racing reads through registers, memory and branches. A write may take effect before an earlier
 * read of its thread only if it does not depend on it. */
#pragma once

#include "sim/base/table.h"
#include "sim/explore/order.h"
#include "sim/explore/shapes.h"

typedef struct {
    bool any;          /* whether the thread has had to do with such a value */
    EventSet for_good; /* reads that decide whether it gets any further */
    EventSet branches; /* reads that decide what it does up to `join` */
    const Op *join;
} Control;

typedef struct {
    const Machine *machine;
    const OpShape *shapes;
    Control *threads;
    Table holders;       /* registers and words of memory */
    VEC(EventSet) reads; /* for each holder, what its value depends on */
} Dependencies;

Dependencies dependencies_create(const Machine *machine, const OpShape *shapes);
void dependencies_clear(Dependencies *dependencies);
void dependencies_free(Dependencies *dependencies);

/* Before each operation. */
void dependencies_step(Dependencies *dependencies, const Warp *warp, const Op *op);

/* When lanes have exchanged values, in a warp or at a barrier: all now depend on what any has offered. */
void dependencies_exchange(Dependencies *dependencies, const Thread *threads, u32 count);

/* What decides whether and where the thread's current access happens, and what it writes to an element. */
EventSet dependencies_of_place(const Dependencies *dependencies, const Thread *thread);
EventSet dependencies_of_value(const Dependencies *dependencies, const Thread *thread, u32 element);

/* After an access to an element. `event` is NO_INDEX unless it races. */
void dependencies_note_access(Dependencies *dependencies, const Thread *thread, u32 element, u32 event);
