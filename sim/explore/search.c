/* A depth-first search over what each racing read takes its value from.
 *
 * The order of threads is never a choice: writes go first, and then the read of the lowest thread. That read may take
 * any earlier write that the model allows. It gets two more options only when an execution shows their use:
 * - to wait for a write, once a later one turns out not to follow from it;
 * - to guess the value of a write that does follow from it, but not by a dependency. That is how PTX lets a store
 *   overtake a load. The execution counts only if the write then happens.
 * Each execution starts from the beginning, and repeats the choices of the last up to the one that changes. */
#include "sim/explore/search.h"

#include "sim/explore/execution.h"
#include "sim/explore/schedule.h"

enum { WAIT = FROM_LATER + 1, NOBODY = MAX_EXPLORED_THREADS };

typedef struct {
    u32 source; /* as in Event, or WAIT */
    u32 thread; /* for FROM_LATER, who is to write */
    u64 value;
    EventSet guessed_from;
} Option;

typedef VEC(Option) Options;

typedef struct {
    Options options;
    u32 taken;
} Choice;

struct Search {
    Execution execution; /* first, so that its hooks find the search */
    VEC(Choice) choices;
    u32 depth, repeated_depth;
    bool sampling;
    u64 seed;

    u32 choice_of[MAX_EVENTS]; /* for each read, where it first chose */
    u32 writer_of[MAX_EVENTS]; /* for each guess */
    EventSet guesses;          /* that no write has made good */
    EventSet spinning;         /* the reads of threads that have stopped in a loop */
    bool pointless;            /* another execution shows all that this one can */
};

static bool is_allowed(const Search *search) {
    Order order;
    const Graph *graph = &search->execution.graph;
    return search->execution.model == MODEL_SC ? sc_allows(graph, &order) : ptx_allows(graph);
}

static void offer(Options *options, Option option) {
    FOR_EACH(known, options)
        if (known->source == option.source && known->thread == option.thread && known->value == option.value &&
            set_includes(&option.guessed_from, &known->guessed_from))
            return;
    VEC_PUSH(options, option);
}

/* NULL if the choice is a repeated one; otherwise the caller adds at least one option. */
static Options *open_choice(Search *search) {
    if (search->depth < search->choices.count)
        return NULL;
    VEC_PUSH(&search->choices, (Choice){0});
    return &VEC_LAST(&search->choices).options;
}

static Option choose(Search *search) {
    const Choice *choice = &search->choices.items[search->depth++];
    return choice->options.items[search->sampling ? next_random(&search->seed) % choice->options.count : choice->taken];
}

static void drop_choices(Search *search, u32 kept) {
    for (; search->choices.count > kept; search->choices.count--) {
        VEC_FREE(&VEC_LAST(&search->choices).options);
    }
}

static bool next_branch(Search *search) {
    for (; search->choices.count; drop_choices(search, search->choices.count - 1)) {
        Choice *choice = &VEC_LAST(&search->choices);
        if (++choice->taken < choice->options.count)
            return true;
    }
    return false;
}

/* Adds the read with that source if the model allows it. What its own past has overwritten needs no closer look. */
static bool try_source(Search *search, Event *read, u32 source) {
    Graph *graph = &search->execution.graph;
    EventSet known = set_common(graph->locations[read->location].writes, &read->program);
    FOR_EACH_EVENT(write, &known)
        if (source == FROM_START || set_has(&graph->events[write].program, source))
            return false;
    read->source = source;
    read->read = graph_value(graph, read->location, source);
    graph_add(graph, read);
    if (is_allowed(search))
        return true;
    graph_remove_last(graph);
    return false;
}

/* Newest first, and FROM_START last. Start with FROM_LATER; NO_INDEX is the end. */
static u32 next_source(const Graph *graph, u32 location, u32 source) {
    if (source == FROM_START)
        return NO_INDEX;
    for (source = MIN(source, graph->count); source-- > 0;)
        if (set_has(&graph->locations[location].writes, source))
            return source;
    return FROM_START;
}

#define FOR_EACH_SOURCE(source, graph, location) \
    for (u32 source = FROM_LATER; ((source) = next_source((graph), (location), (source))) != NO_INDEX;)

static void list_sources(Search *search, Event read, u32 first_source, Options *options) {
    Graph *graph = &search->execution.graph;
    FOR_EACH_SOURCE(source, graph, read.location) {
        if (first_source && (source == FROM_START || source + 1 < first_source))
            break;
        if (try_source(search, &read, source)) {
            graph_remove_last(graph);
            VEC_PUSH(options, (Option){.source = source, .value = read.read});
        }
    }
    if (first_source || !options->count)
        VEC_PUSH(options, (Option){.source = WAIT});
}

static void decide_read(Search *search, Thread *thread) {
    Execution *execution = &search->execution;
    Strand *strand = &execution->strands[thread->number];
    Event read = execution_next_read(execution, thread);
    Options *options = open_choice(search);
    if (options)
        list_sources(search, read, strand->first_source, options);
    if (!strand->first_source)
        strand->choice = search->depth;
    Option option = choose(search);
    strand->first_source = option.source == WAIT ? execution->graph.count + 1 : 0;
    if (option.source == WAIT)
        return;
    read.source = option.source;
    read.read = option.value;
    read.guessed_from = option.guessed_from;
    u32 event = execution_add_read(execution, thread, &read);
    search->choice_of[event] = strand->choice;
    search->writer_of[event] = option.thread;
    if (option.source == FROM_LATER)
        set_add(&search->guesses, event);
}

static Choice *choice_of(const Search *search, u32 read) {
    return &search->choices.items[search->choice_of[read]];
}

static bool could_be_guessed(Graph *graph, u32 read, u32 write) {
    Event *event = &graph->events[read];
    if (graph->events[write].thread == event->thread || graph_depends(graph, write, read))
        return false;
    u32 source = event->source;
    event->source = write;
    bool acyclic = ptx_is_acyclic(graph);
    event->source = source;
    return acyclic;
}

/* An atomic changes the values that follow it at its location. To see those that could precede it, it first makes a
 * guess that nobody will make good, which leaves its place among the writes open. */
static void learn_guesses(Search *search, u32 read, u32 write) {
    Graph *graph = &search->execution.graph;
    const Event *reader = &graph->events[read], *writer = &graph->events[write];
    Choice *choice = choice_of(search, read);
    if (!set_has(&writer->history, read))
        return;
    if (reader->location == writer->location && could_be_guessed(graph, read, write)) {
        Option guess = {FROM_LATER, writer->thread, writer->written, graph_causes(graph, write)};
        for (u32 later = read; later <= write; later++)
            set_remove(&guess.guessed_from, later);
        offer(&choice->options, guess);
    }
    if (reader->writes && reader->location != writer->location && set_has(&writer->program, read) &&
        !graph_depends(graph, write, read))
        offer(&choice->options, (Option){FROM_LATER, NOBODY, .value = graph->locations[reader->location].initial});
}

static void learn_from_write(Search *search, u32 write, const EventSet *history) {
    Graph *graph = &search->execution.graph;
    const Event *writer = &graph->events[write];
    for (u32 read = 0; read < write; read++) {
        const Event *reader = &graph->events[read];
        if (!reader->reads)
            continue;
        if (reader->location == writer->location && !set_has(history, read))
            offer(&choice_of(search, read)->options, (Option){.source = WAIT});
        if (search->execution.model == MODEL_PTX)
            learn_guesses(search, read, write);
    }
}

static void settle_guess(Search *search, u32 read, u32 write) {
    Graph *graph = &search->execution.graph;
    Options *options = open_choice(search);
    if (options && !graph_depends(graph, write, read)) {
        graph->events[read].source = write;
        if (is_allowed(search))
            VEC_PUSH(options, (Option){.source = write});
    }
    if (options)
        VEC_PUSH(options, (Option){.source = FROM_LATER});
    if ((graph->events[read].source = choose(search).source) == write)
        set_remove(&search->guesses, read);
}

static void wrote(Execution *execution, u32 write, const EventSet *history) {
    Search *search = (Search *)execution;
    const Event *writer = &execution->graph.events[write];
    FOR_EACH_EVENT(read, &search->guesses) {
        const Event *reader = &execution->graph.events[read];
        if (reader->location == writer->location && reader->read == writer->written &&
            search->writer_of[read] == writer->thread)
            settle_guess(search, read, write);
    }
    if (!search->sampling && search->depth >= search->repeated_depth)
        learn_from_write(search, write, history);
}

static Event final_read(const Graph *graph, u32 location) {
    Event read = {.thread = HOST_THREAD, .block = NO_INDEX, .location = location, .reads = true};
    for (u32 i = 0; i < graph->count; i++)
        set_add(&read.program, i);
    read.history = read.program;
    return read;
}

/* Whether memory can end with the values of the reads from `first` on. If so, the graph gains the final reads. */
static bool can_end_as_read(Search *search, const EventSet *reads, u32 first) {
    Graph *graph = &search->execution.graph;
    u32 next = set_next(reads, first);
    if (next == MAX_EVENTS || !execution_has_room(&search->execution))
        return true;
    Event last = final_read(graph, graph->events[next].location);
    FOR_EACH_SOURCE(source, graph, last.location) {
        if (graph_value(graph, last.location, source) != graph->events[next].read || !try_source(search, &last, source))
            continue;
        if (can_end_as_read(search, reads, next + 1))
            return true;
        graph_remove_last(graph);
    }
    return false;
}

/* A thread that waits in vain on an overwritten value had the option of a newer one. */
static void spins(Execution *execution, const EventSet *reads) {
    Search *search = (Search *)execution;
    u32 count = execution->graph.count, last = 0;
    FOR_EACH_EVENT(read, reads)
        last = read;
    search->pointless |= last + 1 == count && !can_end_as_read(search, reads, last);
    while (execution->graph.count > count)
        graph_remove_last(&execution->graph);
    set_join(&search->spinning, reads);
}

static bool can_go_on(Search *search, const Thread *thread) {
    Execution *execution = &search->execution;
    u32 first_source = execution->strands[thread->number].first_source;
    if (!first_source)
        return true;
    u32 location = execution_next_read(execution, thread).location;
    return set_next(&execution->graph.locations[location].writes, first_source - 1) < MAX_EVENTS;
}

/* Its position among the held threads, or NO_INDEX. */
static u32 pick_thread(Search *search) {
    Machine *machine = search->execution.machine;
    u32 best = NO_INDEX;
    u64 lowest = UINT64_MAX;
    for (u32 i = 0; i < machine->held.count; i++) {
        const Thread *thread = machine->held.items[i];
        u64 rank = search->sampling ? next_random(&search->seed)
                                    : (u64)(thread->detail->kind != NODE_STORE) << 32 | thread->number;
        if (rank <= lowest && can_go_on(search, thread)) {
            best = i;
            lowest = rank;
        }
    }
    machine->budget.spent += machine->held.count / 4;
    return best;
}

/* Returns whether it went as far as it can. */
static bool execute(Search *search) {
    Execution *execution = &search->execution;
    Machine *machine = execution->machine;
    search->depth = 0;
    search->repeated_depth = search->choices.count;
    search->guesses = search->spinning = (EventSet){0};
    search->pointless = false;
    execution_start(execution);
    for (;;) {
        if (!execution_has_room(execution) || execution->races.trouble || budget_exhausted(&machine->budget))
            return false;
        u32 position = machine->faulted || search->pointless ? NO_INDEX : pick_thread(search);
        if (position == NO_INDEX)
            return true;
        Thread *thread = machine->held.items[position];
        if (execution->strands[thread->number].undecided)
            decide_read(search, thread);
        if (!execution->strands[thread->number].undecided)
            machine_step(machine, position);
    }
}

static bool is_better(const Witness *witness, const Witness *known) {
    if (!known->schedule || known->reordered != witness->reordered)
        return !known->schedule || known->reordered;
    return known->is_seed || witness->steps.count < known->steps.count;
}

static void add_outcome(Search *search) {
    Execution *execution = &search->execution;
    Witness *known = results_add_outcome(execution->results);
    if (!known || (known->schedule && !known->is_seed && !known->reordered))
        return;
    Budget *budget = execution->graph.budget;
    u64 limit = budget->limit;
    budget->limit = UINT64_MAX; /* or an interleaving could pass for a reordering */
    Witness witness = witness_of_graph(&execution->graph), spare = witness;
    budget->limit = limit;
    if (is_better(&witness, known)) {
        spare = *known;
        *known = witness;
    }
    witness_free(&spare);
}

/* Each watched location from `location` on may end with any write that nothing must overwrite. */
static void add_outcomes(Search *search, u32 location) {
    Graph *graph = &search->execution.graph;
    Results *results = search->execution.results;
    const Location *at = &graph->locations[location];
    for (; location < graph->location_count && !results_watch(results, at->place, at->size); at++)
        location++;
    if (location == graph->location_count)
        return add_outcome(search);
    if (results->full || !execution_has_room(&search->execution))
        return;
    Event last = final_read(graph, location);
    FOR_EACH_SOURCE(source, graph, location) {
        if (!try_source(search, &last, source))
            continue;
        results_set_value(results, at->place, at->size, last.read);
        add_outcomes(search, location + 1);
        graph_remove_last(graph);
    }
}

/* A fault hides the writes that were still to come, so any read may have had more to wait for. */
static void let_all_reads_wait(Search *search) {
    const Graph *graph = &search->execution.graph;
    for (u32 read = 0; read < graph->count; read++)
        if (graph->events[read].reads)
            offer(&choice_of(search, read)->options, (Option){.source = WAIT});
}

static void conclude(Search *search) {
    Execution *execution = &search->execution;
    Machine *machine = execution->machine;
    if (machine->faulted)
        let_all_reads_wait(search);
    if (!set_is_empty(&search->guesses))
        return;
    results_keep_loaded_values(execution->results);
    if (machine_has_ended(machine)) {
        results_read_memory(execution->results);
        add_outcomes(search, 0);
    } else if (machine->faulted ||
               (!machine->held.count && !search->pointless && execution->doubt != SEARCH_ENDLESS_LOOP &&
                can_end_as_read(search, &search->spinning, 0) && !execution->overflowed)) {
        results_add_failure(execution->results, witness_of_graph(&execution->graph));
    }
}

static SearchEnd obstacle(const Execution *execution) {
    if (execution->races.trouble)
        return execution->races.trouble;
    if (execution->results->full)
        return SEARCH_TOO_MANY_OUTCOMES;
    if (budget_exhausted(&execution->machine->budget))
        return SEARCH_OVER_BUDGET;
    return execution->overflowed ? SEARCH_TOO_MANY_ACCESSES : SEARCH_COMPLETE;
}

SearchEnd search_all(Search *search) {
    Execution *execution = &search->execution;
    SearchEnd doubt = SEARCH_COMPLETE;
    for (bool more = true; more;) {
        bool finished = execute(search);
        execution->results->exploration->executions++;
        if (finished && !execution->races.grew)
            conclude(search);
        if (obstacle(execution))
            return obstacle(execution);
        /* With another racing location, all that went before saw too little. */
        if (execution->races.grew)
            drop_choices(search, 0);
        doubt = execution->races.grew ? SEARCH_COMPLETE : MAX(doubt, execution->doubt);
        more = execution->races.grew || next_branch(search);
    }
    return doubt;
}

void search_sample(Search *search, u64 seed) {
    search->sampling = true;
    search->seed = seed;
    drop_choices(search, 0);
    if (execute(search) && !search->execution.races.grew)
        conclude(search);
}

Search *search_create(Machine *machine, MemoryModel model, Results *results) {
    Search *search = NEW(Search);
    execution_open(&search->execution, machine, model, results, (ExecutionHooks){wrote, spins});
    return search;
}

void search_destroy(Search *search) {
    drop_choices(search, 0);
    VEC_FREE(&search->choices);
    execution_close(&search->execution);
    free(search);
}
