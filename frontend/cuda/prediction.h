/* When each task would end on real GPUs, under `gpusim profile`. A task starts once all that happens before it has
 * ended and its GPU or link is free. The host takes no time. */
#pragma once

#include "frontend/cuda/task.h"

/* For a kernel that has ended, before launch_finish. */
void prediction_note_kernel(Task *task);
void prediction_note_transfer(Task *task);
void prediction_note_completion(const Task *task);

/* What an event that the task records is to read: predicted time when profiling, and otherwise the host's clock. */
f64 prediction_event_seconds(const Task *task);
