/* The text of source lines, for reports to quote. */
#pragma once

#include "frontend/map.h"
#include "sim/program.h"

/* Start with the first two fields set. */
typedef struct {
    const Map *given;    /* Report.sources */
    bool may_read_files; /* not for a trace, which could name any file */
    Map files;
    Arena arena;
} SourceTexts;

/* The line without its indentation, or NULL if it is blank or not to be had. */
const char *source_text(SourceTexts *texts, SourceLine at);

/* The line as it stands, or NULL if it is not to be had. */
const char *source_text_indented(SourceTexts *texts, SourceLine at);

void source_texts_free(SourceTexts *texts);
