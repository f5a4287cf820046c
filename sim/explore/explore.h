/* Finds every outcome that the races of one launch can have, and repeats any of them. */
#pragma once

#include "sim/device.h"

enum {
    MAX_EXPLORED_THREADS = 1 << 16,
    DEFAULT_EXPLORE_BUDGET = 40 * 1000 * 1000,
};

typedef enum { MODEL_PTX, MODEL_SC } MemoryModel;

/* Bytes inside one allocation. */
typedef struct {
    u64 address, size;
} WatchedBytes;

typedef struct {
    MemoryModel model;
    u64 budget; /* in steps: instructions executed and orders tried. Sampling may take half as many again. */
    u64 seed;
    const WatchedBytes *watches;
    u32 watch_count;
    const bool *listed_lines; /* NULL, or for each of Program.lines whether the values of its loads are wanted */
} ExploreOptions;

/* One access to memory that threads race on, or a fence. */
typedef struct {
    u32 thread; /* counted through the whole launch */
    const Insn *insn;
    Space space;
    u64 address;
    u64 read, written;
    bool reads_out_of_order; /* something other than what the steps before it left there */
    bool outlasts;           /* later steps write there too, yet its value is the final one */
} WitnessStep;

typedef struct {
    char *schedule;
    VEC(WitnessStep) steps;
    bool is_seed;   /* then there are no steps */
    bool reordered; /* no interleaving of whole steps does this */
} Witness;

typedef struct {
    u8 *bytes; /* of all watches, one after another */
    Witness witness;
} Outcome;

/* A fault or a deadlock that some schedule leads to. */
typedef struct {
    Finding finding;
    Witness witness;
} Failure;

typedef struct {
    Space space;
    u64 address; /* the first that gave this value */
    u64 value;
    u32 bytes;
} LoadedValue;

typedef enum {
    SEARCH_COMPLETE,
    SEARCH_OVER_BUDGET,
    SEARCH_TOO_MANY_ACCESSES, /* racing ones, in one execution */
    SEARCH_TOO_MUCH_MEMORY,
    SEARCH_TOO_MANY_OUTCOMES,
    SEARCH_MIXED_SIZES,
    SEARCH_ENDLESS_LOOP, /* one that waits, and changes something each time round */
    SEARCH_BARRIER_RACE, /* more warps use a barrier than it takes */
} SearchEnd;

typedef struct {
    SearchEnd end;
    u64 executions, samples;
    VEC(Outcome) outcomes;
    VEC(LoadedValue) loaded;
    VEC(Failure) failures;
} Exploration;

/* Leaves memory as it was. The launch must be valid. */
GsStatus explore_launch(const Device *device, const Launch *launch, const ExploreOptions *options, Exploration *out,
                        GsError *err);
void exploration_free(Exploration *exploration);

typedef struct Machine Machine;

/* Starts a launch and takes it through a witness's schedule. The caller advances machine_run(*out) to its end. */
GsStatus schedule_follow(const Device *device, const Launch *launch, const char *schedule, Machine **out, GsError *err);
Run *machine_run(const Machine *machine);
void machine_destroy(Machine *machine);
