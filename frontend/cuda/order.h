/* Which operations happen before which, whatever order they were executed in.
 *
 * Each operation is the next tick of a timeline, all of whose earlier ticks happen before it. A Clock names a set of
 * operations by the last tick that it includes of each timeline. Streams, events and the host are each just a Clock. */
#pragma once

#include "sim/base/alloc.h"

enum { USUAL_TIMELINE_LIMIT = 256 };

typedef VEC(u64) Clock; /* missing timelines stand at 0, so all zeros is the empty set */

typedef struct {
    u32 timeline;
    u64 tick; /* from 1 */
} Moment;

/* All zeros is an order with no operations. */
typedef struct {
    Clock issued, completed;
} Order;

bool clock_includes(const Clock *clock, Moment moment);
bool clock_covers(const Clock *clock, const Clock *other);
void clock_add(Clock *clock, Moment moment);
void clock_join(Clock *clock, const Clock *other);
void clock_assign(Clock *clock, const Clock *other);

/* A moment for a new operation that comes after those of `before`. To keep clocks short, once USUAL_TIMELINE_LIMIT
 * timelines are unordered it may also put the operation after some that have completed, and adds them to `before`. */
Moment order_issue(Order *order, Clock *before);
void order_free(Order *order);
