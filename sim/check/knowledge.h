/* What a thread knows to have happened: a sparse vector clock, from keys to times.
 *
 * A lock that passes through a million threads hands each of them nearly the same clock, so clocks are immutable
 * Patricia trees that share their common parts. NULL is the empty one. Each variable owns one reference. */
#pragma once

#include "sim/base/types.h"

typedef struct Knowledge Knowledge;

/* 0 if the key is absent. */
u64 knowledge_time(const Knowledge *knowledge, u64 key);

/* These raise the times in `*knowledge`, and never lower one. */
void knowledge_add(Knowledge **knowledge, u64 key, u64 time);
void knowledge_join(Knowledge **knowledge, Knowledge *other);

void knowledge_clear(Knowledge **knowledge);
