/* File names and folders. The caller frees every `char *` result. */
#pragma once

#include "sim/base/error.h"

/* `name` inside `folder`, or `name` itself if it is absolute. */
char *path_join(const char *folder, const char *name);

/* The folder that holds `path`; "." for a bare name. */
char *path_folder(const char *path);

/* What follows the last slash. */
const char *path_name(const char *path);

/* `path` from the root. It need not exist. */
char *path_absolute(const char *path);

/* `suffix` includes its dot. Case does not matter. */
bool path_has_suffix(const char *path, const char *suffix);

bool path_exists(const char *path);
bool path_is_folder(const char *path);

/* The folder of the running executable, or NULL if the system won't tell. */
char *path_of_own_folder(void);

/* Like mkdir -p. */
GsStatus folder_create(const char *path, GsError *err);

/* A new, private folder under $TMPDIR. */
GsStatus folder_create_temporary(char **out, GsError *err);

/* Like rm -r: links are removed, not followed. */
void folder_remove(const char *path);
