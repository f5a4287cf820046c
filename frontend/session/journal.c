#include "frontend/session/journal.h"

#include "frontend/file.h"
#include "frontend/path.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_RECORD_BYTES = 2048, RECORDS_PER_ARENA = 64 };

/* Each record follows its size, a u32. */
typedef struct {
    u32 header_bytes, counter_bytes; /* these tell a library of another version */
    SessionOptions options;
} Header;

struct Journal {
    FILE *file;
    char *path;
    off_t end; /* 0 until the first visit */
};

GsStatus journal_create(const char *folder, SessionOptions *options, Journal **out, GsError *err) {
    Journal *journal = NEW(Journal);
    journal->path = path_join(folder, "journal");
    snprintf(options->journal, sizeof options->journal, "%s", journal->path);
    Header header = {sizeof header, sizeof(Counters), *options};
    journal->file = fopen(journal->path, "w+e");
    if (!journal->file || fwrite(&header, sizeof header, 1, journal->file) != 1 || fflush(journal->file) != 0) {
        GsStatus status = file_fail(err, "write", journal->path);
        journal_destroy(journal);
        return status;
    }
    *out = journal;
    return GS_OK;
}

void journal_destroy(Journal *journal) {
    if (!journal)
        return;
    if (journal->file)
        fclose(journal->file);
    unlink(journal->path);
    free(journal->path);
    free(journal);
}

/* Whether all records up to the journal's end are whole. */
static bool visit_records(const Journal *journal, RecordVisitor *visit, void *context) {
    Arena arena = {0};
    Record record;
    off_t at = sizeof(Header);
    fseeko(journal->file, at, SEEK_SET);
    for (u32 size, count = 1; at < journal->end; at += (off_t)sizeof size + size, count++) {
        if (fread(&size, sizeof size, 1, journal->file) != 1 || size > journal->end - at)
            break;
        u8 *bytes = ARENA_ARRAY(&arena, u8, size);
        if (fread(bytes, size, 1, journal->file) != 1 || !record_decode(bytes, size, &arena, &record))
            break;
        visit(context, &record);
        if (count % RECORDS_PER_ARENA == 0 || size > USUAL_RECORD_BYTES)
            arena_free(&arena);
    }
    arena_free(&arena);
    return at == journal->end;
}

GsStatus journal_visit(Journal *journal, RecordVisitor *visit, void *context, GsError *err) {
    struct stat status;
    if (fstat(fileno(journal->file), &status) != 0)
        return file_fail(err, "read", journal->path);
    if (!journal->end)
        journal->end = status.st_size;
    if (!visit_records(journal, visit, context) || status.st_nlink == 0)
        return gs_fail(err, GS_SYSTEM,
                       "this report is incomplete, because records could not be added to %s; if that disk is full, "
                       "set TMPDIR to a folder on another",
                       journal->path);
    return GS_OK;
}

GsStatus journal_read_options(const char *path, SessionOptions *options, GsError *err) {
    FILE *file = fopen(path, "re");
    if (!file)
        return file_fail(err, "read gpusim's journal", path);
    Header header;
    bool whole = fread(&header, sizeof header, 1, file) == 1;
    fclose(file);
    if (!whole || header.header_bytes != sizeof header || header.counter_bytes != sizeof(Counters))
        return gs_fail(err, GS_BAD_INPUT, "the gpusim command and its CUDA library are of different versions");
    *options = header.options;
    return GS_OK;
}

GsStatus journal_writer_open(const char *path, JournalWriter *writer, GsError *err) {
    *writer = (JournalWriter){open(path, O_WRONLY | O_APPEND | O_CLOEXEC), path};
    return writer->fd < 0 ? file_fail(err, "write gpusim's journal", path) : GS_OK;
}

void journal_writer_close(JournalWriter *writer) {
    if (writer->fd >= 0)
        close(writer->fd);
    writer->fd = -1;
}

void journal_append(const JournalWriter *writer, const Record *record) {
    u8 usual[sizeof(u32) + USUAL_RECORD_BYTES], *bytes = usual;
    u32 size = (u32)record_encode(record, bytes + sizeof size, USUAL_RECORD_BYTES);
    if (size > USUAL_RECORD_BYTES) {
        bytes = NEW_ARRAY(u8, sizeof size + size);
        record_encode(record, bytes + sizeof size, size);
    }
    memcpy(bytes, &size, sizeof size);
    /* Removing the file's name is a signal that needs no room on the disk; the reader keeps the file open. */
    if (write(writer->fd, bytes, sizeof size + size) != (ssize_t)(sizeof size + size))
        unlink(writer->path);
    if (bytes != usual)
        free(bytes);
}

bool journal_append_once(const char *path, const Record *record) {
    JournalWriter writer;
    GsError unwritable;
    if (journal_writer_open(path, &writer, &unwritable) != GS_OK)
        return false;
    journal_append(&writer, record);
    journal_writer_close(&writer);
    return true;
}
