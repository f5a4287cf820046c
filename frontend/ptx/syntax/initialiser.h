/* The initial values of variables. */
#pragma once

#include "frontend/ptx/syntax/declaration.h"

typedef struct {
    u8 *bytes; /* the variable's */
    /* The address of a variable or function. It reports an unknown name through the lexer. */
    u64 (*address_of)(void *context, Lexer *lexer, Text name);
    void *context;
} InitialiserSink;

/* Returns the length of the outermost list. With no sink, it only checks the syntax. */
u64 parse_initialiser(Lexer *lexer, const Symbol *variable, const InitialiserSink *sink);
