/* Executes submitted work in an order that its clocks allow.
 *
 * Work runs at once, on the thread that submits it, for as long as it gets anywhere. What has to wait for the host or
 * for later work stays queued, and goes on from a background thread or from a thread that waits for it. */
#pragma once

#include "frontend/cuda/work.h"

/* Takes over the work, which happens after `clock` and all that the host has waited for, and adds it to `clock`.
 * Nothing runs before the next scheduler_run or scheduler_wait. */
void scheduler_submit(Work *work, u64 stream, Clock *clock);

/* Executes what is ready. */
void scheduler_run(void);

bool scheduler_has_completed(const Clock *clock);

/* What happens before the executing task, which comes after `before`, and before all later work; NULL if unknown. */
const Clock *scheduler_seen_by_all(const Clock *before);

/* `clock` is read only on entry. A kernel that nothing can release is aborted as deadlocked. */
void scheduler_wait(const Clock *clock);
void scheduler_wait_for_all(void);

/* For the end of the program: waits for all work, but leaves any that only waits for the host. */
void scheduler_drain(void);
bool scheduler_is_idle(void);
