#include "sim/explore/results.h"

#include <string.h>

enum { MAX_OUTCOMES = 50000, MAX_OUTCOME_BYTES = 8 << 20, MAX_LOADED_VALUES = 10000 };

Results results_create(Machine *machine, const ExploreOptions *options, Exploration *exploration) {
    Results results = {.options = options, .machine = machine, .exploration = exploration};
    for (u32 i = 0; i < options->watch_count; i++)
        results.size += options->watches[i].size;
    results.bytes = NEW_ARRAY(u8, results.size);
    return results;
}

void results_free(Results *results) {
    free(results->bytes);
    table_free(&results->outcomes);
    table_free(&results->loaded);
    table_free(&results->pending);
    VEC_FREE(&results->pending_values);
}

void results_start_execution(Results *results) {
    table_clear(&results->pending);
    results->pending_values.count = 0;
}

static u64 value_key(const LoadedValue *loaded) {
    return hash_more(hash_more(0, loaded->bytes), loaded->value);
}

void results_note_access(Results *results, const Thread *thread) {
    const bool *listed = results->options->listed_lines;
    if (!listed || !listed[thread->detail->insn->line] || !thread->bytes)
        return;
    for (u32 element = 0; element < thread->detail->dst_count; element++) {
        Place place = thread_place(thread, element);
        LoadedValue loaded = {place_space(place), place_address(place), thread->read[element],
                              thread_access(thread)->element_bytes};
        if (table_enter(&results->pending, value_key(&loaded)) == results->pending_values.count)
            VEC_PUSH(&results->pending_values, loaded);
    }
}

void results_keep_loaded_values(Results *results) {
    FOR_EACH(loaded, &results->pending_values) {
        if (results->loaded.count == MAX_LOADED_VALUES)
            results->full |= table_get(&results->loaded, value_key(loaded)) == NO_INDEX;
        else if (table_enter(&results->loaded, value_key(loaded)) == results->exploration->loaded.count)
            VEC_PUSH(&results->exploration->loaded, *loaded);
    }
}

#define FOR_EACH_WATCH(watch, results)                            \
    for (const WatchedBytes *watch = (results)->options->watches; \
         (watch) != (results)->options->watches + (results)->options->watch_count; (watch)++)

void results_read_memory(Results *results) {
    u8 *to = results->bytes;
    FOR_EACH_WATCH(watch, results) {
        memcpy(to, memory_bytes(results->machine->device.memory, watch->address, watch->size), watch->size);
        to += watch->size;
    }
}

bool results_watch(const Results *results, Place place, u32 size) {
    FOR_EACH_WATCH(watch, results)
        if (place < watch->address + watch->size && watch->address < place + size)
            return true;
    return false;
}

void results_set_value(Results *results, Place place, u32 size, u64 value) {
    u8 *start = results->bytes;
    FOR_EACH_WATCH(watch, results) {
        for (u32 i = 0; i < size; i++)
            if (place + i - watch->address < watch->size)
                start[place + i - watch->address] = (u8)(value >> 8 * i);
        start += watch->size;
    }
}

static u64 hash_outcome(const Results *results) {
    u64 hash = 0;
    for (u64 at = 0; at < results->size; at += sizeof(u64)) {
        u64 word = 0;
        memcpy(&word, results->bytes + at, MIN(sizeof word, results->size - at));
        hash = hash_more(hash, word);
    }
    return hash;
}

Witness *results_add_outcome(Results *results) {
    Exploration *exploration = results->exploration;
    results->machine->budget.spent += results->size / CACHE_LINE;
    u64 key = hash_outcome(results);
    for (u32 known; (known = table_get(&results->outcomes, key)) != NO_INDEX; key++)
        if (memcmp(exploration->outcomes.items[known].bytes, results->bytes, results->size) == 0)
            return &exploration->outcomes.items[known].witness;
    if (exploration->outcomes.count == MAX_OUTCOMES ||
        exploration->outcomes.count * results->size > MAX_OUTCOME_BYTES) {
        results->full = true;
        return NULL;
    }
    table_enter(&results->outcomes, key);
    VEC_PUSH(&exploration->outcomes,
             (Outcome){.bytes = memcpy(NEW_ARRAY(u8, results->size), results->bytes, results->size)});
    return &VEC_LAST(&exploration->outcomes).witness;
}

void results_add_failure(Results *results, Witness witness) {
    Exploration *exploration = results->exploration;
    Failure failure = {machine_explain(results->machine), witness};
    FOR_EACH(known, &exploration->failures) {
        if (finding_is_like(&known->finding, &failure.finding)) {
            finding_free(&failure.finding);
            witness_free(&witness);
            return;
        }
    }
    VEC_PUSH(&exploration->failures, failure);
}

void witness_free(Witness *witness) {
    free(witness->schedule);
    free(witness->steps.items);
    *witness = (Witness){0};
}

void exploration_free(Exploration *exploration) {
    FOR_EACH(outcome, &exploration->outcomes) {
        free(outcome->bytes);
        witness_free(&outcome->witness);
    }
    FOR_EACH(failure, &exploration->failures) {
        finding_free(&failure->finding);
        witness_free(&failure->witness);
    }
    VEC_FREE(&exploration->outcomes);
    VEC_FREE(&exploration->failures);
    VEC_FREE(&exploration->loaded);
}
