#include "frontend/trace/folder.h"

#include "frontend/path.h"
#include "sim/base/alloc.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static bool climbs(const char *name) {
    for (const char *dots = name; (dots = strstr(dots, "..")); dots++)
        if ((dots == name || dots[-1] == '/') && (dots[2] == '/' || !dots[2]))
            return true;
    return false;
}

static bool lies_inside(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || folder[length - 1] == '/');
}

GsStatus trace_file_path(const char *folder, const char *name, char **out, GsError *err) {
    *out = NULL;
    if (*name == '/' || climbs(name))
        return gs_fail(err, GS_BAD_INPUT, "'%s' is outside the trace's folder; a trace uses only files inside it",
                       name);
    char *joined = path_join(folder, name), *real = realpath(joined, NULL);
    GsStatus status = real ? GS_OK : file_fail(err, "read", joined);
    free(joined);
    if (real && !lies_inside(folder, real)) {
        free(real);
        return gs_fail(err, GS_BAD_INPUT, "'%s' leads outside the trace's folder; a trace uses only files inside it",
                       name);
    }
    *out = real;
    return status;
}

typedef GsStatus (*FileReader)(const char *path, size_t limit, FileBytes *out, GsError *err);

static GsStatus read_with(FileReader reader, const char *folder, const char *name, size_t limit, FileBytes *out,
                          GsError *err) {
    char *path;
    *out = (FileBytes){0};
    GS_TRY(trace_file_path(folder, name, &path, err));
    GsStatus status = reader(path, limit, out, err);
    free(path);
    return status;
}

GsStatus trace_file_read(const char *folder, const char *name, size_t limit, FileBytes *out, GsError *err) {
    return read_with(file_read, folder, name, limit, out, err);
}

GsStatus trace_file_read_text(const char *folder, const char *name, size_t limit, FileBytes *out, GsError *err) {
    return read_with(file_read_text, folder, name, limit, out, err);
}

static GsStatus make_subfolder(const char *path, GsError *err) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return folder_create(path, err);
    return S_ISDIR(status.st_mode) ? GS_OK : gs_fail(err, GS_BAD_INPUT, "%s is not a plain folder", path);
}

GsStatus trace_file_write(const char *folder, const char *name, const void *data, size_t size, GsError *err) {
    char *path = path_join(folder, name), *subfolder = path_folder(path);
    GsStatus status = make_subfolder(subfolder, err);
    struct stat old;
    if (status == GS_OK && lstat(path, &old) == 0 && !S_ISREG(old.st_mode) && unlink(path) != 0)
        status = file_fail(err, "replace", path);
    if (status == GS_OK)
        status = file_write_atomic(path, data, size, err);
    free(subfolder);
    free(path);
    return status;
}

GsStatus trace_file_keep(const char *folder, const char *subfolder, const char *stem, const char *suffix,
                         const char *text, size_t length, char **name, GsError *err) {
    char plain[48] = "module";
    size_t used = 0;
    for (const char *c = path_name(stem); *c && *c != '.' && used < sizeof plain - 1; c++) {
        plain[used++] = isascii(*c) && isalnum(*c) ? *c : '_';
        plain[used] = '\0';
    }
    *name = must_format("%s/%s-%016" PRIx64 "%s", subfolder, plain, (u64)XXH3_64bits(text, length), suffix);
    return trace_file_write(folder, *name, text, length, err);
}
