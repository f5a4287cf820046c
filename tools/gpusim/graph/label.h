/* Users' text inside Graphviz's HTML-like labels, where it must stay text. */
#pragma once

#include "tools/gpusim/report/source_texts.h"

#include <stdio.h>

#define SPLIT_COLOUR "#08519c"
#define FAINT_COLOUR "#555555"

/* Cuts a long text short. */
void label_text(FILE *out, const char *text);

/* The line's number and text. Its file is named if the text is not to be had, or if it is not the usual one. */
void label_source_line(FILE *out, SourceTexts *texts, SourceLine at, const char *usual_file);

/* The same for a line that branches. */
void label_source_test(FILE *out, SourceTexts *texts, SourceLine at, const char *usual_file);

void label_instruction(FILE *out, u32 ptx_line, const char *text);
