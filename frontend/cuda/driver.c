#include "frontend/cuda/driver.h"

#include "frontend/cuda/checking.h"
#include "frontend/cuda/complaint.h"
#include "frontend/cuda/context.h"
#include "frontend/cuda/host_fault.h"
#include "frontend/cuda/scheduler.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { HANDOVER_MICROSECONDS = 50 };

Driver driver;
_Thread_local const char *current_call;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static atomic_uint contenders;
static enum { UNSTARTED, RUNNING, FAILED, FORKED } state;

static struct timespec time_in(f64 seconds) {
    enum { NANOSECONDS = 1000000000 };
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    s64 nanoseconds = now.tv_nsec + (s64)(seconds * NANOSECONDS);
    return (struct timespec){now.tv_sec + nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
}

void driver_lock(void) {
    if (pthread_mutex_trylock(&lock) == 0)
        return;
    contenders++;
    pthread_mutex_lock(&lock);
    contenders--;
}

bool driver_lock_within(f64 seconds) {
    struct timespec deadline = time_in(seconds);
    contenders++;
    bool locked = pthread_mutex_timedlock(&lock, &deadline) == 0;
    contenders--;
    return locked;
}

void driver_unlock(void) {
    pthread_mutex_unlock(&lock);
}

bool driver_lock_is_wanted(void) {
    return contenders > 0;
}

void driver_yield(void) {
    driver_unlock();
    usleep(HANDOVER_MICROSECONDS);
    driver_lock();
}

void driver_sleep(f64 seconds) {
    struct timespec deadline = time_in(seconds);
    if (seconds > 0)
        pthread_cond_timedwait(&woken, &lock, &deadline);
    else
        pthread_cond_wait(&woken, &lock);
}

void driver_wake_all(void) {
    pthread_cond_broadcast(&woken);
}

/* The child has none of our threads, and the lock may have been held by one. */
static void after_fork_in_child(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    contenders = 0;
    state = FORKED;
}

static GsStatus open_session(GsError *err) {
    SessionOptions options;
    GS_TRY(session_inherited_options(&options, err));
    GS_TRY(session_open(&options, memory_create(DEFAULT_DEVICE_BASE, DEFAULT_DEVICE_SPAN), &driver.session, err));
    session_take_history_from(driver.session, finding_add_history);
    driver.device = session_device(driver.session);
    driver.memory = driver.device->memory;
    driver.gpu = &driver.device->options.gpu;
    driver.device_count = options.device_count;
    return GS_OK;
}

static void start(void) {
    GsError err;
    state = open_session(&err) == GS_OK ? RUNNING : FAILED;
    if (state == FAILED) {
        fprintf(stderr, "gpusim: %s\n", err.message); /* there is no journal to take it */
        return;
    }
    contexts_create();
    host_faults_explain();
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

CudaError driver_start(void) {
    if (state == UNSTARTED)
        start();
    return state == RUNNING ? cudaSuccess : cudaErrorInitializationError;
}

bool driver_is_running(void) {
    return state == RUNNING;
}

/* The session stays open, since other threads may still be running. */
__attribute__((destructor)) static void finish(void) {
    if (current_call) /* exit was called from a signal handler, with the lock held */
        return;
    driver_lock();
    if (state == RUNNING) {
        scheduler_drain();
        contexts_note_lost_output();
        checking_note_leaks();
    }
    driver_unlock();
}

CudaError driver_start_thread(void *(*body)(void *), void *argument) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return cudaErrorOperatingSystem;
    pthread_detach(thread);
    return cudaSuccess;
}

u32 driver_capability(void) {
    return (u32)(driver.gpu->compute_major * 10 + driver.gpu->compute_minor);
}
