#include "frontend/cuda/order.h"

#include <string.h>

bool clock_includes(const Clock *clock, Moment moment) {
    return moment.tick <= (moment.timeline < clock->count ? clock->items[moment.timeline] : 0);
}

static Moment last_of(const Clock *clock, u32 timeline) {
    return (Moment){timeline, timeline < clock->count ? clock->items[timeline] : 0};
}

bool clock_covers(const Clock *clock, const Clock *other) {
    for (u32 i = 0; i < other->count; i++)
        if (!clock_includes(clock, (Moment){i, other->items[i]}))
            return false;
    return true;
}

static void lengthen(Clock *clock, u32 count) {
    if (count <= clock->count)
        return;
    if (count > clock->capacity) {
        clock->capacity = count;
        clock->items = must_realloc(clock->items, count, sizeof(u64));
    }
    memset(clock->items + clock->count, 0, (count - clock->count) * sizeof(u64));
    clock->count = count;
}

void clock_add(Clock *clock, Moment moment) {
    lengthen(clock, moment.timeline + 1);
    clock->items[moment.timeline] = MAX(clock->items[moment.timeline], moment.tick);
}

void clock_join(Clock *clock, const Clock *other) {
    lengthen(clock, other->count);
    for (u32 i = 0; i < other->count; i++)
        clock->items[i] = MAX(clock->items[i], other->items[i]);
}

void clock_assign(Clock *clock, const Clock *other) {
    clock->count = 0;
    clock_join(clock, other);
}

/* The first timeline that `clock` includes to its end, or else a new one. */
static u32 timeline_within(const Order *order, const Clock *clock) {
    u32 timeline = 0;
    while (!clock_includes(clock, last_of(&order->issued, timeline)))
        timeline++;
    return timeline;
}

Moment order_issue(Order *order, Clock *before) {
    u32 timeline = timeline_within(order, before);
    if (timeline == order->issued.count && timeline >= USUAL_TIMELINE_LIMIT)
        timeline = timeline_within(order, &order->completed);
    Moment moment = last_of(&order->issued, timeline);
    clock_add(before, moment);
    moment.tick++;
    clock_add(&order->issued, moment);
    return moment;
}

void order_free(Order *order) {
    VEC_FREE(&order->issued);
    VEC_FREE(&order->completed);
}
