/* Work that has been submitted, and its execution in slices. */
#pragma once

#include "frontend/binary/backtrace.h"
#include "frontend/cuda/work.h"

typedef struct Task {
    struct Task *next; /* on its timeline */
    Moment moment;
    Clock before;         /* all that happens before it */
    u64 stream;           /* a number for traces */
    Backtrace *submitted; /* owned; NULL unless the checker may need it */
    Work work;
    Works later; /* what the work has led to, last first: a choice's body, or kernels that a kernel launched */
    RunningKernel kernel;
    u64 predicted_ns; /* when the work that it has done so far would end; 0 before any */
    f64 progress;
    f64 progressed_at; /* when it started or a block last ended; 0 before it starts */
    enum { CALL_NONE, CALL_RUNNING, CALL_RETURNED } host_call;
} Task;

/* From the least hopeful to the most. */
typedef enum {
    TASK_STUCK,   /* only a change from outside can help it */
    TASK_ON_HOST, /* its host function has not returned */
    TASK_POLLING, /* it runs, but may be waiting for other work or the host */
    TASK_WORKING,
    TASK_DONE,
} TaskState;

/* Executes one slice. After a fault on its GPU, it does nothing more and is soon done. */
TaskState task_advance(Task *task);

/* For a task that is stuck. */
void task_abort_deadlocked(Task *task);

void task_destroy(Task *task);

/* Whether this thread is in a host function, which may not call CUDA. Needs no lock. */
bool in_host_function(void);
