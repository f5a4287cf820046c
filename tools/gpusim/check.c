#include "tools/gpusim/commands.h"

int command_check(Request *request) {
    request->session.analysis = ANALYSIS_CHECK;
    return command_run(request);
}
