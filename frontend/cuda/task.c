#include "frontend/cuda/task.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/checking.h"
#include "frontend/cuda/device_runtime.h"
#include "frontend/cuda/event.h"
#include "frontend/cuda/prediction.h"
#include "sim/base/clock.h"

#define SLICE_SECONDS 0.05
#define PATIENCE_SECONDS                                                                        \
    2.0 /* work that has ended no block for this long may be waiting in a way that we don't see \
         */

static _Thread_local bool is_host_function_thread;

bool in_host_function(void) {
    return is_host_function_thread;
}

static void record_fault(Context *context, CudaError error) {
    if (context->fault == cudaSuccess)
        context->fault = error;
}

static TaskState still_working(const Task *task) {
    return clock_seconds() - task->progressed_at < PATIENCE_SECONDS ? TASK_WORKING : TASK_POLLING;
}

static TaskState advance_kernel(Task *task) {
    Context *context = task->work.context;
    if (!task->kernel.launch && context->fault == cudaSuccess) {
        checking_order_launch(task);
        record_fault(context, launch_start(&task->work.kernel, context, task->stream, &task->kernel));
    }
    if (!task->kernel.launch)
        return TASK_DONE;

    RunState state = session_advance(task->kernel.launch, SLICE_SECONDS);
    if (state == RUN_STUCK && context->fault != cudaSuccess) { /* what it waits for will never run */
        launch_abandon(&task->kernel);
        return TASK_DONE;
    }
    if (state == RUN_STUCK || state == RUN_POLLING)
        return state == RUN_STUCK ? TASK_STUCK : TASK_POLLING;
    if (state == RUN_FINISHED) {
        prediction_note_kernel(task);
        record_fault(context, launch_finish(&task->kernel, context));
        record_fault(context, device_runtime_take_launches(&task->work, &task->later));
        return TASK_DONE;
    }
    f64 progress = session_progress(task->kernel.launch);
    if (progress != task->progress)
        task->progressed_at = clock_seconds();
    task->progress = progress;
    return still_working(task);
}

/* On a thread of its own, as in CUDA: the function may wait for the thread that queued it. */
static void *run_host_call(void *argument) {
    Task *task = argument;
    driver_lock();
    HostCall call = task->work.host;
    CudaError status = task->work.context->fault;
    driver_unlock();

    is_host_function_thread = true;
    if (call.callback)
        call.callback(call.stream, status, call.data);
    else
        call.function(call.data);

    driver_lock();
    task->host_call = CALL_RETURNED;
    driver_wake_all();
    driver_unlock();
    return NULL;
}

static TaskState advance_host_call(Task *task) {
    Context *context = task->work.context;
    if (task->host_call == CALL_NONE && (context->fault == cudaSuccess || task->work.host.callback)) {
        context_flush_output(context);
        CudaError error = driver_start_thread(run_host_call, task);
        record_fault(context, error);
        task->host_call = error == cudaSuccess ? CALL_RUNNING : CALL_NONE;
    }
    if (task->host_call == CALL_RUNNING)
        return TASK_ON_HOST;
    task->host_call = CALL_NONE;
    return TASK_DONE;
}

static CudaError choose(Task *task) {
    const Choice *choice = &task->work.choice;
    u32 value = 0;
    Transfer read = {.to = region_at((uintptr_t)&value, sizeof value),
                     .from = region_at(choice->condition_address, sizeof value),
                     .extent = {sizeof value, 1, 1}};
    CUDA_TRY(transfer_check(&read, false));
    CUDA_TRY(transfer_execute(&read));
    u32 chosen = choice->kind == CHOICE_SWITCH ? value : value == 0;
    if (chosen >= choice->bodies.count)
        return cudaSuccess;
    if (choice->kind == CHOICE_WHILE)
        VEC_PUSH(&task->later, work_copy(&task->work));
    const Works *body = &choice->bodies.items[chosen];
    for (u32 i = body->count; i-- > 0;)
        VEC_PUSH(&task->later, work_copy(&body->items[i]));
    return cudaSuccess;
}

static CudaError free_memory(Task *task) {
    Allocation *allocation;
    CUDA_TRY(allocation_find_to_free(task->work.memory.address, FROM_MALLOC, &allocation));
    checking_note_free(task, allocation);
    allocation_destroy(allocation);
    return cudaSuccess;
}

static CudaError transfer(Task *task) {
    if (transfer_execute(&task->work.transfer) != cudaSuccess)
        return cudaErrorIllegalAddress;
    checking_note_transfer(task);
    prediction_note_transfer(task);
    return cudaSuccess;
}

/* Work that takes one step. */
static CudaError execute(Task *task) {
    const Work *work = &task->work;
    switch (work->kind) {
    case WORK_TRANSFER: return transfer(task);
    case WORK_ALLOCATE: return allocation_revive(work->context, work->memory.address, work->memory.size);
    case WORK_FREE: return free_memory(task) ? cudaErrorIllegalAddress : cudaSuccess;
    case WORK_STAMP_EVENT:
        event_stamp(work->stamp.event, work->stamp.recording, prediction_event_seconds(task));
        return cudaSuccess;
    case WORK_CHOICE: return choose(task);
    default: return cudaSuccess;
    }
}

static TaskState advance_work(Task *task) {
    if (task->work.kind == WORK_KERNEL)
        return advance_kernel(task);
    if (task->work.kind == WORK_HOST_CALL)
        return advance_host_call(task);
    if (task->work.context->fault == cudaSuccess)
        record_fault(task->work.context, execute(task));
    return TASK_DONE;
}

TaskState task_advance(Task *task) {
    if (task->progressed_at == 0)
        task->progressed_at = clock_seconds();
    TaskState state = advance_work(task);
    if (state != TASK_DONE || !task->later.count)
        return state;
    work_free(&task->work);
    task->work = task->later.items[--task->later.count];
    return still_working(task);
}

void task_abort_deadlocked(Task *task) {
    session_abort_deadlocked(task->kernel.launch);
}

void task_destroy(Task *task) {
    work_free(&task->work);
    works_free(&task->later);
    VEC_FREE(&task->before);
    free(task->submitted);
    free(task);
}
