/* Instructions and their operands. */
#pragma once

#include "frontend/ptx/instruction.h"
#include "frontend/ptx/syntax/scope.h"

typedef struct {
    Lexer *lexer;
    const Scopes *scopes;
    Arena *arena; /* for the items of operands */
} StatementParser;

/* guard := '!'? name, after the '@' */
PtxOperand parse_guard(const StatementParser *parser);

/* The modifiers, operands and semicolon that follow a mnemonic. */
void parse_instruction(const StatementParser *parser, Text mnemonic, PtxInstruction *in);
