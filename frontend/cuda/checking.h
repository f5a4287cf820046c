/* Tells the checker what only the runtime knows. Without `gpusim check`, these do nothing. */
#pragma once

#include "frontend/cuda/task.h"

void checking_note_allocation(Allocation *allocation);

/* Keeps the host line that submits the task. */
void checking_note_submission(Task *task);

/* Before the task's launch starts, after its transfer is done, and before it frees memory. */
void checking_order_launch(const Task *task);
void checking_note_transfer(Task *task);
void checking_note_free(Task *task, const Allocation *allocation);

/* For the end of the program. */
void checking_note_leaks(void);
