#include "tools/gpusim/graph/label.h"

#include "frontend/path.h"
#include "frontend/text.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT_WIDTH = 72 };

void label_text(FILE *out, const char *text) {
    char *valid = text_as_utf8(text), *shown = text_for_terminal(valid, strlen(valid), TEXT_WIDTH);
    for (const char *at = shown; *at; at++) {
        if (*at == '\\')
            fputs("\\\\", out);
        else if (strchr("&<>\"[]", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    fputs(shown[0] ? "" : " ", out); /* Graphviz refuses an empty element */
    free(shown);
    free(valid);
}

static void label_place(FILE *out, const char *text, SourceLine at, const char *usual_file) {
    if (!text || strcmp(at.file, usual_file) != 0) {
        label_text(out, path_name(at.file));
        fputc(':', out);
    }
    fprintf(out, "%u  ", at.line);
    label_text(out, text ? text : "");
}

void label_source_line(FILE *out, SourceTexts *texts, SourceLine at, const char *usual_file) {
    label_place(out, source_text(texts, at), at, usual_file);
}

void label_source_test(FILE *out, SourceTexts *texts, SourceLine at, const char *usual_file) {
    label_place(out, source_test_text(texts, at, TEXT_WIDTH), at, usual_file);
}

void label_instruction(FILE *out, u32 ptx_line, const char *text) {
    fprintf(out, "%u  ", ptx_line);
    label_text(out, text);
}
