#include "frontend/ptx/syntax/statement.h"

static Text text_since(const Lexer *lexer, const char *start) {
    return (Text){start, lexer->status == GS_OK ? (u32)(lexer->previous_end - start) : 0};
}

/* The element that .x, .y, .z, .w or .r, .g, .b, .a names; or -1. */
static int element_named(Text selector) {
    int place = text_among(selector, "x y z w r g b a");
    return place < 0 ? -1 : place % 4;
}

static void resolve_register(const StatementParser *parser, const Symbol *symbol, u32 member, PtxOperand *operand) {
    u32 step = registers_per_element(symbol->type);
    operand->kind = PTX_REGISTER;
    operand->type = symbol->type;
    operand->index = symbol->index + member * symbol->vector * step;
    if (symbol->vector == 1)
        return;
    if (operand->selector.length) {
        int element = element_named(operand->selector);
        if (element < 0 || element >= symbol->vector)
            lexer_fail(parser->lexer, GS_BAD_INPUT, operand->selector.start, "this vector has no element .%.*s",
                       TEXT_ARGS(operand->selector));
        operand->index += (u32)element * step;
        operand->selector = NO_TEXT;
        return;
    }
    PtxOperand *items = ARENA_ARRAY(parser->arena, PtxOperand, symbol->vector);
    for (u32 i = 0; i < symbol->vector; i++) {
        items[i] = *operand;
        items[i].index += i * step;
    }
    *operand = (PtxOperand){.kind = PTX_VECTOR, .text = operand->text, .items = items, .count = symbol->vector};
}

/* named := name ('.' selector)? | variable ('[' integer ']')? offset */
static PtxOperand parse_named(const StatementParser *parser) {
    Lexer *lexer = parser->lexer;
    PtxOperand operand = {.kind = PTX_NAME, .text = expect_token(lexer, TOKEN_NAME, "a name"), .selector = NO_TEXT};
    if (lexer->token.kind == TOKEN_DOTTED && lexer->token.place.at == lexer->previous_end)
        operand.selector = next_token(lexer).text;
    u32 member = 0;
    const Symbol *symbol = scope_lookup(parser->scopes, parser->scopes->current, operand.text, &member);
    if (symbol && symbol->kind == SYMBOL_REGISTER) {
        resolve_register(parser, symbol, member, &operand);
    } else if (symbol) {
        operand.kind = PTX_SYMBOL;
        operand.symbol = symbol;
        if (accept_token(lexer, '[')) {
            operand.bits = parse_integer(lexer) * type_bytes(symbol->type) * symbol->vector;
            expect_mark(lexer, ']');
        }
        operand.bits += parse_offset(lexer);
    } else if (text_is(operand.text, "_")) {
        operand.kind = PTX_SINK;
    }
    return operand;
}

static bool at_name(const Lexer *lexer) {
    return lexer->token.kind == TOKEN_NAME && !text_is(lexer->token.text, "WARP_SZ");
}

static bool name_follows(const Lexer *lexer) {
    Lexer ahead = *lexer;
    GsError ignored;
    ahead.err = &ignored;
    next_token(&ahead);
    return at_name(&ahead);
}

/* scalar := ('!' | '-')? named | constant */
static PtxOperand parse_scalar(const StatementParser *parser) {
    Lexer *lexer = parser->lexer;
    const char *start = lexer->token.place.at;
    int prefix = lexer->token.kind;
    if (at_name(lexer))
        return parse_named(parser);
    if ((prefix == '!' || prefix == '-') && name_follows(lexer)) {
        next_token(lexer);
        PtxOperand operand = parse_named(parser);
        operand.inverted = prefix == '!';
        operand.negated = prefix == '-';
        return operand;
    }
    Constant constant = parse_constant(lexer);
    return (PtxOperand){.kind = type_kind(constant.type) == KIND_FLOAT ? PTX_FLOAT : PTX_INTEGER,
                        .text = text_since(lexer, start),
                        .type = constant.type,
                        .bits = constant.bits};
}

/* group := (scalar (',' scalar)*)? close, from the opening mark on */
static PtxOperand parse_group(const StatementParser *parser, PtxOperandKind kind, char close) {
    Lexer *lexer = parser->lexer;
    const char *start = next_token(lexer).place.at;
    VEC(PtxOperand) items = {0};
    for (bool more = lexer->token.kind != close; more; more = accept_token(lexer, ',')) {
        if (items.count == MAX_OPERAND_ITEMS)
            lexer_fail(lexer, GS_BAD_INPUT, start, "a list has %d items at most", MAX_OPERAND_ITEMS);
        VEC_PUSH(&items, parse_scalar(parser));
    }
    expect_mark(lexer, close);
    PtxOperand group = {.kind = kind, .text = text_since(lexer, start), .count = items.count};
    group.items = arena_copy(parser->arena, items.items, items.count, sizeof(PtxOperand));
    VEC_FREE(&items);
    return group;
}

static PtxOperand parse_scalar_or_vector(const StatementParser *parser) {
    return parser->lexer->token.kind == '{' ? parse_group(parser, PTX_VECTOR, '}') : parse_scalar(parser);
}

/* address := '[' scalar offset (',' (scalar | vector))* ']' '.unified'? */
static PtxOperand parse_address(const StatementParser *parser) {
    enum { MAX_PARTS = 3 }; /* texture, sampler and coordinates */
    Lexer *lexer = parser->lexer;
    const char *start = next_token(lexer).place.at;
    PtxOperand parts[MAX_PARTS] = {parse_scalar(parser)};
    PtxOperand address = {.kind = PTX_ADDRESS, .bits = parse_offset(lexer), .count = 1};
    while (address.count < MAX_PARTS && accept_token(lexer, ','))
        parts[address.count++] = parse_scalar_or_vector(parser);
    expect_mark(lexer, ']');
    accept_dotted(lexer, "unified");
    address.text = text_since(lexer, start);
    address.items = arena_copy(parser->arena, parts, address.count, sizeof *parts);
    return address;
}

/* operand := address | list | (scalar offset | vector) ('|' scalar)?, where only a call has lists */
static PtxOperand parse_operand(const StatementParser *parser, bool is_call) {
    Lexer *lexer = parser->lexer;
    if (lexer->token.kind == '[')
        return parse_address(parser);
    if (is_call && lexer->token.kind == '(')
        return parse_group(parser, PTX_LIST, ')');
    PtxOperand first = parse_scalar_or_vector(parser);
    if (first.kind == PTX_REGISTER)
        first.bits = parse_offset(lexer);
    if (!accept_token(lexer, '|'))
        return first;
    PtxOperand pair[2] = {first, parse_scalar(parser)};
    return (PtxOperand){.kind = PTX_PAIR,
                        .text = text_since(lexer, first.text.start),
                        .items = arena_copy(parser->arena, pair, 2, sizeof *pair),
                        .count = 2};
}

PtxOperand parse_guard(const StatementParser *parser) {
    bool inverted = accept_token(parser->lexer, '!');
    PtxOperand guard = parse_named(parser);
    guard.inverted = inverted;
    return guard;
}

/* instruction := mnemonic modifier* (operand (',' operand)*)? ';' */
void parse_instruction(const StatementParser *parser, Text mnemonic, PtxInstruction *in) {
    Lexer *lexer = parser->lexer;
    in->mnemonic = mnemonic;
    in->modifier_count = in->operand_count = 0;
    while (lexer->token.kind == TOKEN_DOTTED && in->modifier_count < MAX_MODIFIERS)
        in->modifiers[in->modifier_count++] = next_token(lexer).text;
    in->spelling = text_since(lexer, mnemonic.start);
    bool is_call = text_is(mnemonic, "call");
    for (bool more = lexer->token.kind != ';'; more; more = accept_token(lexer, ',')) {
        if (in->operand_count == MAX_OPERANDS) {
            lexer_fail(lexer, GS_BAD_INPUT, lexer->token.place.at, "too many operands");
            return;
        }
        in->operands[in->operand_count++] = parse_operand(parser, is_call);
    }
    expect_mark(lexer, ';');
}
