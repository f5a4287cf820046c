#include "frontend/trace/recording.h"

#include "frontend/demangle.h"
#include "frontend/map.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "frontend/trace/annotate.h"
#include "frontend/trace/fields.h"
#include "frontend/trace/folder.h"
#include "frontend/trace/trace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SKIPS_SHOWN = 8 };

struct Recording {
    char *given, *folder;
    int fd; /* of the folder, locked */
    bool takes_sources;
};

static void recording_free(Recording *recording) {
    if (recording->fd >= 0)
        close(recording->fd);
    free(recording->given);
    free(recording->folder);
    free(recording);
}

static GsStatus claim(Recording *recording, GsError *err) {
    const char *given = recording->given;
    GS_TRY(folder_create(given, err));
    recording->folder = realpath(given, NULL);
    recording->fd = open(given, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!recording->folder || recording->fd < 0 || access(given, W_OK) != 0)
        return file_fail(err, "write to", given);
    if (flock(recording->fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return gs_fail(err, GS_BAD_INPUT, "another gpusim is writing a trace to %s", given);
    if (unlinkat(recording->fd, PARTIAL_TRACE_FILE, 0) != 0 && errno != ENOENT)
        return file_fail(err, "write to", given);
    return GS_OK;
}

GsStatus recording_begin(const char *folder, bool takes_sources, Recording **out, GsError *err) {
    Recording *recording = NEW(Recording);
    *recording = (Recording){.given = must_strdup(folder), .fd = -1, .takes_sources = takes_sources};
    GsStatus status = claim(recording, err);
    *out = status == GS_OK ? recording : NULL;
    if (status != GS_OK)
        recording_free(recording);
    return status;
}

const char *recording_folder(const Recording *recording) {
    return recording->folder;
}

/* What a trace holds. */
typedef struct {
    u64 launches, skipped;
    Map files;   /* that it refers to */
    Map reasons; /* "KERNEL: why it was skipped" */
} Inventory;

static void list_files(Inventory *inventory, const json_t *names, const char *prefix, const char *suffix) {
    for (size_t i = 0; i < MAX(json_array_size(names), 1); i++) {
        const char *name = json_string_value(json_is_array(names) ? json_array_get(names, i) : names);
        char *file = name ? must_format("%s%s%s", prefix, name, suffix) : NULL;
        if (file)
            *map_slot(&inventory->files, file) = inventory;
        free(file);
    }
}

static GsStatus list_launch(void *context, json_t *entry, u32 index __attribute__((unused)), GsError *err) {
    Inventory *inventory = context;
    const char *kernel = "", *skipped = NULL;
    GS_TRY(field_text(entry, "kernel", &kernel, err));
    GS_TRY(field_text(entry, "skipped", &skipped, err));
    ++*(skipped ? &inventory->skipped : &inventory->launches);
    if (skipped) {
        char *name = demangle(kernel), *reason = must_format("%.60s: %s", name, skipped);
        *map_slot(&inventory->reasons, reason) = inventory;
        free(reason);
        free(name);
    }
    size_t i;
    json_t *region;
    list_files(inventory, json_object_get(entry, "ptx"), "", "");
    json_array_foreach(json_object_get(entry, "memory"), i, region) {
        list_files(inventory, json_object_get(region, "before"), CHUNK_FOLDER "/", ".zst");
        list_files(inventory, json_object_get(region, "after"), CHUNK_FOLDER "/", ".zst");
    }
    return GS_OK;
}

static GsStatus take_inventory(const Recording *recording, const char *file, Inventory *inventory, GsError *err) {
    char *path = path_join(recording->given, file);
    Trace *trace;
    GsStatus status = trace_open(path, &trace, err);
    free(path);
    GS_TRY(status);
    const char *source;
    json_t *copy;
    json_object_foreach(json_object_get(trace_header(trace), "sources"), source, copy)
        list_files(inventory, copy, "", "");
    status = trace_visit(trace, list_launch, inventory, err);
    /* The files that a typed trace names are the user's own. */
    if (!json_object_get(trace_header(trace), "recorded"))
        map_free(&inventory->files);
    trace_close(trace);
    return status;
}

static void inventory_free(Inventory *inventory) {
    map_free(&inventory->files);
    map_free(&inventory->reasons);
}

u64 recording_launch_count(const Recording *recording) {
    Inventory inventory = {0};
    GsError none = {0};
    take_inventory(recording, PARTIAL_TRACE_FILE, &inventory, &none);
    inventory_free(&inventory);
    return inventory.launches;
}

static bool holds_other_traces(const Recording *recording) {
    DIR *folder = opendir(recording->folder);
    bool found = !folder;
    for (const struct dirent *file; !found && (file = readdir(folder));)
        found = path_has_suffix(file->d_name, ".json") && strcmp(file->d_name, TRACE_FILE) != 0;
    if (folder)
        closedir(folder);
    return found;
}

static bool is_written_by_gpusim(const char *folder, const char *real_path) {
    const char *name = real_path + strlen(folder) + 1;
    for (const char *const *prefix = KEYS(CHUNK_FOLDER "/", PTX_FOLDER "/", SOURCE_FOLDER "/"); *prefix; prefix++)
        if (strncmp(name, *prefix, strlen(*prefix)) == 0)
            return true;
    return false;
}

/* Removes the files that only the replaced trace used. */
static void remove_replaced_files(const Recording *recording, const Inventory *old) {
    Inventory new = {0};
    GsError ignored;
    if (old->files.count && !holds_other_traces(recording) &&
        take_inventory(recording, TRACE_FILE, &new, &ignored) == GS_OK) {
        FOR_EACH(file, &old->files) {
            char *path = NULL;
            if (!map_get(&new.files, file->key) &&
                trace_file_path(recording->folder, file->key, &path, &ignored) == GS_OK &&
                is_written_by_gpusim(recording->folder, path))
                unlink(path);
            free(path);
        }
    }
    inventory_free(&new);
}

static void describe(FILE *out, const Inventory *inventory, const char *folder, const char *file) {
    char *path = path_join(folder, file);
    fprintf(out, "saved %s launch%s in %s", grouped(inventory->launches).text, inventory->launches == 1 ? "" : "es",
            path);
    free(path);
    if (inventory->skipped)
        fprintf(out, "\n%s could not be captured:", grouped(inventory->skipped).text);
    for (u32 i = 0; i < MIN(inventory->reasons.count, SKIPS_SHOWN); i++)
        fprintf(out, "\n  %s", inventory->reasons.items[i].key);
    if (inventory->reasons.count > SKIPS_SHOWN)
        fprintf(out, "\n  and more, which the trace lists");
}

static void add_source_knowledge(const Recording *recording, FILE *summary) {
    GsError err = {0};
    if (recording->takes_sources &&
        trace_annotate(recording->folder, &(SourceChoice){.named_by_ptx = true}, &err) != GS_OK)
        fprintf(summary, "\nparameters have no names yet: %s\n`gpusim annotate %s` adds them later", err.message,
                recording->given);
}

static GsStatus publish(const Recording *recording, bool replaces, FILE *summary, GsError *err) {
    Inventory old = {0};
    GsError unreadable = {0};
    if (replaces)
        take_inventory(recording, TRACE_FILE, &old, &unreadable);
    GsStatus status = GS_OK;
    /* Renaming does nothing where both are links to one file. */
    if (renameat(recording->fd, PARTIAL_TRACE_FILE, recording->fd, TRACE_FILE) != 0 ||
        (unlinkat(recording->fd, PARTIAL_TRACE_FILE, 0) != 0 && errno != ENOENT))
        status = file_fail(err, "write the trace in", recording->given);
    if (status == GS_OK) {
        add_source_knowledge(recording, summary);
        remove_replaced_files(recording, &old);
    }
    inventory_free(&old);
    return status;
}

static GsStatus conclude(const Recording *recording, bool interrupted, FILE *summary, GsError *err) {
    struct stat partial, final;
    if (fstatat(recording->fd, PARTIAL_TRACE_FILE, &partial, AT_SYMLINK_NOFOLLOW) != 0 || partial.st_size == 0) {
        unlinkat(recording->fd, PARTIAL_TRACE_FILE, 0);
        fprintf(summary, "no launch was captured, so no trace was written to %s", recording->given);
        return GS_OK;
    }
    bool replaces =
        fstatat(recording->fd, TRACE_FILE, &final, AT_SYMLINK_NOFOLLOW) == 0 && final.st_ino != partial.st_ino;
    Inventory new = {0};
    GsStatus status = take_inventory(recording, PARTIAL_TRACE_FILE, &new, err);
    bool keeps_old = replaces && (interrupted || !new.launches);
    describe(summary, &new, recording->given, keeps_old ? PARTIAL_TRACE_FILE : TRACE_FILE);
    if (keeps_old)
        fprintf(summary, "\nthe recording is incomplete, so the earlier " TRACE_FILE " stays as it was");
    else if (status == GS_OK)
        status = publish(recording, replaces, summary, err);
    inventory_free(&new);
    return status;
}

GsStatus recording_end(Recording *recording, bool interrupted, char **summary, GsError *err) {
    size_t length;
    *summary = NULL;
    FILE *stream = open_memstream(summary, &length);
    GsStatus status = stream ? conclude(recording, interrupted, stream, err) : file_fail(err, "end", recording->given);
    if (stream)
        fclose(stream);
    recording_free(recording);
    return status;
}
