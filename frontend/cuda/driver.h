/* What our CUDA libraries share in one process: the session, and the one lock that guards all of this folder.
 * Every function here needs that lock unless it says otherwise. Those that wait release it for a while. */
#pragma once

#include "frontend/cuda/errors.h"
#include "frontend/session/session.h"

/* Valid once driver_start has succeeded. All of a program's GPUs are one simulated Device, with one address space. */
typedef struct {
    Session *session;
    Device *device;
    Memory *memory;
    const Gpu *gpu;
    u32 device_count;
} Driver;

extern Driver driver;

/* The entry point that this thread is in, for messages; NULL outside one. */
extern _Thread_local const char *current_call;

/* These two need no lock. */
void driver_lock(void);
bool driver_lock_within(f64 seconds);
void driver_unlock(void);

/* Lets threads that want the lock have it first. */
void driver_yield(void);
bool driver_lock_is_wanted(void);

/* Sleeps until driver_wake_all, or for `seconds` if that is above 0. */
void driver_sleep(f64 seconds);
void driver_wake_all(void);

/* Opens the session, once. It fails in a child that was forked after that, as CUDA does. */
CudaError driver_start(void);
bool driver_is_running(void);

/* Starts a detached thread, on which the program's signals don't arrive. */
CudaError driver_start_thread(void *(*body)(void *), void *argument);

u32 driver_capability(void);
