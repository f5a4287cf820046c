/* The text of source lines, for reports to quote. */
#pragma once

#include "frontend/map.h"
#include "sim/program.h"

#include <jansson.h>

/* Start with the first three fields set. */
typedef struct {
    const Map *given;    /* Report.sources */
    bool may_read_files; /* not for a trace, which could name any file */
    bool may_parse;      /* to load libclang for the files that it reads */
    Map files;
    Arena arena;
} SourceTexts;

/* The line without its indentation, or NULL if it is blank or not to be had. */
const char *source_text(SourceTexts *texts, SourceLine at);

/* The line as it stands, or NULL if it is not to be had. */
const char *source_text_indented(SourceTexts *texts, SourceLine at);

/* The list of the phrases on a line, or NULL. *why_none becomes NULL unless those of the whole file are unknown. */
json_t *source_phrases(SourceTexts *texts, SourceLine at, const char **why_none);

/* Adds a phrase to a list in words, which may be NULL, unless it is there already. */
const char *source_phrases_join(SourceTexts *texts, const char *list, const char *phrase);

/* For a line that branches: its conditions and loop heads, if it has several, or part of one, or is longer
 * than `room`. Otherwise as source_text. */
const char *source_test_text(SourceTexts *texts, SourceLine at, size_t room);

void source_texts_free(SourceTexts *texts);
