/* Runs a launch once, and builds its graph. Threads are held before each racing access; the search says which goes on,
 * and what it reads. */
#pragma once

#include "sim/explore/dependencies.h"
#include "sim/explore/graph.h"
#include "sim/explore/races.h"
#include "sim/explore/results.h"

enum { TRACKED_LOOPS = 4 };

/* A thread when it last began an iteration of a loop. */
typedef struct {
    const Op *header;
    u64 registers;           /* a digest */
    u64 inputs, last_inputs; /* Strand.inputs, and what the iteration before added to it */
    u32 effects, first_event, repeats;
} Lap;

typedef struct {
    EventSet program, history; /* as in Event */
} Past;

/* What is known of one thread. */
typedef struct {
    Past past;
    u32 racing, undecided; /* elements of its access; the second are yet to get a source */
    u32 events[MAX_ACCESS_ELEMENTS];

    u32 first_source; /* the search's: above 0, its read waits for a write from this event less one on */
    u32 choice;       /* likewise */

    const Op *jumped_from;
    u32 effects; /* counts what it has done that others could notice */
    u64 inputs;  /* a sum over what it has read */
    Lap laps[TRACKED_LOOPS];
} Strand;

typedef struct {
    Past past;    /* of those who have arrived */
    u32 users;    /* the warps that have come since the whole block last met */
    u32 expected; /* how many it last took; 0 for all */
} Gathering;

typedef struct Execution Execution;

/* Tells the search what it can't see from outside. */
typedef struct {
    void (*wrote)(Execution *execution, u32 event, const EventSet *history_before_its_read);
    /* A thread has stopped for good, since an iteration with these reads changed nothing. */
    void (*spins)(Execution *execution, const EventSet *reads);
} ExecutionHooks;

struct Execution {
    Machine *machine;
    MemoryModel model;
    Results *results;
    ExecutionHooks hooks;
    OpShape *shapes;
    Races races;
    Dependencies dependencies; /* idle under MODEL_SC */
    Strand *strands;
    Gathering *barriers; /* for each barrier of each block */
    Graph graph;
    bool overflowed; /* the graph */
    SearchEnd doubt; /* why others like it may be missed; SEARCH_COMPLETE if there is no reason */
};

void execution_open(Execution *execution, Machine *machine, MemoryModel model, Results *results, ExecutionHooks hooks);
void execution_close(Execution *execution);
void execution_start(Execution *execution);

/* False, for good, once the graph has no room for the accesses that threads are held before. */
bool execution_has_room(Execution *execution);

/* The read that the held thread makes next, with no source yet. */
Event execution_next_read(Execution *execution, const Thread *thread);

/* Adds that read, once it has a source and a value. */
u32 execution_add_read(Execution *execution, Thread *thread, const Event *read);
