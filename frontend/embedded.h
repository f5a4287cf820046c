/* Files that embed.cmake builds into the program. */
#pragma once

/* A list of them ends with a NULL name. */
typedef struct {
    const char *name; /* without its folder */
    const char *text;
} EmbeddedFile;
