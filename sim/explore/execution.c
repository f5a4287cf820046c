#include "sim/explore/execution.h"

#include <string.h>

/* How often a loop may do the same again, with effects, before the thread is stopped. */
enum { MOST_REPEATS = 1 };

static void join_past(Past *past, const Past *other) {
    set_join(&past->program, &other->program);
    set_join(&past->history, &other->history);
}

bool execution_has_room(Execution *execution) {
    const Graph *graph = &execution->graph;
    execution->overflowed |= MAX(graph->count + execution->machine->held.count, graph->location_count) >= MAX_EVENTS;
    return !execution->overflowed;
}

static Event event_of(const Execution *execution, const Thread *thread, const Insn *insn) {
    const Past *past = &execution->strands[thread->number].past;
    bool is_volatile = insn->access.order == ORDER_VOLATILE;
    return (Event){.thread = thread->number,
                   .block = (u32)thread->warp->block->number,
                   .access = thread->accesses,
                   .insn = insn,
                   .order = is_volatile ? ORDER_RELAXED : insn->access.order,
                   .scope = is_volatile ? SCOPE_SYSTEM : insn->access.scope,
                   .source = FROM_START,
                   .program = past->program,
                   .history = past->history};
}

static Event access_event(Execution *execution, const Thread *thread, u32 element) {
    Event event = event_of(execution, thread, thread->detail->insn);
    event.element = element;
    event.location = graph_locate(&execution->graph, thread_place(thread, element),
                                  thread_access(thread)->element_bytes, thread_bytes(thread, element));
    event.reads = thread->detail->kind != NODE_STORE;
    event.writes = thread->detail->kind != NODE_LOAD;
    return event;
}

static u32 add_event(Execution *execution, const Event *event) {
    Graph *graph = &execution->graph;
    Past *past = &execution->strands[event->thread].past;
    u32 index = graph_add(graph, event);
    set_add(&past->program, index);
    set_add(&past->history, index);
    return index;
}

Event execution_next_read(Execution *execution, const Thread *thread) {
    return access_event(execution, thread, lowest_bit(execution->strands[thread->number].undecided));
}

u32 execution_add_read(Execution *execution, Thread *thread, const Event *read) {
    Strand *strand = &execution->strands[thread->number];
    strand->undecided &= ~(1U << read->element);
    thread->forced |= 1U << read->element;
    thread->read[read->element] = read->read;
    return strand->events[read->element] = add_event(execution, read);
}

static bool holds(Machine *machine, Thread *thread) {
    Execution *execution = machine->context;
    Strand *strand = &execution->strands[thread->number];
    u32 elements = thread_access(thread)->elements;
    for (u32 element = 0; element < elements; element++) {
        /* The initial value must be taken before any write. */
        if (races_include(&execution->races, thread, element) && execution_has_room(execution)) {
            access_event(execution, thread, element);
            strand->racing |= 1U << element;
        }
    }
    if (strand->racing && elements > 1 && thread->detail->kind == NODE_ATOMIC)
        execution->races.trouble = SEARCH_MIXED_SIZES;
    strand->undecided = thread->detail->kind == NODE_STORE ? 0 : strand->racing;
    return strand->racing;
}

/* Returns the event, or NO_INDEX if there is no room for it. */
static u32 complete_event(Execution *execution, const Thread *thread, u32 element) {
    Strand *strand = &execution->strands[thread->number];
    if (thread->detail->kind == NODE_STORE) {
        if (!execution_has_room(execution))
            return NO_INDEX;
        Event store = access_event(execution, thread, element);
        strand->events[element] = add_event(execution, &store);
    }
    u32 index = strand->events[element];
    Event *event = &execution->graph.events[index];
    EventSet history = event->history;
    if (event->source < MAX_EVENTS) {
        set_add(&event->history, event->source);
        set_join(&event->history, &execution->graph.events[event->source].history);
        set_join(&strand->past.history, &event->history);
    }
    event->steered_by = dependencies_of_place(&execution->dependencies, thread);
    if (!event->writes)
        return index;
    event->written = thread->written[element];
    event->computed_from = dependencies_of_value(&execution->dependencies, thread, element);
    if (event->reads && thread_access(thread)->atomic != ATOMIC_EXCHANGE)
        set_add(&event->computed_from, index);
    execution->hooks.wrote(execution, index, &history);
    return index;
}

/* Local memory is not looked into, so any store to it counts as something new. */
static void note_progress(Strand *strand, const Thread *thread, u32 element, bool races) {
    bool stores = thread->detail->kind == NODE_STORE;
    if (!thread->bytes) {
        strand->effects += stores;
        strand->inputs += stores ? hash_more(0, strand->effects) : 0;
        return;
    }
    strand->effects +=
        (stores && races) || (thread->detail->kind != NODE_LOAD && thread->written[element] != thread->read[element]);
    strand->inputs += stores ? 0 : hash_more(thread->place, thread->read[element]);
}

static void accessed(Machine *machine, Thread *thread) {
    Execution *execution = machine->context;
    Strand *strand = &execution->strands[thread->number];
    for (u32 element = 0; element < thread_access(thread)->elements; element++) {
        bool races = strand->racing >> element & 1;
        u32 event = races ? complete_event(execution, thread, element) : NO_INDEX;
        if (!races && thread->bytes)
            races_note_access(&execution->races, thread, element);
        if (execution->model == MODEL_PTX)
            dependencies_note_access(&execution->dependencies, thread, element, event);
        note_progress(strand, thread, element, races);
    }
    strand->racing = 0;
    results_note_access(execution->results, thread);
}

static EventSet reads_since(const Graph *graph, u32 thread, u32 first_event) {
    EventSet reads = {0};
    for (u32 i = first_event; i < graph->count; i++)
        if (graph->events[i].thread == thread && graph->events[i].reads)
            set_add(&reads, i);
    return reads;
}

/* An iteration that changed nothing can be left out of any execution, so the thread need not go on from it.
 * Returns whether it stops. */
static bool begin_iteration(Execution *execution, const Thread *thread, const Op *header, const OpShape *shape) {
    Strand *strand = &execution->strands[thread->number];
    Lap *lap = &strand->laps[shape->loop % TRACKED_LOOPS], last = *lap;
    *lap = (Lap){.header = header,
                 .registers = thread->warp->frame->serial,
                 .inputs = strand->inputs,
                 .last_inputs = strand->inputs - last.inputs,
                 .effects = strand->effects,
                 .first_event = execution->graph.count};
    FOR_EACH(slot, &shape->carried)
        lap->registers = hash_more(lap->registers, slot_read(thread->warp->regs, *slot, thread->lane));
    bool came_round = last.header == header && header <= strand->jumped_from && strand->jumped_from <= shape->latch;
    if (!came_round || last.registers != lap->registers)
        return false;
    EventSet reads = reads_since(&execution->graph, thread->number, last.first_event);
    if (last.effects == lap->effects) {
        execution->hooks.spins(execution, &reads);
        return true;
    }
    bool repeats = last.last_inputs == lap->last_inputs && (!set_is_empty(&reads) || execution->races.grew);
    lap->repeats = repeats ? last.repeats + 1 : 0;
    if (lap->repeats > MOST_REPEATS)
        execution->doubt = SEARCH_ENDLESS_LOOP;
    return lap->repeats > MOST_REPEATS;
}

/* A fence with nothing before it orders nothing. */
static void add_fence(Execution *execution, const Thread *thread, const Insn *insn) {
    Event fence = event_of(execution, thread, insn);
    if (execution->model == MODEL_PTX && !set_is_empty(&fence.program) && execution_has_room(execution))
        add_event(execution, &fence);
}

static u32 inspect(Machine *machine, Warp *warp, const Op *op) {
    Execution *execution = machine->context;
    const OpDetail *detail = op_detail(warp, op);
    const OpShape *shape = &execution->shapes[op - 1 - machine->kernel->ops]; /* jumps lead to the step before it */
    const Thread *threads = warp_threads(machine, warp);
    bool has_effect =
        detail->kind == NODE_BARRIER || detail->kind == NODE_WARP || (detail->kind == NODE_CLOCK && !detail->src_count);
    dependencies_step(&execution->dependencies, warp, op);
    if (!shape->loop && !has_effect && !node_ends_block(detail->kind) && detail->kind != NODE_FENCE)
        return 0;
    u32 stopped = 0;
    machine->budget.spent += warp->lane_count / 4;
    FOR_EACH_BIT(lane, warp->lanes) {
        Strand *strand = &execution->strands[threads[lane].number];
        if (shape->loop && begin_iteration(execution, &threads[lane], op - 1, shape))
            stopped |= 1U << lane;
        else if (detail->kind == NODE_FENCE)
            add_fence(execution, &threads[lane], detail->insn);
        strand->effects += has_effect;
        strand->jumped_from = op;
    }
    return stopped;
}

static Past common_past(const Execution *execution, const Warp *warp, u32 lanes) {
    const Strand *strands = &execution->strands[warp_threads(execution->machine, warp)->number];
    Past past = {0};
    FOR_EACH_BIT(lane, execution->graph.count ? lanes : 0)
        join_past(&past, &strands[lane].past);
    return past;
}

static void share_past(Execution *execution, const Warp *warp, u32 lanes, const Past *past) {
    Strand *strands = &execution->strands[warp_threads(execution->machine, warp)->number];
    FOR_EACH_BIT(lane, execution->graph.count ? lanes : 0)
        join_past(&strands[lane].past, past);
}

static Gathering *gathering_at(const Execution *execution, const Block *block, u32 number) {
    return &execution->barriers[block->number * BARRIER_COUNT_PER_BLOCK + number];
}

/* Warps pair up at a barrier in the order that they come, and no other order is tried. */
static void check_pairing(Execution *execution, const Gathering *gathering) {
    if (gathering->expected && bit_count(gathering->users) > gathering->expected)
        execution->doubt = SEARCH_BARRIER_RACE;
}

static void barrier_reached(void *self, Warp *warp, u32 number, BarrierKind kind UNUSED, u32 lanes UNUSED) {
    Execution *execution = ((Machine *)self)->context;
    Past past = common_past(execution, warp, warp->launched);
    Gathering *gathering = gathering_at(execution, warp->block, number);
    gathering->users |= 1U << warp->index;
    check_pairing(execution, gathering);
    join_past(&gathering->past, &past);
    share_past(execution, warp, warp->launched, &(Past){.history = past.history});
}

/* A barrier for the whole block also waits for the warps that end without reaching it. */
static void barrier_released(void *self, Block *block, u32 number, u32 waiters) {
    Machine *machine = self;
    Execution *execution = machine->context;
    const Barrier *barrier = &block->barriers[number];
    const Thread *threads = warp_threads(machine, block->warps);
    Gathering *gathering = gathering_at(execution, block, number);
    Past *arrived = &gathering->past;
    gathering->expected = barrier->expected;
    check_pairing(execution, gathering);
    bool whole_block = barrier->expected ? bit_count(waiters) == block->warp_count : waiters == block->alive;
    for (u32 index = 0; whole_block && index < block->warp_count; index++) {
        if (block->alive >> index & 1)
            continue;
        Past ended = common_past(execution, &block->warps[index], block->warps[index].launched);
        join_past(arrived, &ended);
    }
    for (u32 each = 0; whole_block && each < BARRIER_COUNT_PER_BLOCK; each++)
        gathering_at(execution, block, each)->users = gathering_at(execution, block, each)->expected = 0;
    if (whole_block)
        races_note_barrier(&execution->races, threads);
    FOR_EACH_BIT(index, waiters)
        share_past(execution, &block->warps[index], block->warps[index].launched, arrived);
    if (barrier->reduces)
        dependencies_exchange(&execution->dependencies, threads, machine->threads_per_block);
    *arrived = (Past){0};
}

static void lanes_met(void *self, Warp *warp, const Op *op, u32 lanes, const u32 member_masks[WARP_SIZE]) {
    Machine *machine = self;
    Execution *execution = machine->context;
    bool syncs_memory = op_detail(warp, op)->insn->traits & TRAIT_SYNCS_MEMORY;
    for (u32 left = lanes; left;) {
        u32 first = lowest_bit(left), group = (member_masks[first] & lanes) | 1U << first;
        Past past = common_past(execution, warp, group);
        share_past(execution, warp, group, syncs_memory ? &past : &(Past){.history = past.history});
        if (syncs_memory && group == warp->launched)
            races_note_warp_sync(&execution->races, warp_threads(machine, warp));
        left &= ~group;
    }
    if (!syncs_memory)
        dependencies_exchange(&execution->dependencies, warp_threads(machine, warp), bit_count(warp->launched));
}

void execution_open(Execution *execution, Machine *machine, MemoryModel model, Results *results, ExecutionHooks hooks) {
    execution->machine = machine;
    execution->model = model;
    execution->results = results;
    execution->hooks = hooks;
    execution->shapes = shapes_find(machine->kernel);
    execution->races = races_create(machine, model);
    execution->dependencies = dependencies_create(machine, execution->shapes);
    execution->strands = NEW_ARRAY(Strand, machine->thread_count);
    execution->barriers = NEW_ARRAY(Gathering, machine->run->block_count * BARRIER_COUNT_PER_BLOCK);
    execution->graph.budget = &machine->budget;
}

void execution_close(Execution *execution) {
    shapes_free(execution->machine->kernel, execution->shapes);
    races_free(&execution->races);
    dependencies_free(&execution->dependencies);
    free(execution->strands);
    free(execution->barriers);
}

void execution_start(Execution *execution) {
    static const Driver driver = {.inspect = inspect,
                                  .holds = holds,
                                  .accessed = accessed,
                                  .synchronisation = {.barrier_reached = barrier_reached,
                                                      .barrier_released = barrier_released,
                                                      .lanes_met = lanes_met}};
    Machine *machine = execution->machine;
    memset(execution->strands, 0, machine->thread_count * sizeof(Strand));
    memset(execution->barriers, 0, machine->run->block_count * BARRIER_COUNT_PER_BLOCK * sizeof(Gathering));
    execution->graph.count = execution->graph.location_count = 0;
    execution->overflowed = false;
    execution->doubt = SEARCH_COMPLETE;
    races_start_execution(&execution->races);
    dependencies_clear(&execution->dependencies);
    results_start_execution(execution->results);
    machine_start(machine, &driver, execution);
}
