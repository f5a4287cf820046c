/* An entry is a folder, named by the hash of its key. Its manifest has one line, "HASH PATH", for each input and for
 * the output. Builds of one entry take turns, since a second would replace the program that the first is running. */
#include "tools/gpusim/target/build_cache.h"

#include "frontend/file.h"
#include "frontend/path.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>
#include <xxhash.h>

enum { LARGEST_INPUT = 1 << 30, UNUSED_SECONDS_BEFORE_REMOVAL = 14 * 24 * 60 * 60 };

#define ENTRY_PREFIX "build-"

static char *cache_folder(const char *scratch) {
    static const char *const places[][2] = {
        {"GPUSIM_CACHE", ""}, {"XDG_CACHE_HOME", "gpusim"}, {"HOME", ".cache/gpusim"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *base = getenv(places[i][0]);
        if (!base || !base[0])
            continue;
        char *relative = path_join(base, places[i][1]), *folder = path_absolute(relative);
        free(relative);
        GsError err;
        if (folder_create(folder, &err) == GS_OK && access(folder, W_OK) == 0)
            return folder;
        free(folder);
        break;
    }
    return must_strdup(scratch);
}

GsStatus cache_entry_open(const Words *key, const char *name, const char *scratch, CacheEntry *entry, GsError *err) {
    u64 hash = 0;
    FOR_EACH(word, key)
        hash = XXH3_64bits_withSeed(*word, strlen(*word), hash);
    char *cache = cache_folder(scratch), *own_name = must_format(ENTRY_PREFIX "%016" PRIx64, hash);
    entry->folder = path_join(cache, own_name);
    entry->output = path_join(entry->folder, name);
    entry->draft = must_format("%s/draft-%d-%s", entry->folder, getpid(), name);
    entry->lock = -1;
    free(own_name);
    free(cache);
    GS_TRY(folder_create(entry->folder, err));
    entry->lock = open(entry->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(entry->lock, LOCK_EX);
    GS_TRY(folder_create(entry->folder, err)); /* a build that failed meanwhile has removed it */
    clock_gettime(CLOCK_REALTIME, &entry->opened_at);
    utime(entry->folder, NULL);
    return GS_OK;
}

static bool hash_file(const char *path, u64 *hash) {
    FileBytes file;
    GsError err;
    if (file_read(path, LARGEST_INPUT, &file, &err) != GS_OK)
        return false;
    *hash = XXH3_64bits(file.data, file.size);
    free(file.data);
    return true;
}

bool cache_entry_is_fresh(const CacheEntry *entry) {
    char *path = path_join(entry->folder, "manifest");
    FileBytes manifest;
    GsError err;
    bool fresh = file_read(path, LARGEST_INPUT, &manifest, &err) == GS_OK && manifest.size > 0;
    for (char *rest = manifest.data, *line; fresh && (line = strsep(&rest, "\n")) && line[0];) {
        char *after;
        u64 then = strtoull(line, &after, 16), now;
        fresh = after[0] == ' ' && hash_file(after + 1, &now) && now == then;
    }
    free(manifest.data);
    free(path);
    return fresh;
}

static bool changed_since(const char *path, struct timespec start) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_ctim.tv_sec > start.tv_sec ||
           (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec > start.tv_nsec);
}

/* False if an input changed while the compiler ran, for then nobody knows which version it read. */
static bool write_manifest(FILE *manifest, const CacheEntry *entry, const Words *inputs) {
    u64 hash;
    FOR_EACH(input, inputs) {
        if (!hash_file(*input, &hash) || changed_since(*input, entry->opened_at))
            return false;
        fprintf(manifest, "%016" PRIx64 " %s\n", hash, *input);
    }
    return hash_file(entry->draft, &hash) && fprintf(manifest, "%016" PRIx64 " %s\n", hash, entry->output) > 0;
}

static void remove_unused_entries(const CacheEntry *neighbour) {
    char *pattern = must_format("%.*s" ENTRY_PREFIX "[0-9a-f]*/manifest",
                                (int)(path_name(neighbour->folder) - neighbour->folder), neighbour->folder);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *folder = path_folder(found.gl_pathv[i]);
        struct stat status;
        if (stat(folder, &status) == 0 && neighbour->opened_at.tv_sec - status.st_mtime > UNUSED_SECONDS_BEFORE_REMOVAL)
            folder_remove(folder);
        free(folder);
    }
    globfree(&found);
    free(pattern);
}

GsStatus cache_entry_store(const CacheEntry *entry, const Words *inputs, GsError *err) {
    char *path = path_join(entry->folder, "manifest");
    AtomicFile manifest;
    GsStatus status = atomic_file_open(path, &manifest, err);
    if (status == GS_OK && write_manifest(manifest.stream, entry, inputs))
        status = atomic_file_commit(&manifest, err);
    atomic_file_discard(&manifest);
    free(path);
    if (status == GS_OK && rename(entry->draft, entry->output) != 0)
        status = file_fail(err, "keep the compiler's output as", entry->output);
    remove_unused_entries(entry);
    return status;
}

void cache_entry_close(CacheEntry *entry) {
    unlink(entry->draft);
    rmdir(entry->folder); /* succeeds only if the first build failed and left it empty */
    if (entry->lock >= 0)
        close(entry->lock);
    free(entry->draft);
    free(entry->output);
    free(entry->folder);
}
