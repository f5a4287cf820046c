#include "tools/gpusim/target/target.h"

#include "frontend/file.h"
#include "frontend/path.h"
#include "frontend/suggest.h"
#include "tools/gpusim/target/nvcc.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

static GsStatus fail_missing(const char *path, GsError *err) {
    char *folder = path_folder(path);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    Suggestion suggestion = {.word = path_name(path)};
    for (int i = 0; i < count; i++)
        if (entries[i]->d_name[0] != '.')
            suggestion_offer(&suggestion, entries[i]->d_name);
    if (suggestion.nearest)
        gs_fail(err, GS_BAD_INPUT, "%s does not exist; did you mean %.*s%s?", path, (int)(suggestion.word - path), path,
                suggestion.nearest);
    else
        gs_fail(err, GS_BAD_INPUT, "%s does not exist%s", path, strpbrk(path, "./") ? "" : ", here or in PATH");
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    free(folder);
    return err->status;
}

static GsStatus classify(const char *name, Target *target, GsError *err) {
    bool folder = path_is_folder(name);
    *target = (Target){TARGET_TRACE, folder ? path_join(name, "trace.json") : must_strdup(name)};
    if (!path_exists(target->path)) {
        free(target->path);
        *target = (Target){TARGET_PROGRAM, strchr(name, '/') ? NULL : find_in_path(name)};
        if (target->path)
            return GS_OK;
        return folder ? gs_fail(err, GS_BAD_INPUT, "the folder %s holds no trace.json", name) : fail_missing(name, err);
    }
    if (path_has_suffix(target->path, ".json"))
        return GS_OK;
    if (path_has_suffix(name, ".ptx"))
        return gs_fail(err, GS_BAD_INPUT, "%s holds only kernels; " KERNELS_NEED_A_TRACE, name, name);
    target->kind = is_source_file(name) || is_object_file(name) ? TARGET_SOURCES : TARGET_PROGRAM;
    if (target->kind == TARGET_PROGRAM && access(name, X_OK) != 0)
        return gs_fail(err, GS_BAD_INPUT, "%s is not a trace (.json), a source (.cu) or an executable file", name);
    return GS_OK;
}

static GsStatus check_other_targets(const Request *request, const Target *target, GsError *err) {
    for (u32 i = 1; i < request->targets.count; i++) {
        const char *name = request->targets.items[i];
        if (target->kind == TARGET_TRACE && is_source_file(name))
            return gs_fail(err, GS_BAD_INPUT, "to take a trace's kernels from %s, write: --source %s", name, name);
        if (target->kind == TARGET_TRACE)
            return gs_fail(err, GS_BAD_INPUT, "unexpected '%s': one trace runs at a time", name);
        if (target->kind == TARGET_PROGRAM || !(is_source_file(name) || is_object_file(name)))
            return gs_fail(err, GS_BAD_INPUT, "unexpected '%s'; a program's own arguments follow --, as in: %s -- %s",
                           name, request->targets.items[0], name);
        if (!path_exists(name))
            return fail_missing(name, err);
    }
    FOR_EACH(source, &request->sources)
        if (!path_exists(*source))
            return fail_missing(*source, err);
    return GS_OK;
}

static GsStatus check_options(const Request *request, TargetKind kind, GsError *err) {
    bool trace = kind == TARGET_TRACE;
    if (trace && request->arguments.count)
        return gs_fail(err, GS_BAD_INPUT, "a trace takes no arguments after --");
    if (trace && request->nvcc_flags.count && !request->sources.count)
        return gs_fail(err, GS_BAD_INPUT, "a trace without --source compiles nothing, so it takes no flags for nvcc");
    if (!trace && request->sources.count)
        return gs_fail(err, GS_BAD_INPUT, "--source goes with a trace; list a program's sources as targets");
    return GS_OK;
}

GsStatus target_identify(const Request *request, Target *target, GsError *err) {
    *target = (Target){0};
    if (!request->targets.count && request->arguments.count)
        return gs_fail(err, GS_BAD_INPUT, "the program comes before --, and its arguments after: %s -- ...",
                       request->arguments.items[0]);
    if (!request->targets.count)
        return gs_fail(err, GS_BAD_INPUT, "name a trace, a .cu file or a program; --help has examples");
    GS_TRY(classify(request->targets.items[0], target, err));
    GS_TRY(check_other_targets(request, target, err));
    return check_options(request, target->kind, err);
}

static GsStatus build_and_execute(const Request *request, const char *scratch, Ending *ending, GsError *err) {
    const char *first = request->targets.items[0];
    char *executable = NULL, *name = must_format("%.*s", (int)(strrchr(first, '.') - first), first);
    GsStatus status = nvcc_build_program(request, scratch, &executable, err);
    if (status == GS_OK)
        status = program_execute(request, executable, name, ending, err);
    free(executable);
    free(name);
    return status;
}

GsStatus target_execute(const Request *request, const Target *target, const char *scratch, Ending *ending,
                        GsError *err) {
    if (target->kind == TARGET_TRACE)
        return replay_execute(request, target->path, scratch, ending, err);
    if (target->kind == TARGET_SOURCES)
        return build_and_execute(request, scratch, ending, err);
    return program_execute(request, target->path, request->targets.items[0], ending, err);
}
