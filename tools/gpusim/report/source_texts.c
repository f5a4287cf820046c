#include "tools/gpusim/report/source_texts.h"

#include "frontend/file.h"
#include "frontend/json.h"
#include "frontend/path.h"
#include "frontend/session/record.h"
#include "frontend/source/phrases.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_SOURCE = 16 << 20, LONGEST_LIST = 400, MOST_PHRASE_LINES = 20 };

typedef struct {
    const char **lines;
    u32 count;
    SourceText whole;
    json_t **phrases; /* a list or NULL for each line */
    const char *why_no_phrases;
} SourceFile;

static void split_lines(Arena *arena, const char *text, size_t length, SourceFile *file) {
    char *rest = arena_text(arena, text, length);
    file->whole = (SourceText){.text = arena_text(arena, text, length), .length = length};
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

static SourceFile *find_file(SourceTexts *texts, const char *name) {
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

static GsStatus load_phrases(const SourceTexts *texts, SourceText file, json_t **out, GsError *err) {
    const SourceRecord *given = map_get(texts->given, file.name);
    if (path_has_suffix(file.name, ".ptx"))
        return gs_fail(err, GS_UNSUPPORTED, "the PTX has no line information; build with -lineinfo");
    if (!file.text)
        return gs_fail(err, GS_UNSUPPORTED, "there is no copy of %s", path_name(file.name));
    if (given && given->phrases)
        return json_parse(file.name, given->phrases, strlen(given->phrases), out, err);
    if (given || !texts->may_parse)
        return gs_fail(err, GS_UNSUPPORTED, "the trace has no phrases; `gpusim annotate` adds them to a recorded one");
    return phrases_read(&file, out, err);
}

static void find_phrases(SourceTexts *texts, SourceFile *file, const char *name) {
    json_t *phrase, *all = NULL;
    GsError err;
    file->whole.name = name;
    file->phrases = ARENA_ARRAY(&texts->arena, json_t *, file->count + 1);
    if (load_phrases(texts, file->whole, &all, &err) != GS_OK)
        file->why_no_phrases = arena_text(&texts->arena, err.message, strlen(err.message));
    size_t i;
    json_array_foreach(all, i, phrase) {
        u64 first = json_count_at(phrase, "line"), last = MAX(first, json_count_at(phrase, "last_line"));
        for (u64 line = MAX(first, 1); line <= MIN(last, file->count) && line - first < MOST_PHRASE_LINES; line++) {
            if (!file->phrases[line - 1])
                file->phrases[line - 1] = json_array();
            json_array_append(file->phrases[line - 1], phrase);
        }
    }
    json_decref(all);
}

json_t *source_phrases(SourceTexts *texts, SourceLine at, const char **why_none) {
    SourceFile *file = find_file(texts, at.file);
    if (!file->phrases)
        find_phrases(texts, file, at.file);
    *why_none = file->why_no_phrases;
    return at.line >= 1 && at.line <= file->count ? file->phrases[at.line - 1] : NULL;
}

const char *source_phrases_join(SourceTexts *texts, const char *list, const char *phrase) {
    if (!list)
        return phrase;
    if (strlen(list) > LONGEST_LIST || strstr(list, phrase))
        return list;
    char *longer = must_format("%s, %s", list, phrase);
    list = arena_text(&texts->arena, longer, strlen(longer));
    free(longer);
    return list;
}

const char *source_test_text(SourceTexts *texts, SourceLine at, size_t room) {
    const char *line = source_text(texts, at), *tests = NULL, *why_none;
    json_t *phrase, *phrases = source_phrases(texts, at, &why_none);
    size_t i, count = 0;
    bool is_broken = false;
    json_array_foreach(phrases, i, phrase) {
        if (strcmp(json_text_at(phrase, "kind"), "test") != 0)
            continue;
        tests = source_phrases_join(texts, tests, json_text_at(phrase, "text"));
        is_broken |= json_count_at(phrase, "last_line") != 0;
        count++;
    }
    return line && tests && (count > 1 || strlen(line) > room || is_broken) ? tests : line;
}

void source_texts_free(SourceTexts *texts) {
    FOR_EACH(entry, &texts->files) {
        const SourceFile *file = entry->value;
        for (u32 i = 0; file->phrases && i < file->count; i++)
            json_decref(file->phrases[i]);
    }
    map_free(&texts->files);
    arena_free(&texts->arena);
}
