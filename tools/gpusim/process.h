/* Child processes, and the signals that end them. Whatever is simulated runs in a child, so that gpusim outlives a
 * crash or Ctrl-C, and can still report and clean up. */
#pragma once

#include "tools/gpusim/words.h"

typedef struct {
    int status; /* the exit status, or 128 + signal */
    int signal; /* 0 unless one ended it */
} Ending;

/* From now on Ctrl-C and its kin end the child and are remembered, and a write to a closed pipe merely fails. */
void signals_catch(void);

/* The last signal that asked gpusim to stop, or 0; and how many did. */
int interruption(void);
int interruption_count(void);

/* Whether a write has met a closed pipe, as after "gpusim ... | head". */
bool output_pipe_closed(void);

/* Dies of that signal, if there was one, so that a calling script stops too. */
void signals_pass_on(void);

/* Calls `body` in a child, whose exit status it gives. */
GsStatus process_call(int (*body)(void *context), void *context, Ending *ending, GsError *err);

typedef struct {
    const char *executable;
    const Words *arguments;   /* the first is the program's name */
    const Words *environment; /* NAME=VALUE for each variable to change; may be NULL */
    bool output_to_stderr;
} Invocation;

GsStatus process_run(const Invocation *invocation, Ending *ending, GsError *err);

/* The executable of this name in $PATH, or NULL. The caller frees it. */
char *find_in_path(const char *name);
