/* Visits the executions of a launch that its memory model allows. */
#pragma once

#include "sim/explore/results.h"

typedef struct Search Search;

Search *search_create(Machine *machine, MemoryModel model, Results *results);
void search_destroy(Search *search);

/* Visits one execution for each way in which racing reads can find their values, until the budget is spent. */
SearchEnd search_all(Search *search);

/* Visits one at random. */
void search_sample(Search *search, u64 seed);
