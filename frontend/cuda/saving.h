/* --save: writes launches to a trace as they run. Without that option, these do nothing. */
#pragma once

#include "frontend/trace/writer.h"

/* NULL if the launch is not being saved. */
PendingLaunch *saving_begin(PtxModule *module, const Launch *launch, u64 stream);

/* `failure` is NULL, or says why the launch did not finish. */
void saving_end(PendingLaunch *pending, const char *failure);
void saving_forget(const PtxModule *module);
