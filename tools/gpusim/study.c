/* The commands that look closely at one launch. */
#include "tools/gpusim/commands.h"
#include "tools/gpusim/report/diagnostic.h"

#include <string.h>

static GsStatus check_request(Request *request, GsError *err) {
    ExploreRequest *explore = &request->session.explore;
    if (!request->watched.count && !explore->loads_line)
        return gs_fail(err, GS_BAD_INPUT, "say what to look at, as in: --watch out, --watch 'out[0:4]' or --loads 17");
    FOR_EACH(name, &request->watched)
        GS_TRY(explore_request_watch(explore, *name, err));
    return GS_OK;
}

int command_explore(Request *request) {
    GsError err;
    request->session.analysis = ANALYSIS_EXPLORE;
    return check_request(request, &err) == GS_OK ? command_run(request) : diagnose(&err);
}

int command_steps(Request *request) {
    enum { STEPS_PRINTED = 100, STEPS_DRAWN = 1000 };
    GsError err;
    request->session.analysis = ANALYSIS_STEPS;
    request->session.warp.skip = request->skip;
    request->session.warp.count = request->count ? request->count : request->graph_path ? STEPS_DRAWN : STEPS_PRINTED;
    if (request->count <= MAX_LOGGED_STEPS)
        return command_run(request);
    gs_fail(&err, GS_BAD_INPUT, "--count is at most %d; --skip shows later instructions", MAX_LOGGED_STEPS);
    return diagnose(&err);
}
