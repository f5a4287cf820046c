/* PTX's tokens, one at a time. The first error sticks, and every token after it is TOKEN_END. */
#pragma once

#include "frontend/ptx/module.h"
#include "frontend/ptx/text.h"

#include <stdarg.h>

/* A punctuation mark of one character is its own kind. */
enum {
    TOKEN_END = 256,
    TOKEN_NAME,
    TOKEN_DOTTED, /* a directive, type or modifier; its text leaves out the dot */
    TOKEN_INTEGER,
    TOKEN_F32, /* a 0f literal */
    TOKEN_F64,
    TOKEN_STRING, /* its text leaves out the quotes */
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_AT_MOST,
    TOKEN_AT_LEAST,
    TOKEN_EQUAL,
    TOKEN_UNEQUAL,
    TOKEN_AND,
    TOKEN_OR,
};

typedef struct {
    const char *at;
    u32 line;
} Place;

typedef struct {
    int kind;
    Place place;
    Text text;
    u64 bits; /* of a number */
    bool is_unsigned;
} Token;

typedef struct {
    const PtxSource *source; /* its text ends in a NUL */
    Token token;
    const char *previous_end; /* of the token before */
    Place next;
    u32 depth;
    GsStatus status;
    GsError *err;
} Lexer;

void lexer_start(Lexer *lexer, const PtxSource *source, Place from, GsError *err);
void lexer_fail_with(Lexer *lexer, GsStatus status, const char *at, const char *format, va_list args);
void lexer_fail(Lexer *lexer, GsStatus status, const char *at, const char *format, ...) PRINTF_LIKE(4);
/* "expected WHAT, found ..." at the current token. */
void fail_expected(Lexer *lexer, const char *what);

/* Returns the current token and moves on. */
Token next_token(Lexer *lexer);
bool accept_token(Lexer *lexer, int kind);
bool accept_dotted(Lexer *lexer, const char *word);
/* Accepts a dotted word that is among the space-separated `words`, and returns its place there; or -1. */
int accept_one_of(Lexer *lexer, const char *words);
void expect_mark(Lexer *lexer, char mark);
/* The text of a token of this kind; `what` describes it for the error. */
Text expect_token(Lexer *lexer, int kind, const char *what);
u32 expect_u32(Lexer *lexer);

/* From an opening brace to past its match, much faster than by tokens. Returns what lay between. */
Text skip_block(Lexer *lexer);

/* Bounds recursion: false, with an error, past MAX_NESTING. Call leave_nesting after a true. */
bool enter_nesting(Lexer *lexer);
void leave_nesting(Lexer *lexer);
