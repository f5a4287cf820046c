/* A folder while a program's launches are written into it. A trace that is already there stays whole until the new
 * one is complete. */
#pragma once

#include "sim/base/error.h"

typedef struct Recording Recording;

/* Creates the folder if need be, and keeps other recordings out of it. The trace `takes_sources` that its PTX names
 * only if that PTX comes from the user's own program. */
GsStatus recording_begin(const char *folder, bool takes_sources, Recording **out, GsError *err);

/* The folder's absolute path, for trace_writer_open in the program's processes. */
const char *recording_folder(const Recording *recording);

/* How many launches they have captured. */
u64 recording_launch_count(const Recording *recording);

/* Once those processes have ended: makes their launches FOLDER/trace.json, and frees `recording`. If the program was
 * `interrupted`, an earlier trace stays in place. *summary, which the caller frees, tells the user what is where. */
GsStatus recording_end(Recording *recording, bool interrupted, char **summary, GsError *err);
