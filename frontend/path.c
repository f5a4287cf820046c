#include "frontend/path.h"

#include "frontend/file.h"
#include "sim/base/alloc.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name) {
    if (name[0] == '/' || !folder[0])
        return must_strdup(name);
    return must_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

char *path_folder(const char *path) {
    char *copy = must_strdup(path), *folder = must_strdup(dirname(copy));
    free(copy);
    return folder;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_absolute(const char *path) {
    char *current = getcwd(NULL, 0), *absolute = path_join(current ? current : "", path);
    free(current);
    return absolute;
}

bool path_has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path), wanted = strlen(suffix);
    return length >= wanted && strcasecmp(path + length - wanted, suffix) == 0;
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_of_own_folder(void) {
    char *executable = realpath("/proc/self/exe", NULL), *folder = executable ? path_folder(executable) : NULL;
    free(executable);
    return folder;
}

GsStatus folder_create(const char *path, GsError *err) {
    if (path_is_folder(path))
        return GS_OK;
    char *parent = path_folder(path);
    GsStatus status = strcmp(parent, path) == 0 ? GS_OK : folder_create(parent, err);
    free(parent);
    if (status == GS_OK && mkdir(path, 0777) != 0 && !(errno == EEXIST && path_is_folder(path)))
        return file_fail(err, "create the folder", path);
    return status;
}

GsStatus folder_create_temporary(char **out, GsError *err) {
    const char *variable = getenv("TMPDIR");
    char *base = path_absolute(variable && variable[0] ? variable : "/tmp");
    *out = path_join(base, "gpusim-XXXXXX");
    GsStatus status = mkdtemp(*out) ? GS_OK : file_fail(err, "create a temporary folder in", base);
    free(base);
    if (status != GS_OK) {
        free(*out);
        *out = NULL;
    }
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
