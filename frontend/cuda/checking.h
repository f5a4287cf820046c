/* Tells the checker what only the runtime knows. Without `gpusim check`, these do nothing. */
#pragma once

#include "frontend/cuda/task.h"

void checking_note_allocation(Allocation *allocation);

/* Keeps the host line that submits the task. */
void checking_note_submission(Task *task);

/* Before the task's launch starts, and after its transfer is done. */
void checking_order_launch(const Task *task);
void checking_note_transfer(Task *task);

/* For the end of the program. */
void checking_note_leaks(void);
