#include "tools/gpusim/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wordexp.h>

void words_add(Words *words, const char *format, ...) {
    char *word;
    va_list args;
    va_start(args, format);
    if (vasprintf(&word, format, args) < 0)
        abort();
    va_end(args);
    VEC_PUSH(words, word);
    VEC_PUSH(words, NULL);
    words->count--;
}

void words_add_all(Words *words, const Words *more) {
    FOR_EACH(word, more)
        words_add(words, "%s", *word);
}

GsStatus words_add_split(Words *words, const char *text, GsError *err) {
    wordexp_t split = {0};
    if (wordexp(text, &split, WRDE_NOCMD) != 0)
        return gs_fail(err, GS_BAD_INPUT, "cannot split '%s' into words: close its quotes, and quote any of |&;<>(){}`",
                       text);
    for (size_t i = 0; i < split.we_wordc; i++)
        words_add(words, "%s", split.we_wordv[i]);
    wordfree(&split);
    return GS_OK;
}

bool words_have_prefix(const Words *words, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        FOR_EACH(word, words)
            if (strncmp(*word, *prefixes, strlen(*prefixes)) == 0)
                return true;
    return false;
}

void words_free(Words *words) {
    FOR_EACH(word, words)
        free(*word);
    VEC_FREE(words);
}
