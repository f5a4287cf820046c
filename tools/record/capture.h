/* Saves one kernel launch on a real GPU, from inside the driver call that makes it. */
#pragma once

#include "frontend/trace/writer.h"
#include "tools/record/images.h"
#include "tools/record/textures.h"

/* What the driver's several launch calls have in common. */
typedef struct {
    CUfunction function;
    Dim3 grid, block;
    u32 shared_bytes;
    CUstream stream;
    void **arguments, **extra;
    bool cooperative, has_clusters;
} LaunchCall;

/* False for any other call. */
bool launch_call_read(CUpti_CallbackId id, const void *parameters, LaunchCall *call);

const char *launch_call_symbol(const LaunchCall *call);

typedef struct {
    Images images;
    Memory *table;
    Textures textures;
    TraceWriter *writer;
    Map streams; /* to their numbers */
} Capture;

/* Waits for the GPU, and saves what the launch starts from. GS_UNSUPPORTED means that this launch cannot be captured,
 * and other errors that the trace cannot be written. */
GsStatus capture_before(Capture *capture, const LaunchCall *call, PendingLaunch **out, GsError *err);

/* `result` is the driver's answer to the call. */
GsStatus capture_after(Capture *capture, PendingLaunch *pending, CUresult result, GsError *err);
