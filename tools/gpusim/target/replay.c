#include "frontend/trace/replay.h"

#include "frontend/file.h"
#include "frontend/path.h"
#include "frontend/session/gpus.h"
#include "frontend/session/journal.h"
#include "tools/gpusim/target/nvcc.h"
#include "tools/gpusim/target/target.h"

#include <signal.h>
#include <string.h>

enum { LARGEST_PTX = 1 << 30 };

typedef struct {
    const char *path;
    const Words *settings;
    SessionOptions options;
    VEC(PtxSource) ptx; /* from --source; owns the texts */
} Replay;

static GsStatus replay_on_device(Replay *replay, Trace *trace, GsError *err) {
    SessionOptions *options = &replay->options;
    const char *gpu = options->gpu_chosen ? NULL : trace_gpu(trace);
    GpuDescription recorded;
    bool described = gpu && description_find_built_in(gpu, &recorded);
    if (described) {
        GS_TRY(description_change(&recorded, replay->settings->items, replay->settings->count, err));
        options_set_gpu(options, &recorded);
    }
    Session *session;
    GS_TRY(session_open(options, trace_create_memory(trace), &session, err));
    if (gpu && !described)
        session_add_note(session, "gpusim has no description of the trace's GPU, '%s'; --gpu FILE gives one", gpu);
    GsStatus status = trace_replay(trace, replay->ptx.items, replay->ptx.count, session, err);
    session_close(session);
    return status;
}

/* The body of the child. */
static int replay_trace(void *context) {
    Replay *replay = context;
    GsError err;
    Trace *trace;
    GsStatus status = trace_open(replay->path, &trace, &err);
    if (status == GS_OK) {
        status = replay_on_device(replay, trace, &err);
        trace_close(trace);
    }
    if (status != GS_OK && !journal_append_once(replay->options.journal, &(Record){RECORD_ERROR, .error = err}))
        return EXIT_ERROR;
    return EXIT_SUCCESS;
}

static GsStatus add_ptx(Replay *replay, const Request *request, const char *source, const char *scratch, GsError *err) {
    char *compiled = NULL;
    if (!path_has_suffix(source, ".ptx"))
        GS_TRY(nvcc_build_ptx(request, source, scratch, &compiled, err));
    FileBytes file;
    GsStatus status = file_read_text(compiled ? compiled : source, LARGEST_PTX, &file, err);
    if (status == GS_OK)
        VEC_PUSH(&replay->ptx, (PtxSource){must_format("%s%s", source, compiled ? ".ptx" : ""), file.data, file.size});
    free(compiled);
    return status;
}

static GsStatus explain_ending(Ending ending, GsError *err) {
    if (ending.status == EXIT_SUCCESS || ending.signal == SIGPIPE || interruption())
        return GS_OK;
    if (ending.signal == SIGKILL)
        return gs_fail(err, GS_NO_MEMORY, "the replay was killed, most likely because the host ran out of memory");
    if (ending.signal)
        return gs_fail(err, GS_SYSTEM, "the replay ended with SIG%s", sigabbrev_np(ending.signal));
    return gs_fail(err, GS_SYSTEM, "the replay ended with status %d", ending.status);
}

GsStatus replay_execute(const Request *request, const char *trace, const char *scratch, Ending *ending, GsError *err) {
    Replay replay = {.path = trace, .settings = &request->settings, .options = request->session};
    GsStatus status = GS_OK;
    for (u32 i = 0; i < request->sources.count && status == GS_OK; i++)
        status = add_ptx(&replay, request, request->sources.items[i], scratch, err);
    if (status == GS_OK)
        status = process_call(replay_trace, &replay, ending, err);
    FOR_EACH(ptx, &replay.ptx) {
        free((char *)ptx->name);
        free((char *)ptx->text);
    }
    VEC_FREE(&replay.ptx);
    return status == GS_OK ? explain_ending(*ending, err) : status;
}
