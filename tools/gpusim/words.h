/* A list of strings, such as a command line. It owns them. All zeros is an empty one. */
#pragma once

#include "sim/base/alloc.h"
#include "sim/base/error.h"

/* A NULL follows the last item, so `items` serves as an argv. */
typedef VEC(char *) Words;

void words_add(Words *words, const char *format, ...) PRINTF_LIKE(2);
void words_add_all(Words *words, const Words *more);

/* Splits `text` as a shell would, but runs no command. */
GsStatus words_add_split(Words *words, const char *text, GsError *err);

/* Whether any word starts with one of the NULL-terminated `prefixes`. */
bool words_have_prefix(const Words *words, const char *const *prefixes);

void words_free(Words *words);
