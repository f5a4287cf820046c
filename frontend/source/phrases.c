/* Works on tokens, which read the same in a template and where headers are missing, as a syntax tree does not. */
#include "frontend/source/phrases.h"

#include "frontend/json.h"
#include "frontend/map.h"

#include <string.h>

enum { LONGEST_PHRASE = 200 }; /* in tokens */

#define ASSIGNMENTS "+= -= *= /= %= &= |= ^= <<= >>= ++ --"

typedef struct {
    const SourceToken *tokens;
    u32 count;
    u32 *partners; /* of each bracket; 0 for other tokens */
    json_t *phrases;
    Map reassigned; /* names in this function, which may so come to mean another array */
    Map shapes;     /* to the token that declares the array */
    u32 statement;  /* its first token */
    bool declares_shared;
} Reader;

/* `words` are separated by spaces. */
static bool is(const Reader *reader, u32 at, const char *words) {
    if (at >= reader->count)
        return false;
    const SourceToken *token = &reader->tokens[at];
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == token->length && memcmp(words, token->text, length) == 0)
            return true;
    }
    return false;
}

static void pair_brackets(Reader *reader) {
    VEC(u32) open = {0};
    for (u32 at = 0; at < reader->count; at++) {
        if (is(reader, at, "( [ {")) {
            VEC_PUSH(&open, at);
        } else if (is(reader, at, ") ] }") && open.count) {
            reader->partners[at] = open.items[--open.count];
            reader->partners[reader->partners[at]] = at;
        }
    }
    VEC_FREE(&open);
}

static bool opens(const Reader *reader, u32 at, const char *bracket) {
    return is(reader, at, bracket) && reader->partners[at] > at;
}

/* On one line, without comments. */
static json_t *text_of(const Reader *reader, u32 first, u32 last) {
    VEC(char) text = {0};
    for (u32 at = first; at <= MIN(last, first + LONGEST_PHRASE); at++) {
        const SourceToken *token = &reader->tokens[at];
        if (at > first && token[-1].text + token[-1].length != token->text)
            VEC_PUSH(&text, ' ');
        for (u32 i = 0; i < token->length; i++)
            VEC_PUSH(&text, token->text[i]);
    }
    char *whole = must_format("%.*s%s", (int)text.count, text.items, last > first + LONGEST_PHRASE ? " ..." : "");
    json_t *json = json_text(whole);
    free(whole);
    VEC_FREE(&text);
    return json;
}

static json_t *add_phrase(const Reader *reader, const char *kind, u32 first, u32 last) {
    json_t *phrase = json_pack("{s:i, s:s, s:o}", "line", (int)reader->tokens[first].line, "kind", kind, "text",
                               text_of(reader, first, last));
    json_array_append_new(reader->phrases, phrase);
    return phrase;
}

/* The compiler files each part of a condition under that part's line. */
static void add_test(const Reader *reader, u32 first, u32 last) {
    json_t *phrase = add_phrase(reader, "test", first, last);
    if (reader->tokens[last].line > reader->tokens[first].line)
        json_object_set_new(phrase, "last_line", json_integer(reader->tokens[last].line));
}

/* The first token of what stands before a '?'. */
static u32 condition_start(const Reader *reader, u32 at) {
    for (u32 steps = 0; steps < LONGEST_PHRASE && at > reader->statement; steps++) {
        if (is(reader, at - 1, "( [ { , ; ? : = return " ASSIGNMENTS) && !is(reader, at - 1, "++ --"))
            break;
        at = is(reader, at - 1, ") ]") ? MAX(reader->partners[at - 1], reader->statement) : at - 1;
    }
    return at;
}

/* access := name ('->' field)? ('[' index ']' | '.' field)* */
static u32 access_end(const Reader *reader, u32 name) {
    u32 last = is(reader, name + 1, "->") && name + 2 < reader->count ? name + 2 : name;
    for (u32 steps = 0; steps < LONGEST_PHRASE; steps++) {
        if (opens(reader, last + 1, "["))
            last = reader->partners[last + 1];
        else if (is(reader, last + 1, ".") && last + 2 < reader->count && !is(reader, last + 3, "("))
            last += 2;
        else
            break;
    }
    return last;
}

static const char *access_kind(const Reader *reader, u32 first, u32 last) {
    if (is(reader, first - 1, "&") && is(reader, first - 2, "( , ="))
        return "address";
    if (is(reader, first - 1, "*") && is(reader, last + 1, "= " ASSIGNMENTS))
        return "load"; /* of a pointer */
    if (is(reader, last + 1, "="))
        return "store";
    return is(reader, last + 1, ASSIGNMENTS) || is(reader, first - 1, "++ --") ? "update" : "load";
}

static bool is_variable(const Reader *reader, u32 at) {
    return reader->tokens[at].is_name && !is(reader, at - 1, ". -> ::");
}

static void read_access(Reader *reader, u32 at) {
    const SourceToken *name = &reader->tokens[at];
    if (reader->declares_shared) {
        map_enter(&reader->shapes, 0, name->text, name->length)->number = at;
    } else if (!map_find(&reader->reassigned, 0, name->text, name->length)) {
        u32 last = access_end(reader, at);
        json_t *phrase = add_phrase(reader, access_kind(reader, at, last), at, last);
        json_object_set_new(phrase, "array", text_of(reader, at, at));
        const MapEntry *shape = map_find(&reader->shapes, 0, name->text, name->length);
        if (shape)
            json_object_set_new(phrase, "shape",
                                text_of(reader, (u32)shape->number, access_end(reader, (u32)shape->number)));
    }
}

/* Only a kernel's accesses are read: another function may call the same arrays by each other's names. */
static void read_body(Reader *reader, u32 open, bool is_kernel) {
    u32 close = reader->partners[open], head_end = 0;
    for (u32 at = open + 1; at < close; at++)
        if (is_variable(reader, at) && is(reader, at + 1, "="))
            map_enter(&reader->reassigned, 0, reader->tokens[at].text, reader->tokens[at].length);
    for (u32 at = open + 1; at < close; at++) {
        if (at > head_end && (at == head_end + 1 || is(reader, at - 1, "; { } else do"))) {
            reader->statement = at;
            reader->declares_shared = false;
        }
        reader->declares_shared |= is(reader, at, "__shared__");
        if (is(reader, at, "if for while switch") && opens(reader, at + 1, "(")) {
            reader->statement = at;
            head_end = reader->partners[at + 1];
            add_test(reader, at, head_end);
        } else if (at > head_end && is(reader, at, "?")) {
            add_test(reader, condition_start(reader, at), at);
        } else if (is_kernel && is_variable(reader, at) && (opens(reader, at + 1, "[") || is(reader, at + 1, "->"))) {
            read_access(reader, at);
        }
    }
    map_free(&reader->reassigned);
    map_free(&reader->shapes);
    reader->reassigned = reader->shapes = (Map){0};
}

static void read_functions(Reader *reader) {
    u32 marker = NO_INDEX;
    for (u32 at = 0; at < reader->count; at++) {
        if (is(reader, at, "__global__ __device__")) {
            marker = at;
        } else if (is(reader, at, ";")) {
            marker = NO_INDEX;
        } else if (marker != NO_INDEX && opens(reader, at, "{")) {
            read_body(reader, at, is(reader, marker, "__global__"));
            at = reader->partners[at];
            marker = NO_INDEX;
        }
    }
}

GsStatus phrases_read(const SourceText *file, json_t **out, GsError *err) {
    SourceTokens tokens = {0};
    GS_TRY(tokens_read(file, &tokens, err));
    Reader reader = {tokens.items, tokens.count, NEW_ARRAY(u32, tokens.count + 1), .phrases = json_array()};
    pair_brackets(&reader);
    read_functions(&reader);
    free(reader.partners);
    VEC_FREE(&tokens);
    *out = reader.phrases;
    return GS_OK;
}
