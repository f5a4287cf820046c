/* Finds data races, uninitialised values, overruns between arrays and misused barriers, as an observer of launches.
 * Findings join each launch's result, and never stop it. */
#pragma once

#include "sim/device.h"

typedef struct Checker Checker;

/* Adds the place in the host's code that a transfer came from. */
typedef void (*AddOrigin)(Finding *finding, const void *origin, const char *role);

/* The name that a launch has for the array that holds `*address`, which it moves to the array's start; or NULL. */
typedef const char *(*NameArray)(void *context, const Launch *launch, u64 *address);

/* Becomes the observer of a device that has compiled no kernel yet, and must outlive it. `name_array` may be NULL. */
Checker *checker_create(Device *device, NameArray name_array, void *context);
void checker_destroy(Checker *checker);

/* A set of launches and transfers: for each timeline, the last tick that it includes. */
typedef struct {
    const u64 *ticks;
    u32 count;
} Frontier;

/* Where a launch or transfer stands among the others. The ticks of one timeline happen one after another. */
typedef struct {
    u32 timeline;
    u64 tick;
    Frontier before;  /* what happens before it */
    Frontier settled; /* what also happens before everything that is yet to come */
} Precedence;

/* Applies to the next launch or transfer. One that has no precedence comes after all the others. */
void checker_set_precedence(Checker *checker, const Precedence *precedence);

typedef enum { TRANSFER_COPY, TRANSFER_MEMSET, TRANSFER_FREE } TransferKind;

/* A transfer goes in rows; a free in a stream counts as one that writes. `origin` comes from malloc and is taken over;
 * it may be NULL. */
void checker_begin_transfer(Checker *checker, TransferKind kind, void *origin, AddOrigin add_origin);

/* An address that is in no allocation stands for the host's own memory, or for a memset's source. */
void checker_transfer_row(Checker *checker, u64 to, u64 from, u64 bytes);
void checker_end_transfer(Checker *checker, Findings *findings);

/* Memory counts as initialised, unless it is named here before its first use. */
void checker_mark_uninitialised(Checker *checker, Allocation *allocation);

/* Fails once some of the program has gone unchecked. */
GsStatus checker_status(const Checker *checker, GsError *err);
