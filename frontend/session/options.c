#include "frontend/session/options.h"

#include "frontend/demangle.h"
#include "frontend/session/journal.h"

#include <fnmatch.h>
#include <string.h>

void options_set_gpu(SessionOptions *options, const GpuDescription *description) {
    options->device.gpu = description->gpu;
    options->host_link = description->host_link;
    options->peer_link = description->peer_link;
    options->gpu_validated = description->validated;
}

SessionOptions session_default_options(void) {
    SessionOptions options = {.device_count = 1};
    GpuDescription description = description_default();
    options_set_gpu(&options, &description);
    return options;
}

GsStatus session_inherited_options(SessionOptions *options, GsError *err) {
    const char *journal = getenv(JOURNAL_VARIABLE);
    if (!journal)
        return gs_fail(err, GS_BAD_INPUT,
                       "this program has loaded gpusim's CUDA library, but " JOURNAL_VARIABLE
                       " is not set; start it with 'gpusim run'");
    return journal_read_options(journal, options, err);
}

bool kernel_pattern_matches(const char *pattern, const char *symbol) {
    if (!pattern[0] || strcmp(pattern, symbol) == 0)
        return true;
    char *name = demangle(symbol), *anywhere = must_format("*%s*", pattern);
    if (!strchr(pattern, '('))
        name[name_length_without_parameters(name)] = '\0';
    bool matches = fnmatch(anywhere, name, 0) == 0;
    free(anywhere);
    free(name);
    return matches;
}

GsStatus explore_request_watch(ExploreRequest *request, const char *text, GsError *err) {
    if (request->watch_count == MAX_WATCHES || strlen(text) >= sizeof *request->watched)
        return gs_fail(err, GS_BAD_INPUT, "at most %d names of %zu bytes each can be watched", MAX_WATCHES,
                       sizeof *request->watched - 1);
    memcpy(request->watched[request->watch_count++], text, strlen(text) + 1);
    return GS_OK;
}
