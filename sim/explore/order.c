#include "sim/explore/order.h"

#include <string.h>

/* How many demands or events are looked at for one step of the budget. */
enum { LOOKS_PER_STEP = 8 };

bool order_add(Order *order, u32 first, u32 second) {
    if (first == second || order_has(order, second, first))
        return false;
    if (order_has(order, first, second))
        return true;
    EventSet earlier = order->before[first];
    set_add(&earlier, first);
    for (u32 event = 0; event < order->count; event++)
        if (event == second || order_has(order, second, event))
            set_join(&order->before[event], &earlier);
    return true;
}

/* Meets the demands that have one way left. Returns false on a conflict; else *open is an unmet demand, or NULL. */
static bool propagate(const Puzzle *puzzle, Order *order, const Demand **open) {
    for (bool changed = true; changed;) {
        changed = false;
        *open = NULL;
        puzzle->budget->spent += 1 + (puzzle->demands.count + order->count) / LOOKS_PER_STEP;
        FOR_EACH(demand, &puzzle->demands) {
            if (order_has(order, demand->first, demand->second) ||
                order_has(order, demand->other_first, demand->other_second))
                continue;
            if (order_has(order, demand->second, demand->first)) {
                if (!order_add(order, demand->other_first, demand->other_second))
                    return false;
                changed = true;
            } else if (order_has(order, demand->other_second, demand->other_first)) {
                changed = order_add(order, demand->first, demand->second);
            } else if (!*open) {
                *open = demand;
            }
        }
    }
    return true;
}

static bool solve(const Puzzle *puzzle, Order *order) {
    const Demand *open;
    if (budget_exhausted(puzzle->budget) || !propagate(puzzle, order, &open) ||
        (puzzle->is_viable && !puzzle->is_viable(puzzle->context, order)))
        return false;
    if (!open)
        return true;
    size_t size = order->count * sizeof(EventSet);
    EventSet *saved = memcpy(must_realloc(NULL, 1, size), order->before, size);
    bool solved = order_add(order, open->first, open->second) && solve(puzzle, order);
    if (!solved) {
        memcpy(order->before, saved, size);
        solved = order_add(order, open->other_first, open->other_second) && solve(puzzle, order);
    }
    free(saved);
    return solved;
}

bool puzzle_solve(Puzzle *puzzle, Order *order) {
    bool solved = solve(puzzle, order);
    VEC_FREE(&puzzle->demands);
    return solved;
}
