/* Explores one launch, and says what came of it in the words of the program's source. */
#pragma once

#include "frontend/session/options.h"
#include "frontend/session/subject.h"

/* Fails unless the launch has the watched arrays and the line that the request names. */
GsStatus exploring_fits(const Subject *subject, const ExploreRequest *request, GsError *err);

/* Makes the "exploration" of docs/explore.md, and adds the faults and deadlocks that some schedule has. */
GsStatus exploring_run(const Subject *subject, const ExploreRequest *request, json_t **out, Findings *findings,
                       GsError *err);
