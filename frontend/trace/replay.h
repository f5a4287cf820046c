/* Runs a trace's launches on a session's device, and checks their results against the recorded ones. */
#pragma once

#include "frontend/ptx/module.h"
#include "frontend/trace/trace.h"

struct Session;

/* Findings and notes go to the session. `ptx`, unless `ptx_count` is 0, takes the place of the trace's own PTX. */
GsStatus trace_replay(Trace *trace, const PtxSource *ptx, u32 ptx_count, struct Session *session, GsError *err);
