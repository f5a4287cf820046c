/* Collects what executions show, each thing once. */
#pragma once

#include "sim/base/table.h"
#include "sim/explore/machine.h"

typedef struct {
    const ExploreOptions *options;
    Machine *machine;
    Exploration *exploration;
    u64 size;
    u8 *bytes; /* the outcome being put together */
    Table outcomes, loaded, pending;
    VEC(LoadedValue) pending_values;
    bool full;
} Results;

Results results_create(Machine *machine, const ExploreOptions *options, Exploration *exploration);
void results_free(Results *results);

/* Loaded values count only once the execution has turned out to be a possible one. */
void results_start_execution(Results *results);
void results_note_access(Results *results, const Thread *thread);
void results_keep_loaded_values(Results *results);

/* Starts an outcome from memory as it is. */
void results_read_memory(Results *results);

bool results_watch(const Results *results, Place place, u32 size);
void results_set_value(Results *results, Place place, u32 size, u64 value);

/* That outcome's witness, which is all zeros if the outcome is new; NULL if there is no room for it. */
Witness *results_add_outcome(Results *results);

/* Reports the machine's fault or deadlock, unless one like it is known. Frees the witness. */
void results_add_failure(Results *results, Witness witness);

void witness_free(Witness *witness);
