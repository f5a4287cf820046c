#include "frontend/ptx/syntax/initialiser.h"

typedef struct {
    Lexer *lexer;
    const Symbol *variable;
    const InitialiserSink *sink;
} Initialiser;

/* plain := ('generic' '(' name ')' | name) offset | constant */
static Constant parse_plain(const Initialiser *init) {
    Lexer *lexer = init->lexer;
    if (lexer->token.kind != TOKEN_NAME || text_is(lexer->token.text, "WARP_SZ"))
        return parse_constant(lexer);
    Text name = next_token(lexer).text;
    u64 address = 0;
    if (text_is(name, "generic") && accept_token(lexer, '(')) { /* global and constant addresses are generic */
        name = expect_token(lexer, TOKEN_NAME, "a variable");
        address = parse_offset(lexer);
        expect_mark(lexer, ')');
    }
    if (init->sink)
        address += init->sink->address_of(init->sink->context, lexer, name);
    return (Constant){TYPE_u64, address + parse_offset(lexer)};
}

/* value := mask '(' plain ')' | plain */
static Constant parse_value(const Initialiser *init) {
    Constant value = parse_plain(init);
    if (!value.bits || !accept_token(init->lexer, '('))
        return value;
    u64 masked = parse_plain(init).bits & value.bits;
    expect_mark(init->lexer, ')');
    return (Constant){TYPE_u64, masked >> __builtin_ctzll(value.bits)};
}

static void parse_element(const Initialiser *init, u64 offset) {
    PtxType type = init->variable->type;
    const char *at = init->lexer->token.place.at;
    u64 bits = 0;
    if (!constant_as(parse_value(init), type, &bits))
        lexer_fail(init->lexer, GS_BAD_INPUT, at, "this value can't initialise a .%s", type_name(type));
    if (init->sink)
        memcpy(init->sink->bytes + offset, &bits, MIN(type_bytes(type), sizeof bits));
}

/* list := '{' (list (',' list)*)? '}' | value, one level for each dimension and one for a vector */
static u64 parse_list(const Initialiser *init, u32 level, u64 offset, u64 bytes) {
    Lexer *lexer = init->lexer;
    const Symbol *variable = init->variable;
    if (level == variable->dimension_count + (u32)(variable->vector > 1)) {
        parse_element(init, offset);
        return 1;
    }
    u64 capacity = level < variable->dimension_count ? variable->dimensions[level] : variable->vector;
    u64 stride = capacity ? bytes / capacity : 0, length = 0;
    expect_mark(lexer, '{');
    while (lexer->token.kind != '}') {
        if (length == capacity && !(level == 0 && variable->unsized)) {
            lexer_fail(lexer, GS_BAD_INPUT, lexer->token.place.at, "too many values for '%.*s'",
                       TEXT_ARGS(variable->name));
            break;
        }
        parse_list(init, level + 1, offset + length++ * stride, stride);
        if (!accept_token(lexer, ','))
            break;
    }
    expect_mark(lexer, '}');
    return length;
}

u64 parse_initialiser(Lexer *lexer, const Symbol *variable, const InitialiserSink *sink) {
    return parse_list(&(Initialiser){lexer, variable, sink}, 0, 0, variable->size);
}
