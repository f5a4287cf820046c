/* Schedules as text.
 *
 *     schedule := "any" | "seed" NUMBER | step {"," step}
 *     step     := THREAD "." ACCESS ["." ELEMENT] ["=" HEX] ["+"]
 *
 * A step is a thread's access to global or shared memory, both counted from 0. Accesses that no step names happen when
 * a step needs them, or after the last. "=" gives the value read, and "+" marks a write that outlasts the later ones.
 */
#pragma once

#include "sim/explore/graph.h"

/* In steps of the budget. It ends a seeded schedule that leads to a deadlock. */
enum { LONGEST_EXECUTION = 100 * 1000 * 1000 };

/* An interleaving if the graph has one, and else the order in which its events were added. */
Witness witness_of_graph(const Graph *graph);
Witness witness_of_seed(u64 seed);

/* Starts the machine, and runs the interleaving of all its accesses that the seed picks. */
void schedule_run_seed(Machine *machine, u64 seed, void (*accessed)(Machine *machine, Thread *thread), void *context);
