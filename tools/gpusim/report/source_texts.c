#include "tools/gpusim/report/source_texts.h"

#include "frontend/file.h"
#include "frontend/session/record.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_SOURCE = 16 << 20 };

typedef struct {
    const char **lines;
    u32 count;
} SourceFile;

static void split_lines(Arena *arena, const char *text, size_t length, SourceFile *file) {
    char *rest = arena_text(arena, text, length);
    u32 most = 1;
    for (const char *end = rest; (end = strchr(end, '\n')); end++)
        most++;
    file->lines = ARENA_ARRAY(arena, const char *, most);
    for (char *line; (line = strsep(&rest, "\n"));) {
        for (size_t end = strlen(line); end > 0 && isspace((u8)line[end - 1]);)
            line[--end] = '\0';
        file->lines[file->count++] = line;
    }
}

static const SourceFile *find_file(SourceTexts *texts, const char *name) {
    void **slot = map_slot(&texts->files, name);
    if (*slot)
        return *slot;
    SourceFile *file = *slot = ARENA_ARRAY(&texts->arena, SourceFile, 1);
    const SourceRecord *given = map_get(texts->given, name);
    FileBytes read = {0};
    GsError err;
    if (given)
        split_lines(&texts->arena, given->text, given->length, file);
    else if (texts->may_read_files && file_read_text(name, LARGEST_SOURCE, &read, &err) == GS_OK)
        split_lines(&texts->arena, read.data, read.size, file);
    free(read.data);
    return file;
}

const char *source_text_indented(SourceTexts *texts, SourceLine at) {
    const SourceFile *file = find_file(texts, at.file);
    return at.line >= 1 && at.line <= file->count ? file->lines[at.line - 1] : NULL;
}

const char *source_text(SourceTexts *texts, SourceLine at) {
    const char *line = source_text_indented(texts, at);
    return line && line[0] ? line + strspn(line, " \t") : NULL;
}

void source_texts_free(SourceTexts *texts) {
    map_free(&texts->files);
    arena_free(&texts->arena);
}
