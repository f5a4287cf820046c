#include "sim/explore/graph.h"

u32 graph_locate(Graph *graph, Place place, u32 size, const u8 *bytes) {
    for (u32 i = 0; i < graph->location_count; i++)
        if (graph->locations[i].place == place)
            return i;
    graph->locations[graph->location_count] = (Location){place, size, .initial = read_element(bytes, size)};
    return graph->location_count++;
}

u32 graph_add(Graph *graph, const Event *event) {
    graph->events[graph->count] = *event;
    if (event->reads)
        set_add(&graph->locations[event->location].reads, graph->count);
    if (event->writes)
        set_add(&graph->locations[event->location].writes, graph->count);
    return graph->count++;
}

void graph_remove_last(Graph *graph) {
    Location *location = &graph->locations[graph->events[--graph->count].location];
    set_remove(&location->reads, graph->count);
    set_remove(&location->writes, graph->count);
}

u64 graph_value(const Graph *graph, u32 location, u32 source) {
    return source == FROM_START ? graph->locations[location].initial : graph->events[source].written;
}

static void add_causes(EventSet *reads, const Event *write) {
    set_join(reads, &write->steered_by);
    set_join(reads, &write->computed_from);
}

EventSet graph_causes(const Graph *graph, u32 write) {
    EventSet causes = {0}, followed = {0};
    add_causes(&causes, &graph->events[write]);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_EVENT(cause, &causes) {
            const Event *event = &graph->events[cause];
            if (set_has(&followed, cause))
                continue;
            grew = true;
            set_add(&followed, cause);
            set_join(&causes, &event->steered_by);
            if (event->source < MAX_EVENTS)
                add_causes(&causes, &graph->events[event->source]);
            else if (event->source == FROM_LATER)
                set_join(&causes, &event->guessed_from);
        }
    }
    return causes;
}

/* No other write may come between a read and its source. */
static bool demand_fresh_value(const Graph *graph, u32 read, Order *order, Puzzle *puzzle) {
    const Event *event = &graph->events[read];
    if (event->source != FROM_START && (event->source == FROM_LATER || !order_add(order, event->source, read)))
        return false;
    FOR_EACH_EVENT(other, &graph->locations[event->location].writes) {
        if (other == read || other == event->source)
            continue;
        if (event->source == FROM_START) {
            if (!order_add(order, read, other))
                return false;
        } else if (other < event->source) {
            puzzle_demand(puzzle, other, event->source, read, other);
        } else {
            puzzle_demand(puzzle, read, other, other, event->source);
        }
    }
    return true;
}

bool sc_allows(const Graph *graph, Order *order) {
    Puzzle puzzle = {.budget = graph->budget};
    order->count = graph->count;
    for (u32 i = 0; i < graph->count; i++)
        order->before[i] = graph->events[i].history;
    for (u32 i = 0; i < graph->count; i++) {
        if (graph->events[i].reads && !demand_fresh_value(graph, i, order, &puzzle)) {
            VEC_FREE(&puzzle.demands);
            return false;
        }
    }
    return puzzle_solve(&puzzle, order);
}
