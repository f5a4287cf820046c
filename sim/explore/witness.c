#include "sim/explore/schedule.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_STEP = 64 };

typedef struct {
    const Graph *graph;
    u32 sequence[MAX_EVENTS], count;
    u64 present[MAX_EVENTS];    /* at each location, after the steps so far */
    bool in_vector[MAX_EVENTS]; /* likewise: it is accessed with others, all at the time of the last */
    EventSet outlasting;
} Telling;

/* Stays with one thread for as long as the order lets it. */
static void line_up(Telling *telling, const Order *order) {
    const Graph *graph = telling->graph;
    EventSet left = {0};
    for (u32 i = 0; i < graph->count; i++)
        if (graph->events[i].thread != HOST_THREAD)
            set_add(&left, i);
    for (u32 thread = NO_INDEX; !set_is_empty(&left);) {
        u32 next = NO_INDEX;
        FOR_EACH_EVENT(event, &left) {
            EventSet awaited = order ? set_common(order->before[event], &left) : (EventSet){0};
            if (set_is_empty(&awaited) && (next == NO_INDEX || (order && graph->events[event].thread == thread)))
                next = event;
        }
        thread = graph->events[next].thread;
        set_remove(&left, next);
        telling->sequence[telling->count++] = next;
    }
}

static void find_outlasting_writes(Telling *telling) {
    const Graph *graph = telling->graph;
    for (u32 i = 0; i < telling->count; i++) {
        const Event *event = &graph->events[telling->sequence[i]];
        if (event->writes)
            telling->present[event->location] = event->written;
        if (event->reads || event->writes)
            telling->in_vector[event->location] |= event->insn->access.elements > 1;
    }
    for (const Event *last = graph->events; last < graph->events + graph->count; last++)
        if (last->thread == HOST_THREAD && last->source < MAX_EVENTS &&
            (telling->in_vector[last->location] || telling->present[last->location] != last->read))
            set_add(&telling->outlasting, last->source);
}

static char *add_step(Telling *telling, u32 index, Witness *witness, char *text) {
    const Event *event = &telling->graph->events[index];
    WitnessStep step = {.thread = event->thread, .insn = event->insn, .read = event->read, .written = event->written};
    if (event->reads || event->writes) {
        Place place = telling->graph->locations[event->location].place;
        bool surprises = event->reads && telling->present[event->location] != event->read;
        step.space = place_space(place);
        step.address = place_address(place);
        step.reads_out_of_order = surprises;
        step.outlasts = witness->reordered && set_has(&telling->outlasting, index);
        text += sprintf(text, "%s%u.%u", text == witness->schedule ? "" : ",", event->thread, event->access);
        if (event->element)
            text += sprintf(text, ".%u", event->element);
        if (surprises || (event->reads && telling->in_vector[event->location]))
            text += sprintf(text, "=%" PRIx64, event->read);
        if (set_has(&telling->outlasting, index))
            text += sprintf(text, "+");
    }
    if (event->writes)
        telling->present[event->location] = event->written;
    VEC_PUSH(&witness->steps, step);
    return text;
}

Witness witness_of_graph(const Graph *graph) {
    Order order;
    Telling telling = {.graph = graph};
    Witness witness = {.schedule = NEW_ARRAY(char, (graph->count + 1) * LONGEST_STEP),
                       .reordered = !sc_allows(graph, &order)};
    line_up(&telling, witness.reordered ? NULL : &order);
    find_outlasting_writes(&telling);
    for (u32 i = 0; i < graph->location_count; i++)
        telling.present[i] = graph->locations[i].initial;
    char *room = witness.schedule, *end = room;
    for (u32 i = 0; i < telling.count; i++)
        end = add_step(&telling, telling.sequence[i], &witness, end);
    witness.schedule = must_strdup(end == room ? "any" : room);
    free(room);
    return witness;
}

Witness witness_of_seed(u64 seed) {
    return (Witness){.schedule = must_format("seed%" PRIu64, seed), .is_seed = true};
}
