#include "frontend/driver/refusal.h"
#include "frontend/path.h"
#include "frontend/session/journal.h"
#include "tools/gpusim/target/elf_facts.h"
#include "tools/gpusim/target/target.h"

#include <string.h>

static GsStatus check_runtime(const ElfFacts *facts, const char *name, const char *libraries, GsError *err) {
    if (facts->has_device_code && facts->has_own_runtime && !facts->runtime[0])
        return gs_fail(err, GS_UNSUPPORTED, "%s " STATIC_RUNTIME_ADVICE, name);
    char *ours = path_join(libraries, facts->runtime);
    bool provided = path_exists(ours);
    free(ours);
    if (!provided && facts->runtime[0] && path_is_folder(libraries))
        return gs_fail(err, GS_UNSUPPORTED,
                       "%s needs %s; gpusim serves CUDA 12 and 13, so rebuild it with one of those", name,
                       facts->runtime);
    if (!provided)
        return gs_fail(err, GS_SYSTEM, "gpusim's CUDA libraries are missing: keep the folder %s with the command",
                       libraries);
    return GS_OK;
}

/* A call into it need not come, and cuFFT gives up before it reaches our libcuda. */
static void note_library(const Request *request, const char *name, const char *library) {
    char *note = must_format("%s is linked with %s, whose calls fail under gpusim", name, library);
    journal_append_once(request->session.journal, &(Record){RECORD_NOTE, .note = note});
    free(note);
}

/* Sets a variable to `before`, its present value and `after`, with `separator` between those that exist. */
static void extend_variable(Words *environment, const char *name, const char *separator, const char *before,
                            const char *after) {
    const char *old = getenv(name);
    if (!old || !old[0])
        words_add(environment, "%s=%s", name, before ? before : after);
    else
        words_add(environment, "%s=%s%s%s", name, before ? before : old, separator, before ? old : after);
}

static Words make_environment(const Request *request, const ElfFacts *facts, const char *libraries) {
    Words environment = {0};
    words_add(&environment, JOURNAL_VARIABLE "=%s", request->session.journal);
    extend_variable(&environment, "LD_LIBRARY_PATH", ":", libraries, NULL);
    if (facts->has_rpath && facts->runtime[0]) {
        char *runtime = path_join(libraries, facts->runtime);
        extend_variable(&environment, "LD_PRELOAD", ":", NULL, runtime);
        free(runtime);
    }
    /* For whatever the program builds, as make does. */
    char *flags = must_strdup("-cudart shared -lineinfo -g");
    FOR_EACH(flag, &request->nvcc_flags) {
        char *longer = must_format(strchr(*flag, ' ') ? "%s \"%s\"" : "%s %s", flags, *flag);
        free(flags);
        flags = longer;
    }
    extend_variable(&environment, "NVCC_APPEND_FLAGS", " ", NULL, flags);
    free(flags);
    return environment;
}

GsStatus program_execute(const Request *request, const char *executable, const char *name, Ending *ending,
                         GsError *err) {
    char *own_folder = path_of_own_folder(), *libraries = path_join(own_folder ? own_folder : ".", "lib/gpusim");
    ElfFacts facts = elf_facts(executable);
    Words arguments = {0}, environment = make_environment(request, &facts, libraries);
    words_add(&arguments, "%s", name);
    words_add_all(&arguments, &request->arguments);
    GsStatus status = check_runtime(&facts, name, libraries, err);
    if (status == GS_OK && strpbrk(libraries, ":;"))
        status =
            gs_fail(err, GS_SYSTEM, "LD_LIBRARY_PATH cannot hold %s; move gpusim to a path without : or ;", libraries);
    if (status == GS_OK && facts.nvidia_library)
        note_library(request, name, facts.nvidia_library);
    if (status == GS_OK)
        status = process_run(&(Invocation){executable, &arguments, .environment = &environment}, ending, err);
    words_free(&environment);
    words_free(&arguments);
    free(libraries);
    free(own_folder);
    return status;
}
