#include "frontend/ptx/syntax/declaration.h"

#include "frontend/ptx/syntax/initialiser.h"

Linkage parse_linkage(Lexer *lexer) {
    return (Linkage)(accept_one_of(lexer, "extern visible weak common") + 1);
}

static u32 parse_alignment(Lexer *lexer) {
    const char *at = lexer->token.place.at;
    u64 alignment = parse_integer(lexer);
    if (alignment && alignment <= MAX_ALIGNMENT && !(alignment & (alignment - 1)))
        return (u32)alignment;
    lexer_fail(lexer, GS_BAD_INPUT, at, "an alignment is a power of two, %d at most", MAX_ALIGNMENT);
    return 1;
}

/* attributes := '(' ('.managed' | '.unified' '(' integer ',' integer ')') (',' ...)* ')' */
static void parse_attributes(Lexer *lexer, Symbol *symbol) {
    expect_mark(lexer, '(');
    do {
        if (accept_dotted(lexer, "managed")) {
            symbol->managed = true;
        } else if (accept_dotted(lexer, "unified")) {
            expect_mark(lexer, '(');
            parse_integer(lexer);
            expect_mark(lexer, ',');
            parse_integer(lexer);
            expect_mark(lexer, ')');
        } else {
            fail_expected(lexer, ".managed or .unified");
        }
    } while (accept_token(lexer, ','));
    expect_mark(lexer, ')');
}

/* specifier := '.align' integer | '.attribute' attributes | '.v2' | '.v4' | '.v8' | type
 *            | '.ptr' space? ('.align' integer)? */
static void parse_specifier(Lexer *lexer, Symbol *symbol) {
    int vector = accept_one_of(lexer, "v2 v4 v8");
    if (vector >= 0) {
        symbol->vector = (u8)(2 << vector);
    } else if (accept_dotted(lexer, "align")) {
        symbol->alignment = parse_alignment(lexer);
    } else if (accept_dotted(lexer, "attribute")) {
        parse_attributes(lexer, symbol);
    } else if (accept_dotted(lexer, "ptr")) { /* describes what is pointed to, not the variable */
        accept_one_of(lexer, STATE_SPACES);
        if (accept_dotted(lexer, "align"))
            parse_alignment(lexer);
    } else {
        PtxType type = type_named(lexer->token.text.start, lexer->token.text.length);
        if (type == TYPE_NONE || symbol->type != TYPE_NONE)
            fail_expected(lexer, symbol->type == TYPE_NONE ? "a type" : "a name");
        symbol->type = type;
        next_token(lexer);
    }
}

bool parse_specifiers(Lexer *lexer, Symbol *symbol) {
    int space = accept_one_of(lexer, STATE_SPACES);
    if (space < 0)
        return false;
    symbol->kind = (SymbolKind)space;
    symbol->vector = 1;
    while (lexer->token.kind == TOKEN_DOTTED)
        parse_specifier(lexer, symbol);
    if (symbol->type == TYPE_NONE)
        fail_expected(lexer, "a type");
    symbol->size = type_bytes(symbol->type) * symbol->vector;
    symbol->alignment = MAX(symbol->alignment, (u32)symbol->size);
    return true;
}

static void scale_size(Lexer *lexer, Symbol *symbol, u64 factor) {
    if (__builtin_mul_overflow(symbol->size, factor, &symbol->size) || symbol->size > MAX_VARIABLE_BYTES) {
        lexer_fail(lexer, GS_BAD_INPUT, symbol->name.start, "'%.*s' is larger than 1 TiB", TEXT_ARGS(symbol->name));
        symbol->size = 0;
    }
}

/* dimensions := ('[' integer? ']')*, where only the first may be empty */
static void parse_dimensions(Lexer *lexer, Arena *arena, Symbol *symbol) {
    u64 dimensions[MAX_ARRAY_DIMENSIONS];
    u8 count = 0;
    for (; count < MAX_ARRAY_DIMENSIONS && accept_token(lexer, '['); count++) {
        bool empty = count == 0 && lexer->token.kind == ']';
        symbol->unsized |= empty;
        dimensions[count] = empty ? 1 : parse_integer(lexer);
        scale_size(lexer, symbol, dimensions[count]);
        expect_mark(lexer, ']');
    }
    if (lexer->token.kind == '[')
        lexer_fail(lexer, GS_BAD_INPUT, lexer->token.place.at, "more than %d dimensions", MAX_ARRAY_DIMENSIONS);
    symbol->dimension_count = count;
    symbol->dimensions = count ? arena_copy(arena, dimensions, count, sizeof *dimensions) : NULL;
}

static void parse_definition(Lexer *lexer, Symbol *symbol) {
    if (symbol->kind != SYMBOL_GLOBAL && symbol->kind != SYMBOL_CONSTANT)
        lexer_fail(lexer, GS_BAD_INPUT, lexer->token.place.at, "only .global and .const variables have initialisers");
    if (type_kind(symbol->type) == KIND_OPAQUE) {
        skip_block(lexer);
        return;
    }
    symbol->definition = lexer->token.place;
    u64 length = parse_initialiser(lexer, symbol, NULL);
    if (symbol->unsized) {
        symbol->dimensions[0] = length;
        scale_size(lexer, symbol, length);
        symbol->unsized = false;
    }
}

/* declarator := name ('<' integer '>' | dimensions) ('=' initialiser)? */
void parse_declarator(Lexer *lexer, Arena *arena, Symbol *symbol) {
    symbol->name = expect_token(lexer, TOKEN_NAME, "a name");
    if (accept_token(lexer, '<')) {
        symbol->is_range = true;
        symbol->count = expect_u32(lexer);
        expect_mark(lexer, '>');
    } else {
        parse_dimensions(lexer, arena, symbol);
    }
    if (accept_token(lexer, '='))
        parse_definition(lexer, symbol);
    if (symbol->unsized)
        symbol->size = 0;
    if (symbol->kind == SYMBOL_REGISTER ? symbol->dimension_count > 0 : symbol->type == TYPE_pred)
        lexer_fail(lexer, GS_BAD_INPUT, symbol->name.start, "%s",
                   symbol->type == TYPE_pred ? "a predicate is a single register" : "a register can't be an array");
    if (symbol->kind != SYMBOL_REGISTER && symbol->is_range)
        lexer_fail(lexer, GS_UNSUPPORTED, symbol->name.start, "only registers can be declared as a range");
}

/* parameters := ('(' (specifiers declarator (',' specifiers declarator)*)? ')')? */
static Parameters parse_parameters(Lexer *lexer, Arena *arena) {
    if (!accept_token(lexer, '(') || accept_token(lexer, ')'))
        return (Parameters){0};
    VEC(Symbol) list = {0};
    do {
        Symbol param = {0};
        Token first = lexer->token;
        if (!parse_specifiers(lexer, &param) || (param.kind != SYMBOL_PARAM && param.kind != SYMBOL_REGISTER))
            lexer_fail(lexer, GS_BAD_INPUT, first.place.at, "a parameter starts with .param or .reg");
        parse_declarator(lexer, arena, &param);
        if (param.is_range || list.count == MAX_PARAM_BYTES)
            lexer_fail(lexer, GS_BAD_INPUT, first.place.at, "%s",
                       param.is_range ? "a parameter can't be a range" : "too many parameters");
        if (param.unsized) /* variable arguments, which every call pads to one size */
            param.size = MAX_VARIADIC_BYTES;
        VEC_PUSH(&list, param);
    } while (accept_token(lexer, ','));
    expect_mark(lexer, ')');
    Parameters parameters = {arena_copy(arena, list.items, list.count, sizeof(Symbol)), list.count};
    VEC_FREE(&list);
    return parameters;
}

/* shape := integer (',' integer (',' integer)?)? */
static Dim3 parse_shape(Lexer *lexer) {
    Dim3 shape = {expect_u32(lexer), 1, 1};
    if (accept_token(lexer, ','))
        shape.y = expect_u32(lexer);
    if (accept_token(lexer, ','))
        shape.z = expect_u32(lexer);
    return shape;
}

bool parse_pragma(Lexer *lexer) {
    bool nounroll = false;
    do
        nounroll |= text_is(expect_token(lexer, TOKEN_STRING, "a string"), "nounroll");
    while (accept_token(lexer, ','));
    expect_mark(lexer, ';');
    return nounroll;
}

static void parse_function_directive(Lexer *lexer, Signature *signature) {
    const char *at = lexer->token.place.at;
    if (accept_dotted(lexer, "maxntid")) {
        u64 threads = dim3_volume(parse_shape(lexer));
        signature->max_threads = (u32)MIN(threads, UINT32_MAX);
    } else if (accept_dotted(lexer, "reqntid")) {
        signature->required_block = parse_shape(lexer);
    } else if (accept_dotted(lexer, "reqnctapercluster")) {
        if (dim3_volume(parse_shape(lexer)) != 1)
            signature->cluster_directive = at;
    } else if (accept_dotted(lexer, "blocksareclusters")) {
        signature->cluster_directive = at;
    } else if (accept_dotted(lexer, "maxnreg minnctapersm maxnctapersm maxclusterrank abi_preserve "
                                    "abi_preserve_control")) {
        expect_u32(lexer); /* advice to the assembler */
    } else if (accept_dotted(lexer, "pragma")) {
        parse_pragma(lexer);
    } else if (!accept_dotted(lexer, "noreturn explicitcluster")) {
        fail_expected(lexer, "'{' or ';'");
    }
}

/* header := ('.attribute' attributes)? parameters name parameters directive* */
void parse_function_header(Lexer *lexer, Arena *arena, Symbol *symbol) {
    Signature *signature = ARENA_ARRAY(arena, Signature, 1);
    symbol->signature = signature;
    if (accept_dotted(lexer, "attribute"))
        parse_attributes(lexer, symbol);
    if (symbol->kind != SYMBOL_KERNEL)
        signature->results = parse_parameters(lexer, arena);
    symbol->name = expect_token(lexer, TOKEN_NAME, "a name");
    signature->params = parse_parameters(lexer, arena);
    while (lexer->token.kind == TOKEN_DOTTED)
        parse_function_directive(lexer, signature);
}
