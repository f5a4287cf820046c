/* One run of a target, from the command line to the report: what all simulating commands share. */
#pragma once

#include "frontend/session/report.h"
#include "tools/gpusim/target/target.h"

typedef struct {
    const Request *request;
    Target target;
    char *scratch;
    Journal *journal;
    Report report;
    bool started;  /* false if the target could not be built or begun */
    Ending ending; /* of the program, or of the replay */
    f64 seconds;   /* that the target took, its build included */
    char *saved;   /* what --save did, in words */
} Simulation;

/* Fails only on bad usage, or without room for a journal. Whatever goes wrong later is among the report's errors. */
GsStatus simulation_run(Request *request, Simulation *simulation, GsError *err);

int simulation_exit_status(const Simulation *simulation);

/* Also after simulation_run has failed. */
void simulation_free(Simulation *simulation);
