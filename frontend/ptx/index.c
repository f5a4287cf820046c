#include "frontend/ptx/index.h"

#include "frontend/demangle.h"

enum { FUNCTION_SPACING = 16 };

typedef struct {
    ModuleIndex *index;
    SourceUnit *unit;
    Lexer lexer;
    Symbols *definitions;
} Indexer;

static bool is_weak(const Symbol *symbol) {
    return symbol->linkage == LINKAGE_WEAK || symbol->linkage == LINKAGE_COMMON;
}

static void fail_defined_twice(Indexer *indexer, Text name) {
    lexer_fail(&indexer->lexer, GS_BAD_INPUT, name.start, "'%.*s' is defined twice", TEXT_ARGS(name));
}

static void export(Indexer *indexer, Text name, Symbol *symbol) {
    MapEntry *entry = map_entry(&indexer->index->exported, 0, name);
    const Symbol *rival = entry->value;
    if (!rival || (is_weak(rival) && (!is_weak(symbol) || symbol->size > rival->size)))
        entry->value = symbol;
    else if (!is_weak(rival) && !is_weak(symbol))
        fail_defined_twice(indexer, name);
}

static void declare(Indexer *indexer, const Symbol *declared) {
    if (indexer->lexer.status != GS_OK)
        return;
    MapEntry *entry = map_entry(&indexer->unit->symbols, 0, declared->name);
    const Symbol *earlier = entry->value;
    if (earlier && !is_defined(declared))
        return;
    if (earlier && is_defined(earlier))
        fail_defined_twice(indexer, declared->name);
    Symbol *symbol = entry->value = arena_copy(&indexer->index->arena, declared, 1, sizeof *declared);
    symbol->unit = indexer->unit;
    symbol->index = NO_INDEX;
    if (!is_defined(symbol))
        return;
    VEC_PUSH(indexer->definitions, symbol);
    if (symbol->linkage != LINKAGE_INTERNAL)
        export(indexer, symbol->name, symbol);
}

/* function := ('.func' | '.entry') header (block | ';') */
static void parse_function(Indexer *indexer, Symbol *symbol) {
    Lexer *lexer = &indexer->lexer;
    parse_function_header(lexer, &indexer->index->arena, symbol);
    if (!accept_token(lexer, ';')) {
        symbol->definition = lexer->token.place;
        skip_block(lexer);
    }
    declare(indexer, symbol);
}

/* declaration := linkage? (function | specifiers declarator (',' declarator)* ';') */
static void parse_declaration(Indexer *indexer) {
    Lexer *lexer = &indexer->lexer;
    Symbol specifiers = {.linkage = parse_linkage(lexer)};
    const char *at = lexer->token.place.at;
    int function = accept_one_of(lexer, "func entry");
    if (function >= 0) {
        specifiers.kind = function ? SYMBOL_KERNEL : SYMBOL_FUNCTION;
        parse_function(indexer, &specifiers);
        return;
    }
    if (!parse_specifiers(lexer, &specifiers))
        fail_expected(lexer, "a directive, such as .entry or .global");
    if (specifiers.kind == SYMBOL_REGISTER || specifiers.kind == SYMBOL_LOCAL || specifiers.kind == SYMBOL_PARAM)
        lexer_fail(lexer, GS_BAD_INPUT, at, "a variable outside a function must be .global, .const or .shared");
    do {
        Symbol symbol = specifiers;
        parse_declarator(lexer, &indexer->index->arena, &symbol);
        declare(indexer, &symbol);
    } while (accept_token(lexer, ','));
    expect_mark(lexer, ';');
}

/* '.alias' name ',' name ';' */
static void parse_alias(Indexer *indexer) {
    Lexer *lexer = &indexer->lexer;
    Text name = expect_token(lexer, TOKEN_NAME, "a function");
    expect_mark(lexer, ',');
    Text meaning = expect_token(lexer, TOKEN_NAME, "a function");
    expect_mark(lexer, ';');
    Symbol *function = map_lookup(&indexer->unit->symbols, 0, meaning);
    if (!function || function->kind != SYMBOL_FUNCTION || !is_defined(function)) {
        lexer_fail(lexer, GS_BAD_INPUT, meaning.start, "no function '%.*s' is defined above", TEXT_ARGS(meaning));
        return;
    }
    MapEntry *entry = map_entry(&indexer->unit->symbols, 0, name);
    const Symbol *declared = entry->value;
    entry->value = function;
    if (declared && declared->linkage != LINKAGE_INTERNAL)
        export(indexer, name, function);
}

static bool is_octal(char c) {
    return c >= '0' && c <= '7';
}

/* Compilers write a path's backslashes, quotes and accents as C escapes. */
static char *unescape(Arena *arena, Text text) {
    char *plain = arena_text(arena, text.start, text.length), *to = plain;
    for (const char *from = plain; *from; to++) {
        if (from[0] == '\\' && is_octal(from[1]) && is_octal(from[2]) && is_octal(from[3])) {
            *to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            from += from[0] == '\\' && (from[1] == '\\' || from[1] == '"');
            *to = *from++;
        }
    }
    *to = '\0';
    return plain;
}

/* '.file' integer folder? path (',' timestamp ',' size)? */
static void parse_file(Indexer *indexer) {
    Lexer *lexer = &indexer->lexer;
    Arena *arena = &indexer->index->arena;
    u32 number = expect_u32(lexer);
    char *path = unescape(arena, expect_token(lexer, TOKEN_STRING, "a path in quotes"));
    if (lexer->token.kind == TOKEN_STRING) {
        const char *name = unescape(arena, next_token(lexer).text);
        char *joined = name[0] == '/' ? must_strdup(name) : must_format("%s/%s", path, name);
        path = arena_text(arena, joined, strlen(joined));
        free(joined);
    }
    while (accept_token(lexer, ','))
        parse_integer(lexer);
    map_entry(&indexer->unit->files, number, NO_TEXT)->value = path;
}

/* '.section' name block */
static void parse_section(Indexer *indexer) {
    Text name = expect_token(&indexer->lexer, TOKEN_DOTTED, "a section's name");
    Text contents = skip_block(&indexer->lexer);
    if (text_is(name, "debug_str"))
        indexer->unit->strings = contents;
}

static void parse_top_level(Indexer *indexer) {
    Lexer *lexer = &indexer->lexer;
    const char *at = lexer->token.place.at;
    if (accept_dotted(lexer, "version")) {
        expect_token(lexer, TOKEN_F64, "a version, such as 9.0");
    } else if (accept_dotted(lexer, "target")) {
        do {
            Text option = expect_token(lexer, TOKEN_NAME, "a target, such as sm_90");
            indexer->unit->debug |= text_is(option, "debug");
            if (text_is(option, "map_f64_to_f32"))
                lexer_fail(lexer, GS_UNSUPPORTED, at, "the target option map_f64_to_f32 is not supported");
        } while (accept_token(lexer, ','));
    } else if (accept_dotted(lexer, "address_size")) {
        if (expect_u32(lexer) != 64)
            lexer_fail(lexer, GS_UNSUPPORTED, at, "only .address_size 64 is supported");
    } else if (accept_dotted(lexer, "file")) {
        parse_file(indexer);
    } else if (accept_dotted(lexer, "section")) {
        parse_section(indexer);
    } else if (accept_dotted(lexer, "pragma")) {
        parse_pragma(lexer);
    } else if (accept_dotted(lexer, "alias")) {
        parse_alias(indexer);
    } else if (!accept_token(lexer, ';')) {
        parse_declaration(indexer);
    }
}

/* Leaves out a byte-order mark, and the NULs that pad PTX in binaries. */
static PtxSource copy_source(Arena *arena, PtxSource source) {
    if (source.length >= 3 && memcmp(source.text, "\xef\xbb\xbf", 3) == 0)
        source.text += 3, source.length -= 3;
    while (source.length && !source.text[source.length - 1])
        source.length--;
    char *text = must_realloc(NULL, source.length + 1, 1);
    if (source.length)
        memcpy(text, source.text, source.length);
    text[source.length] = '\0';
    return (PtxSource){arena_text(arena, source.name, strlen(source.name)), text, source.length};
}

static GsStatus index_source(ModuleIndex *index, PtxSource source, Symbols *definitions, GsError *err) {
    if (source.length > MAX_SOURCE_BYTES)
        return gs_fail(err, GS_BAD_INPUT, "%s is larger than the limit of 1 GiB for PTX", source.name);
    SourceUnit *unit = &index->units[index->unit_count++];
    unit->source = copy_source(&index->arena, source);
    Indexer indexer = {.index = index, .unit = unit, .definitions = definitions};
    lexer_start(&indexer.lexer, &unit->source, (Place){unit->source.text, 1}, err);
    while (indexer.lexer.token.kind != TOKEN_END)
        parse_top_level(&indexer);
    return indexer.lexer.status;
}

static Symbols *list_for(ModuleIndex *index, const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_KERNEL: return &index->kernels;
    case SYMBOL_FUNCTION: return &index->functions;
    case SYMBOL_SHARED: return NULL;
    default: return type_kind(symbol->type) == KIND_OPAQUE ? NULL : &index->variables;
    }
}

GsStatus index_sources(ModuleIndex *index, const PtxSource *sources, u32 count, GsError *err) {
    index->units = ARENA_ARRAY(&index->arena, SourceUnit, count);
    Symbols definitions = {0};
    GsStatus status = GS_OK;
    for (u32 i = 0; i < count && status == GS_OK; i++)
        status = index_source(index, sources[i], &definitions, err);
    FOR_EACH(definition, &definitions) {
        Symbol *symbol = *definition;
        Symbols *list = list_for(index, symbol);
        if (list && index_lookup(index, symbol->unit, symbol->name) == symbol) {
            symbol->index = list->count;
            VEC_PUSH(list, symbol);
        }
    }
    VEC_FREE(&definitions);
    return status;
}

void index_free(ModuleIndex *index) {
    for (SourceUnit *unit = index->units; unit < index->units + index->unit_count; unit++) {
        free((char *)unit->source.text);
        map_free(&unit->symbols);
        map_free(&unit->files);
        map_free(&unit->string_labels);
    }
    map_free(&index->exported);
    VEC_FREE(&index->kernels);
    VEC_FREE(&index->functions);
    VEC_FREE(&index->variables);
    arena_free(&index->arena);
}

Symbol *index_lookup(const ModuleIndex *index, const SourceUnit *unit, Text name) {
    Symbol *own = map_lookup(&unit->symbols, 0, name);
    Symbol *linked = own && own->linkage != LINKAGE_INTERNAL ? map_lookup(&index->exported, 0, own->name) : NULL;
    return linked ? linked : own;
}

u64 function_address(const Symbol *function) {
    u64 kernels = function->kind == SYMBOL_KERNEL ? WINDOW_BYTES * FUNCTION_SPACING : 0;
    return FUNCTION_WINDOW + kernels + (u64)(u32)(function->index + 1) * FUNCTION_SPACING;
}

/* Any mention outside a call takes an address. Errors are left for whoever parses the definition in earnest. */
static void mark_functions_named_in(ModuleIndex *index, const Symbol *owner) {
    if (!owner->definition.at)
        return;
    GsError ignored;
    Lexer lexer;
    lexer_start(&lexer, &owner->unit->source, owner->definition, &ignored);
    bool in_call = false;
    for (u32 depth = 0; lexer.token.kind != TOKEN_END;) {
        Token token = next_token(&lexer);
        depth += (token.kind == '{') - (token.kind == '}');
        if (!depth && (token.kind == '}' || token.kind == ';' || token.kind == ','))
            return;
        in_call = token.kind != ';' && (in_call || (token.kind == TOKEN_NAME && text_is(token.text, "call")));
        bool may_name = token.kind == TOKEN_NAME && !in_call && token.text.start[0] != '%';
        Symbol *named = may_name ? index_lookup(index, owner->unit, token.text) : NULL;
        if (named && named->kind == SYMBOL_FUNCTION)
            named->address_taken = true;
    }
}

void index_find_taken_addresses(ModuleIndex *index) {
    if (index->knows_taken_addresses)
        return;
    index->knows_taken_addresses = true;
    const Symbols *lists[] = {&index->kernels, &index->functions, &index->variables};
    for (u32 i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH(owner, lists[i])
            mark_functions_named_in(index, *owner);
}

const char *readable_name(Arena *arena, Text symbol) {
    char *name = demangle(arena_text(arena, symbol.start, symbol.length));
    const char *kept = arena_text(arena, name, strlen(name));
    free(name);
    return kept;
}
