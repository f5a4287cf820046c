#include "sim/explore/schedule.h"
#include "sim/explore/search.h"

enum { MOST_SAMPLES = 20000 };

static void note_access(Machine *machine, Thread *thread) {
    results_note_access(machine->context, thread);
}

static void sample_interleaving(Machine *machine, Results *results, u64 seed) {
    results_start_execution(results);
    schedule_run_seed(machine, seed, note_access, results);
    results_keep_loaded_values(results);
    if (machine_has_ended(machine)) {
        results_read_memory(results);
        Witness *witness = results_add_outcome(results);
        if (witness && !witness->schedule)
            *witness = witness_of_seed(seed);
    } else if (machine->faulted || !budget_exhausted(&machine->budget)) {
        results_add_failure(results, witness_of_seed(seed));
    }
}

/* Interleavings work at any size. Where graphs do too, every other sample is one, with the reorderings of the model. */
static void sample(Machine *machine, Search *search, Results *results) {
    Exploration *exploration = results->exploration;
    const ExploreOptions *options = results->options;
    bool graphs_work = exploration->end == SEARCH_OVER_BUDGET || exploration->end == SEARCH_ENDLESS_LOOP;
    u64 end = machine->budget.spent + options->budget / 2, seeds = options->seed;
    for (; (machine->budget.spent < end || !exploration->samples) && exploration->samples < MOST_SAMPLES &&
           !results->full;
         exploration->samples++) {
        /* The first sample may take longer, so that there is an outcome to show. */
        machine->budget.limit = exploration->samples ? end : machine->budget.spent + LONGEST_EXECUTION;
        u64 seed = next_random(&seeds) >> 32;
        if (graphs_work && exploration->samples % 2)
            search_sample(search, seed);
        else
            sample_interleaving(machine, results, seed);
    }
}

GsStatus explore_launch(const Device *device, const Launch *launch, const ExploreOptions *options, Exploration *out,
                        GsError *err) {
    Machine *machine = NULL;
    *out = (Exploration){0};
    GS_TRY(machine_create(device, launch, &machine, err));
    Results results = results_create(machine, options, out);
    Search *search = search_create(machine, options->model, &results);
    machine->budget.limit = options->budget;
    out->end = search_all(search);
    if (out->end != SEARCH_COMPLETE)
        sample(machine, search, &results);
    search_destroy(search);
    results_free(&results);
    machine_destroy(machine);
    return GS_OK;
}
