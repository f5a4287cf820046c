/* The file through which sessions, in any number of processes, send records to the gpusim command.
 *
 * It starts with the command's options. Each record is appended by one write, so processes never mix their bytes and
 * a crash loses nothing that was reported before it. */
#pragma once

#include "frontend/session/record.h"

/* Tells simulated programs where the journal is. */
#define JOURNAL_VARIABLE "GPUSIM_JOURNAL"

/* The reading end. */
typedef struct Journal Journal;

/* Starts a journal in `folder`, and names it in options->journal. */
GsStatus journal_create(const char *folder, SessionOptions *options, Journal **out, GsError *err);

/* Removes its file too. */
void journal_destroy(Journal *journal);

typedef void RecordVisitor(void *context, const Record *record);

/* Visits, in order, the records that were there at the first visit. A record lives only for its call. Fails, after
 * visiting all that it can, if records were lost. */
GsStatus journal_visit(Journal *journal, RecordVisitor *visit, void *context, GsError *err);

GsStatus journal_read_options(const char *path, SessionOptions *options, GsError *err);

/* The writing end. */
typedef struct {
    int fd;
    const char *path; /* borrowed */
} JournalWriter;

GsStatus journal_writer_open(const char *path, JournalWriter *writer, GsError *err);
void journal_writer_close(JournalWriter *writer);

/* From any thread. A failure shows in journal_visit. */
void journal_append(const JournalWriter *writer, const Record *record);

/* For a record where there is no session. False if the journal cannot be opened. */
bool journal_append_once(const char *path, const Record *record);
