#include "frontend/file.h"

#include "frontend/path.h"
#include "sim/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

GsStatus file_fail(GsError *err, const char *action, const char *path) {
    return gs_fail(err, errno == ENOENT ? GS_BAD_INPUT : GS_SYSTEM, "cannot %s %s: %s", action, path, strerror(errno));
}

static GsStatus read_open_file(int fd, const char *path, size_t limit, FileBytes *out, GsError *err) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return file_fail(err, "read", path);
    if (!S_ISREG(status.st_mode))
        return gs_fail(err, GS_BAD_INPUT, "%s is not a regular file", path);
    size_t size = (size_t)status.st_size, done = 0;
    if (size > limit)
        return gs_fail(err, GS_BAD_INPUT, "%s has %zu bytes; the limit is %zu", path, size, limit);
    char *data = malloc(size + 1);
    if (!data)
        return gs_fail(err, GS_NO_MEMORY, "the host has no room for the %zu bytes of %s", size, path);
    for (ssize_t got; done < size && (got = read(fd, data + done, size - done)) != 0; done += MAX(got, 0)) {
        if (got < 0 && errno != EINTR) {
            free(data);
            return file_fail(err, "read", path);
        }
    }
    data[done] = '\0';
    *out = (FileBytes){data, done};
    return GS_OK;
}

GsStatus file_read(const char *path, size_t limit, FileBytes *out, GsError *err) {
    *out = (FileBytes){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* opening a pipe must not wait for a writer */
    if (fd < 0)
        return file_fail(err, "read", path);
    GsStatus status = read_open_file(fd, path, limit, out, err);
    close(fd);
    return status;
}

GsStatus file_read_text(const char *path, size_t limit, FileBytes *out, GsError *err) {
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    GS_TRY(file_read(path, limit, out, err));
    if (out->size >= sizeof mark && memcmp(out->data, mark, sizeof mark) == 0) {
        out->size -= sizeof mark;
        memmove(out->data, out->data + sizeof mark, out->size + 1);
    }
    return GS_OK;
}

GsStatus atomic_file_open(const char *path, AtomicFile *file, GsError *err) {
    static atomic_uint serial;
    struct stat status;
    *file = (AtomicFile){0};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->path = must_strdup(path);
        file->stream = fopen(path, "we");
    } else {
        char *resolved = realpath(path, NULL); /* replace what a link points to, not the link */
        file->path = resolved ? resolved : must_strdup(path);
        char *folder = path_folder(file->path);
        file->temporary = must_format("%s/.gpusim-%d-%u.tmp", folder, getpid(), serial++);
        free(folder);
        file->stream = fopen(file->temporary, "wxe");
    }
    if (file->stream)
        return GS_OK;
    GsStatus failed = file_fail(err, "write", path);
    atomic_file_discard(file);
    return failed;
}

GsStatus atomic_file_commit(AtomicFile *file, GsError *err) {
    bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    written = fclose(file->stream) == 0 && written;
    file->stream = NULL;
    written = written && (!file->temporary || rename(file->temporary, file->path) == 0);
    GsStatus status = written ? GS_OK : file_fail(err, "write", file->path);
    atomic_file_discard(file);
    return status;
}

void atomic_file_discard(AtomicFile *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (AtomicFile){0};
}

GsStatus file_write_atomic(const char *path, const void *data, size_t size, GsError *err) {
    AtomicFile file;
    GS_TRY(atomic_file_open(path, &file, err));
    fwrite(data, 1, size, file.stream);
    return atomic_file_commit(&file, err);
}
