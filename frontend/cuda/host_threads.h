#pragma once

#include <stdbool.h>

/* Whether every other thread of this process waits for a lock, a condition or a join with no time limit, and so can
 * act only after some other thread has. */
bool other_threads_are_blocked(void);
