/* A simulated GPU whose launches are reported: what replaying a trace and running a program have in common.
 *
 * All that a session learns goes at once into a journal, from which the gpusim command makes its report and exit
 * status. The session_add functions may be called from any thread; the others, from one thread at a time. */
#pragma once

#include "frontend/session/options.h"
#include "frontend/session/span.h"
#include "frontend/source/arrays.h"
#include "sim/check/checker.h"

typedef struct Session Session;

/* Creates the device, which takes over `memory`, also when this fails. The options must name a journal. */
GsStatus session_open(const SessionOptions *options, Memory *memory, Session **out, GsError *err);

/* A process may also end without it: nothing is buffered. */
void session_close(Session *session);

Device *session_device(const Session *session);
Checker *session_checker(const Session *session); /* NULL unless the session checks */
const SessionOptions *session_options(const Session *session);

/* A trace knows the arrays of its launches, and keeps them in *arrays from now on. */
void session_take_arrays_from(Session *session, const Arrays *arrays);

/* A program knows the host lines that allocated and freed its memory. `add` puts them into explored findings. */
void session_take_history_from(Session *session, void (*add)(Finding *finding));

/* The named memory of a launch that is starting; valid until the next. A program's source is read on first use. */
const Arrays *session_arrays(Session *session, const Launch *launch);

typedef struct SessionLaunch SessionLaunch;

/* A whole launch in one call: validates it, runs it to its end or a deadlock, and finishes it. An invalid launch is
 * reported as a finding and leaves *out NULL. */
GsStatus session_run(Session *session, const Launch *launch, SessionLaunch **out, GsError *err);

/* session_run without session_finish, for a caller that first looks at the result. */
GsStatus session_execute(Session *session, const Launch *launch, SessionLaunch **out, GsError *err);

/* The same in slices, for a launch that launch_validate has passed. Several may be under way. */
GsStatus session_start(Session *session, const Launch *launch, SessionLaunch **out, GsError *err);

/* Reports every outcome that a valid launch could have, and leaves memory as it was. */
GsStatus session_explore(Session *session, const Launch *launch, const ExploreRequest *request, GsError *err);

/* run_advance, with progress shown. Past the timeout it aborts the launch and returns RUN_FINISHED. */
RunState session_advance(SessionLaunch *launch, f64 seconds);

/* As run_progress. */
f64 session_progress(const SessionLaunch *launch);

/* Ends a launch whose RUN_STUCK nothing else can resolve, with a deadlock finding. */
void session_abort_deadlocked(SessionLaunch *launch);

/* Reports a launch that has ended: its findings and, if --kernel selects it, its counters. */
void session_finish(SessionLaunch *launch);

/* Once the launch has ended. The caller prints the kernel's output, and may add to the findings before
 * session_finish. */
LaunchResult *session_result(SessionLaunch *launch);

/* Before session_finish: how often a real GPU split warps at one branch of this launch. Graphs show it. */
void session_set_measured_splits(SessionLaunch *launch, u32 ptx_line, u64 splits);

/* Frees a launch, finished or not. Its kernel must still exist. */
void session_release(SessionLaunch *launch);

/* Reports findings that no launch's result holds, and frees them. `kernel` is a demangled name, or NULL. */
void session_add_findings(Session *session, const char *kernel, Findings *findings);

void session_add_span(Session *session, const TimeSpan *span);

/* Something that the user should know, but no fault. A note that repeats is shown once. */
void session_add_note(Session *session, const char *format, ...) PRINTF_LIKE(2);

/* Bad input or something unsupported: gpusim prints it, once if it repeats, and exits 2. */
void session_add_error(Session *session, const GsError *err);

/* Source text for reports. When a trace is replayed, reports quote only what was given here, and open no file.
 * `file` is spelled as in Program.lines. */
void session_add_source(Session *session, const char *file, const char *text, size_t length, const char *phrases);

typedef enum {
    RESULT_IDENTICAL, /* bit for bit */
    RESULT_EXPLAINED, /* it differs as it may: by the order of atomics, or through approximate instructions */
    RESULT_DIFFERENT, /* reported as a mismatch finding too */
} ResultVerdict;

/* One launch's memory beside the recorded memory. */
typedef struct {
    ResultVerdict verdict;
    const char *kernel;  /* demangled */
    u64 launch;          /* its position in the trace, from 0 */
    u64 bytes;           /* how many were compared */
    const char *message; /* the first difference by array and element, its size and its cause; NULL if identical */
    SourceLine place;    /* for the finding alone: a line that wrote that array, unless `file` is NULL */
} ResultCheck;

void session_add_result_check(Session *session, const ResultCheck *check);
