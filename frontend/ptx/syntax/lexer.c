#include "frontend/ptx/syntax/lexer.h"

#include "frontend/ptx/ptx_limits.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

static u32 count_newlines(const char *from, const char *to) {
    enum { CHUNK = 128 }; /* a fixed length, so that the inner loop vectorises */
    u32 count = 0;
    for (; to - from >= CHUNK; from += CHUNK) {
        u8 in_chunk = 0;
        for (u32 i = 0; i < CHUNK; i++)
            in_chunk += from[i] == '\n';
        count += in_chunk;
    }
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

void lexer_fail_with(Lexer *lexer, GsStatus status, const char *at, const char *format, va_list args) {
    if (lexer->status != GS_OK)
        return;
    char message[sizeof lexer->err->message];
    vsnprintf(message, sizeof message, format, args);
    const char *text = lexer->source->text;
    const char *newline = memrchr(text, '\n', at - text);
    const char *line_start = newline ? newline + 1 : text;
    gs_fail(lexer->err, status, "%s", message);
    lexer->status = gs_locate(lexer->err, lexer->source->name, count_newlines(text, at) + 1, (u32)(at - line_start) + 1,
                              line_start);
    lexer->token.kind = TOKEN_END;
}

void lexer_fail(Lexer *lexer, GsStatus status, const char *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    lexer_fail_with(lexer, status, at, format, args);
    va_end(args);
}

void fail_expected(Lexer *lexer, const char *what) {
    const char *at = lexer->token.place.at;
    if (lexer->token.kind == TOKEN_END)
        lexer_fail(lexer, GS_BAD_INPUT, at, "expected %s, found the end of the file", what);
    else
        lexer_fail(lexer, GS_BAD_INPUT, at, "expected %s, found '%.*s'", what, (int)MIN(lexer->next.at - at, 60), at);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_part(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

static const char *past_name(const char *at) {
    while (is_name_part(*at))
        at++;
    return at;
}

/* Past the comment that starts at `at`; `at` itself if none does. */
static const char *past_comment(Lexer *lexer, const char *at) {
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    if (at[1] == '/')
        return strchrnul(at, '\n');
    for (const char *star = strchr(at + 2, '*'); star; star = strchr(star + 1, '*'))
        if (star[1] == '/')
            return star + 2;
    lexer_fail(lexer, GS_BAD_INPUT, at, "this comment never ends");
    return at + strlen(at);
}

static const char *past_string(Lexer *lexer, const char *quote) {
    const char *at = quote + 1;
    for (; *at != '"'; at++) {
        at += *at == '\\';
        if (!*at || *at == '\n') {
            lexer_fail(lexer, GS_BAD_INPUT, quote, "this string never ends");
            return at;
        }
    }
    return at + 1;
}

static Place past_blanks(Lexer *lexer, Place place) {
    for (;;) {
        for (; *place.at == ' ' || (*place.at >= '\t' && *place.at <= '\r'); place.at++)
            place.line += *place.at == '\n';
        const char *end = past_comment(lexer, place.at);
        if (end == place.at)
            return place;
        place = (Place){end, place.line + count_newlines(place.at, end)};
    }
}

/* The host program may have set a locale with a decimal comma. */
static char *scan_decimal_float(const char *at, Token *token) {
    char *end = NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    f64 value = strtod_l(at, &end, plain);
    freelocale(plain);
    token->kind = TOKEN_F64;
    memcpy(&token->bits, &value, sizeof value);
    return end;
}

static const char *scan_number(Lexer *lexer, const char *at, Token *token) {
    int prefix = at[0] == '0' ? at[1] | 0x20 : 0;
    const char *past_digits = at;
    while (is_digit(*past_digits))
        past_digits++;
    char *end = NULL;
    if (prefix == 'f' || prefix == 'd') {
        token->kind = prefix == 'f' ? TOKEN_F32 : TOKEN_F64;
        token->bits = strtoull(at + 2, &end, 16);
        int digits = prefix == 'f' ? 8 : 16;
        if (end != at + 2 + digits || end != past_name(at))
            lexer_fail(lexer, GS_BAD_INPUT, at, "a 0%c literal has %d hexadecimal digits", prefix, digits);
    } else if (*past_digits == '.' || (*past_digits | 0x20) == 'e') {
        end = scan_decimal_float(at, token);
    } else {
        errno = 0;
        token->kind = TOKEN_INTEGER;
        token->bits = prefix == 'b' && is_digit(at[2]) ? strtoull(at + 2, &end, 2) : strtoull(at, &end, 0);
        if (errno == ERANGE)
            lexer_fail(lexer, GS_BAD_INPUT, at, "this integer does not fit in 64 bits");
        token->is_unsigned = *end == 'U' || token->bits > INT64_MAX;
        end += *end == 'U';
    }
    if (is_name_part(*end))
        lexer_fail(lexer, GS_BAD_INPUT, at, "malformed number '%.*s'", (int)MIN(past_name(end) - at, 60), at);
    return end;
}

static const char *scan_mark(Lexer *lexer, const char *at, Token *token) {
    static const char PAIRS[][3] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    for (u32 i = 0; i < COUNT_OF(PAIRS); i++)
        if (at[0] == PAIRS[i][0] && at[1] == PAIRS[i][1]) {
            token->kind = TOKEN_SHIFT_LEFT + (int)i;
            return at + 2;
        }
    token->kind = (u8)*at;
    if (*at == '#')
        lexer_fail(lexer, GS_BAD_INPUT, at, "PTX with preprocessor lines must go through 'cpp -P' first");
    else if (*at <= ' ' || *at > '~')
        lexer_fail(lexer, GS_BAD_INPUT, at, "unexpected byte 0x%02x; PTX is ASCII text", (u8)*at);
    return at + 1;
}

/* Sets the token's kind and value, and returns its end. */
static const char *scan(Lexer *lexer, const char *at, Token *token) {
    if (!*at) {
        if (at != lexer->source->text + lexer->source->length)
            lexer_fail(lexer, GS_BAD_INPUT, at, "unexpected byte 0x00; PTX is ASCII text");
        token->kind = TOKEN_END;
        return at;
    }
    bool follows_word = at > lexer->source->text && is_name_part(at[-1]); /* tex.2d, as against .25 */
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]) && !follows_word))
        return scan_number(lexer, at, token);
    if (is_name_part(*at) || (*at == '%' && is_name_part(at[1]))) {
        token->kind = TOKEN_NAME;
        return past_name(at + 1);
    }
    if (*at == '.' && is_name_part(at[1])) {
        token->kind = TOKEN_DOTTED;
        for (at = past_name(at + 1); at[0] == ':' && at[1] == ':';)
            at = past_name(at + 2);
        return at;
    }
    if (*at != '"')
        return scan_mark(lexer, at, token);
    token->kind = TOKEN_STRING;
    return past_string(lexer, at);
}

static void advance(Lexer *lexer) {
    if (lexer->status != GS_OK)
        return;
    lexer->previous_end = lexer->next.at;
    Token *token = &lexer->token;
    *token = (Token){.place = past_blanks(lexer, lexer->next)};
    const char *start = token->place.at, *end = scan(lexer, start, token);
    lexer->next = (Place){end, token->place.line};
    if (lexer->status != GS_OK)
        token->kind = TOKEN_END;
    start += token->kind == TOKEN_DOTTED || token->kind == TOKEN_STRING;
    end -= token->kind == TOKEN_STRING;
    token->text = (Text){start, (u32)(end - start)};
}

void lexer_start(Lexer *lexer, const PtxSource *source, Place from, GsError *err) {
    *lexer = (Lexer){.source = source, .next = from, .err = err};
    advance(lexer);
}

Token next_token(Lexer *lexer) {
    Token token = lexer->token;
    advance(lexer);
    return token;
}

bool accept_token(Lexer *lexer, int kind) {
    if (lexer->token.kind != kind)
        return false;
    advance(lexer);
    return true;
}

int accept_one_of(Lexer *lexer, const char *words) {
    int place = lexer->token.kind == TOKEN_DOTTED ? text_among(lexer->token.text, words) : -1;
    if (place >= 0)
        advance(lexer);
    return place;
}

bool accept_dotted(Lexer *lexer, const char *word) {
    return accept_one_of(lexer, word) >= 0;
}

void expect_mark(Lexer *lexer, char mark) {
    if (accept_token(lexer, mark))
        return;
    if (mark == ';' && memchr(lexer->previous_end, '\n', lexer->token.place.at - lexer->previous_end))
        lexer_fail(lexer, GS_BAD_INPUT, lexer->previous_end, "expected ';' at the end of this line");
    else
        fail_expected(lexer, (char[]){'\'', mark, '\'', '\0'});
}

Text expect_token(Lexer *lexer, int kind, const char *what) {
    if (lexer->token.kind != kind)
        fail_expected(lexer, what);
    return next_token(lexer).text;
}

u32 expect_u32(Lexer *lexer) {
    if (lexer->token.kind != TOKEN_INTEGER || lexer->token.bits > UINT32_MAX) {
        fail_expected(lexer, "an integer of 32 bits");
        return 0;
    }
    return (u32)next_token(lexer).bits;
}

Text skip_block(Lexer *lexer) {
    if (lexer->token.kind != '{') {
        fail_expected(lexer, "'{'");
        return NO_TEXT;
    }
    const char *start = lexer->next.at, *at = start;
    for (u32 depth = 1; depth && lexer->status == GS_OK;) {
        at += strcspn(at, "{}/\"");
        switch (*at) {
        case '{': depth++, at++; break;
        case '}': depth--, at++; break;
        case '"': at = past_string(lexer, at); break;
        case '/': at = at[1] == '/' || at[1] == '*' ? past_comment(lexer, at) : at + 1; break;
        default: lexer_fail(lexer, GS_BAD_INPUT, start - 1, "this '{' is never closed");
        }
    }
    lexer->next = (Place){at, lexer->next.line + count_newlines(start, at)};
    advance(lexer);
    return lexer->status == GS_OK ? (Text){start, (u32)(at - 1 - start)} : NO_TEXT;
}

bool enter_nesting(Lexer *lexer) {
    if (lexer->depth == MAX_NESTING) {
        lexer_fail(lexer, GS_BAD_INPUT, lexer->token.place.at, "nested more than %d deep", MAX_NESTING);
        return false;
    }
    lexer->depth++;
    return true;
}

void leave_nesting(Lexer *lexer) {
    lexer->depth--;
}
