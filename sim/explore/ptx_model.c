/* The chapter "Memory Consistency Model" of the PTX manual, in its terms, for the generic proxy.
 *
 * A graph says what each read takes its value from. It is allowed if its fence.sc operations and its writes can be put
 * in orders that break no axiom. */
#include "sim/explore/graph.h"

static bool scope_includes(const Event *event, const Event *other) {
    return event->order != ORDER_WEAK && (event->scope >= SCOPE_DEVICE || event->block == other->block);
}

static bool morally_strong(const Graph *graph, u32 first, u32 second) {
    const Event *a = &graph->events[first], *b = &graph->events[second];
    return a->thread == b->thread || (scope_includes(a, b) && scope_includes(b, a));
}

/* The write that the read observes, or MAX_EVENTS. */
static u32 observed_write(const Graph *graph, u32 read) {
    const Event *event = &graph->events[read];
    return event->reads && event->source < MAX_EVENTS && morally_strong(graph, event->source, read) ? event->source
                                                                                                    : MAX_EVENTS;
}

static bool is_fence(const Event *event) {
    return !event->reads && !event->writes;
}

static bool starts_release_pattern(const Event *head, const Event *write) {
    return head->thread == write->thread && head->order >= ORDER_RELEASE &&
           (is_fence(head) || (head->writes && head->location == write->location));
}

static bool ends_acquire_pattern(const Event *tail, const Event *read) {
    return tail->thread == read->thread && (tail->order == ORDER_ACQUIRE || tail->order >= ORDER_ACQ_REL) &&
           (is_fence(tail) || (tail->reads && tail->location == read->location));
}

/* Orders the release patterns that the read observes before the end of an acquire pattern. */
static bool synchronise(const Graph *graph, u32 read, u32 tail, Order *causality) {
    EventSet chain = {0};
    for (u32 write = observed_write(graph, read); write < MAX_EVENTS; write = observed_write(graph, write)) {
        if (set_has(&chain, write))
            return false;
        set_add(&chain, write);
        for (u32 head = 0; head <= write && graph->events[write].order != ORDER_WEAK; head++)
            if (starts_release_pattern(&graph->events[head], &graph->events[write]) &&
                graph->events[head].thread != graph->events[tail].thread && morally_strong(graph, head, tail) &&
                !order_add(causality, head, tail))
                return false;
    }
    return true;
}

/* Base causality order, but for what fence.sc adds. */
static bool find_causality(const Graph *graph, Order *causality) {
    causality->count = graph->count;
    for (u32 i = 0; i < graph->count; i++)
        causality->before[i] = graph->events[i].program;
    for (u32 read = 0; read < graph->count; read++) {
        const Event *event = &graph->events[read];
        if (observed_write(graph, read) == MAX_EVENTS || event->order == ORDER_WEAK || !event->insn->dst_count)
            continue; /* a reduction starts no acquire pattern */
        for (u32 tail = read; tail < graph->count; tail++)
            if (ends_acquire_pattern(&graph->events[tail], event) && !synchronise(graph, read, tail, causality))
                return false;
    }
    return true;
}

/* The accesses to one location. */
typedef struct {
    const Graph *graph;
    const Order *causality;
    const Location *location;
    EventSet earlier_writes[MAX_EVENTS]; /* those that precede each access in causality order */
} Accesses;

static void find_earlier_writes(Accesses *accesses, u32 access) {
    const EventSet *before = &accesses->causality->before[access];
    EventSet *writes = &accesses->earlier_writes[access], reads = set_common(*before, &accesses->location->reads);
    *writes = set_common(*before, &accesses->location->writes);
    FOR_EACH_EVENT(read, &reads) {
        u32 observed = observed_write(accesses->graph, read);
        if (observed < MAX_EVENTS)
            set_add(writes, observed);
    }
}

/* The Coherence axiom, and the half of Causality that says no read precedes its source. */
static bool start_coherence(Accesses *accesses, Order *coherence) {
    const Graph *graph = accesses->graph;
    EventSet all = accesses->location->reads;
    set_join(&all, &accesses->location->writes);
    coherence->count = graph->count;
    for (u32 i = 0; i < graph->count; i++)
        coherence->before[i] = (EventSet){0};
    FOR_EACH_EVENT(access, &all) {
        const Event *event = &graph->events[access];
        graph->budget->spent++;
        find_earlier_writes(accesses, access);
        if (event->reads && event->source < MAX_EVENTS && order_has(accesses->causality, access, event->source))
            return false;
        if (!event->writes)
            continue;
        u32 observed = observed_write(graph, access);
        if (observed < MAX_EVENTS && !order_add(coherence, observed, access))
            return false;
        FOR_EACH_EVENT(earlier, &accesses->earlier_writes[access])
            if (!order_add(coherence, earlier, access))
                return false;
    }
    return true;
}

static bool overwrites(const Order *coherence, u32 write, u32 source) {
    return source == FROM_START || (source != FROM_LATER && order_has(coherence, source, write));
}

/* The other half of Causality, and Atomicity. */
static bool reads_are_fresh(const void *context, const Order *coherence) {
    const Accesses *accesses = context;
    const Graph *graph = accesses->graph;
    FOR_EACH_EVENT(read, &accesses->location->reads) {
        const Event *event = &graph->events[read];
        graph->budget->spent++;
        FOR_EACH_EVENT(write, &accesses->earlier_writes[read])
            if (overwrites(coherence, write, event->source))
                return false;
        FOR_EACH_EVENT(write, &coherence->before[read])
            if (overwrites(coherence, write, event->source) && morally_strong(graph, write, read))
                return false;
    }
    return true;
}

/* What reads_are_fresh implies for writes that must be ordered one way or the other. It spares the search. */
static void demand_fresh_reads(const Accesses *accesses, Puzzle *puzzle) {
    const Graph *graph = accesses->graph;
    FOR_EACH_EVENT(read, &accesses->location->reads) {
        u32 source = graph->events[read].source;
        FOR_EACH_EVENT(write, &accesses->location->writes) {
            if (source == FROM_LATER || write == source || write == read ||
                (source != FROM_START && !morally_strong(graph, write, source)))
                continue;
            if (source != FROM_START && set_has(&accesses->earlier_writes[read], write))
                puzzle_demand(puzzle, write, source, write, source);
            else if (graph->events[read].writes && morally_strong(graph, write, read))
                puzzle_demand(puzzle, read, write, source == FROM_START ? read : write,
                              source == FROM_START ? write : source);
        }
    }
}

/* Neighbours come first, since ordering them orders the rest. */
static void demand_order_among(const Graph *graph, const EventSet *events, Puzzle *puzzle) {
    FOR_EACH_EVENT(second, events)
        for (u32 first = second; first-- > 0;)
            if (set_has(events, first) && morally_strong(graph, first, second))
                puzzle_demand(puzzle, first, second, second, first);
}

static bool locations_are_coherent(const Graph *graph, const Order *causality, bool cycles_only) {
    Accesses accesses;
    Order coherence;
    accesses.graph = graph;
    accesses.causality = causality;
    for (u32 i = 0; i < graph->location_count; i++) {
        accesses.location = &graph->locations[i];
        if (!start_coherence(&accesses, &coherence))
            return false;
        if (cycles_only || set_is_empty(&accesses.location->reads))
            continue;
        Puzzle puzzle = {.is_viable = reads_are_fresh, .context = &accesses, .budget = graph->budget};
        demand_fresh_reads(&accesses, &puzzle);
        demand_order_among(graph, &accesses.location->writes, &puzzle);
        if (!puzzle_solve(&puzzle, &coherence))
            return false;
    }
    return true;
}

static bool is_coherent(const void *graph, const Order *causality) {
    return locations_are_coherent(graph, causality, false);
}

bool ptx_allows(const Graph *graph) {
    Order causality;
    if (!find_causality(graph, &causality))
        return false;
    EventSet fences = {0};
    for (u32 i = 0; i < graph->count; i++)
        if (graph->events[i].order == ORDER_SC && is_fence(&graph->events[i]))
            set_add(&fences, i);
    Puzzle puzzle = {.is_viable = is_coherent, .context = graph, .budget = graph->budget};
    demand_order_among(graph, &fences, &puzzle);
    return puzzle_solve(&puzzle, &causality);
}

bool ptx_is_acyclic(const Graph *graph) {
    Order causality;
    return find_causality(graph, &causality) && locations_are_coherent(graph, &causality, true);
}
