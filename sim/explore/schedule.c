/* Takes a launch through a schedule. */
#include "sim/explore/schedule.h"

#include "sim/base/table.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum {
    MOST_NUDGES = 64,
    LONGEST_STAY = 6, /* a seed picks how long one thread keeps going: up to 2 to this power accesses */
};

typedef struct {
    u32 thread, access, element;
    bool has_value, outlasts;
    u64 value;
} Step;

typedef struct {
    VEC(Step) steps;
    Table accesses;
    VEC(u32) last_steps; /* of each access */
    OldValues final_values;
    u32 *outlasting; /* for each thread, elements of its current access */
} Script;

static bool always(Machine *machine UNUSED, Thread *thread UNUSED) {
    return true;
}

void schedule_run_seed(Machine *machine, u64 seed, void (*accessed)(Machine *machine, Thread *thread), void *context) {
    machine_start(machine, &(Driver){.holds = always, .accessed = accessed}, context);
    u64 stay = ((u64)1 << next_random(&seed) % (LONGEST_STAY + 1)) - 1;
    while (machine->held.count && !machine->faulted && !budget_exhausted(&machine->budget)) {
        /* The thread that ran last is at the end. */
        bool stays = next_random(&seed) & stay;
        machine_step(machine, stays ? machine->held.count - 1 : (u32)(next_random(&seed) % machine->held.count));
    }
}

static bool read_number(const char **text, int base, u64 most, u64 *number) {
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, base);
    bool valid = isxdigit((u8) * *text) && end > *text && !errno && *number <= most;
    *text = end;
    return valid;
}

static bool skip(const char **text, char expected) {
    bool found = **text == expected;
    *text += found;
    return found;
}

static bool read_step(const char **text, Step *step) {
    u64 thread = 0, access = 0, element = 0;
    if (!read_number(text, 10, UINT32_MAX, &thread) || !skip(text, '.') ||
        !read_number(text, 10, UINT32_MAX, &access) ||
        (skip(text, '.') && !read_number(text, 10, MAX_ACCESS_ELEMENTS - 1, &element)))
        return false;
    *step = (Step){(u32)thread, (u32)access, (u32)element, .has_value = skip(text, '=')};
    if (step->has_value && !read_number(text, 16, UINT64_MAX, &step->value))
        return false;
    step->outlasts = skip(text, '+');
    return true;
}

static u64 access_key(u32 thread, u32 access) {
    return (u64)thread << 32 | access;
}

static GsStatus read_script(const char *text, Script *script, GsError *err) {
    do {
        Step step;
        if (!read_step(&text, &step) || (*text && *text != ','))
            return gs_fail(err, GS_BAD_INPUT, "step %u of the schedule is not as 'gpusim explore' writes it",
                           script->steps.count + 1);
        u32 access = table_enter(&script->accesses, access_key(step.thread, step.access));
        if (access == script->last_steps.count)
            VEC_PUSH(&script->last_steps, 0);
        script->last_steps.items[access] = script->steps.count;
        VEC_PUSH(&script->steps, step);
    } while (skip(&text, ','));
    return GS_OK;
}

static bool is_scripted(const Script *script, const Thread *thread) {
    return table_get(&script->accesses, access_key(thread->number, thread->accesses)) != NO_INDEX;
}

static void keep_final_values(Machine *machine, Thread *thread) {
    Script *script = machine->context;
    FOR_EACH_BIT(element, script->outlasting[thread->number])
        if (place_space(thread->place) == SPACE_GLOBAL)
            old_values_keep(&script->final_values, thread_bytes(thread, element), thread_access(thread)->element_bytes);
    script->outlasting[thread->number] = 0;
}

/* NO_INDEX if it is not held. The thread that ran last is at the end. */
static u32 position_of(const Machine *machine, u32 thread) {
    u32 position = machine->held.count - 1;
    while (position != NO_INDEX && machine->held.items[position]->number != thread)
        position--;
    return position;
}

/* Returns whether there were any. */
static bool make_unscripted_accesses(Machine *machine, const Script *script) {
    bool any = false;
    for (u32 position = machine->held.count; position-- > 0;) {
        if (!is_scripted(script, machine->held.items[position])) {
            machine_step(machine, position);
            any = true;
        }
    }
    return any;
}

/* Brings the step's thread to its access; other threads move only while it waits for them. Returns its position
 * among the held threads, or NO_INDEX. */
static u32 wait_for(Machine *machine, const Script *script, const Step *step) {
    for (u32 nudges = 0; nudges < MOST_NUDGES && !machine->faulted && !budget_exhausted(&machine->budget);) {
        u32 position = position_of(machine, step->thread);
        const Thread *thread = position == NO_INDEX ? NULL : machine->held.items[position];
        if (thread && is_scripted(script, thread))
            return thread->accesses == step->access && step->element < thread_access(thread)->elements ? position
                                                                                                       : NO_INDEX;
        if (thread) {
            machine_step(machine, position);
            continue;
        }
        nudges += !make_unscripted_accesses(machine, script);
        machine_nudge(machine);
    }
    return NO_INDEX;
}

static GsStatus play(Machine *machine, Script *script, GsError *err) {
    static const Driver driver = {.holds = always, .accessed = keep_final_values, .lets_lanes_poll = true};
    machine_start(machine, &driver, script);
    for (u32 i = 0; i < script->steps.count; i++) {
        const Step *step = &script->steps.items[i];
        u32 position = wait_for(machine, script, step);
        if (machine->faulted)
            break;
        if (position == NO_INDEX)
            return gs_fail(err, GS_BAD_INPUT,
                           "the schedule does not fit this launch: at its step %u, thread %u cannot make its access %u",
                           i + 1, step->thread, step->access);
        Thread *thread = machine->held.items[position];
        if (step->has_value && thread->detail->kind != NODE_STORE) {
            thread->forced |= 1U << step->element;
            thread->read[step->element] = step->value;
        }
        script->outlasting[step->thread] |= (u32)(step->outlasts && thread->detail->kind != NODE_LOAD) << step->element;
        if (script->last_steps.items[table_get(&script->accesses, access_key(step->thread, step->access))] == i)
            machine_step(machine, position);
    }
    old_values_restore(&script->final_values);
    return GS_OK;
}

static GsStatus follow(Machine *machine, const char *text, GsError *err) {
    u64 seed;
    if (strncmp(text, "seed", strlen("seed")) == 0) {
        text += strlen("seed");
        if (!read_number(&text, 10, UINT64_MAX, &seed) || *text)
            return gs_fail(err, GS_BAD_INPUT, "in a schedule, a whole number follows 'seed'");
        schedule_run_seed(machine, seed, NULL, NULL);
        return GS_OK;
    }
    Script script = {.outlasting = NEW_ARRAY(u32, machine->thread_count)};
    GsStatus status = strcmp(text, "any") == 0 ? GS_OK : read_script(text, &script, err);
    if (status == GS_OK)
        status = play(machine, &script, err);
    VEC_FREE(&script.steps);
    VEC_FREE(&script.last_steps);
    VEC_FREE(&script.final_values);
    table_free(&script.accesses);
    free(script.outlasting);
    return status;
}

GsStatus schedule_follow(const Device *device, const Launch *launch, const char *schedule, Machine **out,
                         GsError *err) {
    Machine *machine = NULL;
    GS_TRY(machine_create(device, launch, &machine, err));
    machine->budget.limit = LONGEST_EXECUTION;
    if (follow(machine, schedule, err) != GS_OK) {
        machine_destroy(machine);
        return err->status;
    }
    machine_hand_over(machine);
    *out = machine;
    return GS_OK;
}
