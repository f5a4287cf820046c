#include "frontend/cuda/scheduler.h"

#include "frontend/cuda/checking.h"
#include "frontend/cuda/host_threads.h"
#include "frontend/cuda/prediction.h"
#include "frontend/cuda/task.h"
#include "sim/base/clock.h"

#define NAP_SECONDS 0.0002
#define TURN_SECONDS 0.01      /* how long a thread keeps the lock from others that want it */
#define HOST_CALL_SECONDS 0.02 /* waiting this long for host functions keeps the order of most programs' work fixed */
#define SUSPICION_SECONDS 0.01 /* between two looks at the host's threads */
#define DRAIN_SECONDS 2.0

enum { LOOKS_BEFORE_DEADLOCK = 3 }; /* one look could miss a thread that wakes another and then blocks */

typedef struct {
    Task *first, *last;
} Queue;

static Order order;
static Clock seen_by_host;
static VEC(Queue) queues; /* by timeline */
static u32 queued;
static u32 turn; /* the timeline that is tried first, so that a task runs to its end if it can */

static bool has_background_thread;
static bool has_leader; /* a thread is waiting and advancing tasks; the others that wait only sleep */

static struct {
    u32 looks;
    f64 looked_at;
} suspicion;

void scheduler_submit(Work *work, u64 stream, Clock *clock) {
    Task *task = NEW(Task);
    task->work = *work;
    task->stream = stream;
    checking_note_submission(task);
    clock_join(clock, &seen_by_host);
    task->moment = order_issue(&order, clock);
    clock_assign(&task->before, clock);
    clock_add(clock, task->moment);
    clock_add(&work->context->all_work, task->moment);
    work->kind = WORK_NOTHING;

    if (task->moment.timeline == queues.count)
        VEC_PUSH(&queues, (Queue){0});
    Queue *queue = &queues.items[task->moment.timeline];
    queue->last = *(queue->first ? &queue->last->next : &queue->first) = task;
    queued++;
}

bool scheduler_has_completed(const Clock *clock) {
    return clock_covers(&order.completed, clock);
}

const Clock *scheduler_seen_by_all(const Clock *before) {
    return queued == 1 && clock_covers(before, &seen_by_host) ? &seen_by_host : NULL;
}

static void complete(Task *task) {
    queues.items[task->moment.timeline].first = task->next;
    queued--;
    clock_add(&order.completed, task->moment);
    prediction_note_completion(task);
    task_destroy(task);
    if (has_leader)
        driver_wake_all();
}

static Task *ready_task(u32 timeline) {
    Task *task = queues.items[timeline].first;
    return task && scheduler_has_completed(&task->before) ? task : NULL;
}

/* Advances ready tasks until one gets somewhere. Returns the most hopeful state that it saw. */
static TaskState step(void) {
    TaskState best = TASK_STUCK;
    for (u32 i = 0, first = turn; i < queues.count && best < TASK_WORKING; i++) {
        Task *task = ready_task((first + i) % queues.count);
        if (!task)
            continue;
        TaskState state = task_advance(task);
        best = MAX(best, state);
        if (state >= TASK_WORKING)
            turn = task->moment.timeline;
        if (state == TASK_DONE)
            complete(task);
    }
    if (best >= TASK_POLLING)
        suspicion.looks = 0;
    return best;
}

static void share_lock(void) {
    static f64 shared_at;
    if (driver_lock_is_wanted() && clock_seconds() - shared_at > TURN_SECONDS) {
        driver_yield();
        shared_at = clock_seconds();
    }
}

/* The first stuck kernel is enough: its fault ends the others. */
static void abort_stuck_kernel(void) {
    for (u32 i = 0; i < queues.count; i++) {
        Task *task = ready_task(i);
        if (task && task->kernel.launch) {
            task_abort_deadlocked(task);
            turn = i;
            return;
        }
    }
}

static void look_for_deadlock(void) {
    if (clock_seconds() - suspicion.looked_at < SUSPICION_SECONDS)
        return;
    suspicion.looked_at = clock_seconds();
    suspicion.looks = other_threads_are_blocked() && !driver_lock_is_wanted() ? suspicion.looks + 1 : 0;
    if (suspicion.looks == LOOKS_BEFORE_DEADLOCK) {
        suspicion.looks = 0;
        abort_stuck_kernel();
    }
}

static void lead_until(const Clock *goal) {
    has_leader = true;
    while (!scheduler_has_completed(goal)) {
        TaskState state = step();
        if (state >= TASK_WORKING) {
            share_lock();
        } else if (state == TASK_POLLING) {
            if (driver_lock_is_wanted()) /* perhaps to submit what the kernel waits for */
                driver_yield();
        } else {
            look_for_deadlock();
            driver_sleep(NAP_SECONDS);
        }
    }
    has_leader = false;
    driver_wake_all();
}

static void *work_in_background(void *unused) {
    driver_lock();
    for (;;) {
        if (queued && !has_leader)
            lead_until(&order.issued);
        else
            driver_sleep(0);
    }
    return unused;
}

static bool has_young_host_call(void) {
    FOR_EACH(queue, &queues)
        if (queue->first && queue->first->host_call == CALL_RUNNING &&
            clock_seconds() - queue->first->progressed_at < HOST_CALL_SECONDS)
            return true;
    return false;
}

void scheduler_run(void) {
    while (queued) {
        if (step() < TASK_WORKING) {
            if (!has_young_host_call())
                break;
            driver_sleep(NAP_SECONDS);
        } else if (queued) {
            share_lock();
        }
    }
    if (queued && !has_background_thread)
        has_background_thread = driver_start_thread(work_in_background, NULL) == cudaSuccess;
    if (queued)
        driver_wake_all();
}

void scheduler_wait(const Clock *clock) {
    if (scheduler_has_completed(clock)) {
        clock_join(&seen_by_host, clock);
        return;
    }
    Clock goal = {0};
    clock_assign(&goal, clock);
    scheduler_run();
    while (has_leader && !scheduler_has_completed(&goal))
        driver_sleep(0);
    if (!has_leader)
        lead_until(&goal);
    clock_join(&seen_by_host, &goal);
    VEC_FREE(&goal);
}

void scheduler_wait_for_all(void) {
    scheduler_wait(&order.issued);
}

void scheduler_drain(void) {
    static bool given_up;
    for (f64 hopeful_at = clock_seconds(); queued && !given_up;) {
        TaskState state = step();
        if (state >= TASK_WORKING)
            hopeful_at = clock_seconds();
        else if (state == TASK_STUCK)
            abort_stuck_kernel();
        else
            driver_sleep(NAP_SECONDS);
        given_up = clock_seconds() - hopeful_at > DRAIN_SECONDS;
        if (given_up)
            session_add_note(driver.session, "the program ended while work on the GPU was still under way");
    }
}

bool scheduler_is_idle(void) {
    return queued == 0;
}
