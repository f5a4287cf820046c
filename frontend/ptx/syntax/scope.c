#include "frontend/ptx/syntax/scope.h"

static u64 tag_of(u32 scope, bool is_range) {
    return (u64)scope << 1 | is_range;
}

void scope_open(Scopes *scopes) {
    VEC_PUSH(&scopes->parents, scopes->current);
    scopes->current = scopes->parents.count;
}

void scope_close(Scopes *scopes) {
    scopes->current = scopes->parents.items[scopes->current - 1];
}

void scopes_free(Scopes *scopes) {
    map_free(&scopes->names);
    VEC_FREE(&scopes->parents);
}

void scope_declare(Scopes *scopes, Lexer *lexer, Symbol *symbol) {
    if (lexer->status != GS_OK || text_is(symbol->name, "_"))
        return;
    MapEntry *entry = map_entry(&scopes->names, tag_of(scopes->current, symbol->is_range), symbol->name);
    if (entry->value)
        lexer_fail(lexer, GS_BAD_INPUT, symbol->name.start, "'%.*s' is declared twice", TEXT_ARGS(symbol->name));
    entry->value = symbol;
}

/* %r12 may be number 12 of %r<N>, or number 2 of %r1<N>. */
static Symbol *find_range(const Scopes *scopes, u32 scope, Text name, u32 *member) {
    enum { MAX_DIGITS = 9 };
    u32 first = name.length;
    while (first > 1 && name.length - first < MAX_DIGITS && name.start[first - 1] >= '0' &&
           name.start[first - 1] <= '9')
        first--;
    for (; first < name.length; first++) {
        u32 number = 0;
        for (u32 i = first; i < name.length; i++)
            number = 10 * number + (u32)(name.start[i] - '0');
        Symbol *range = map_lookup(&scopes->names, tag_of(scope, true), (Text){name.start, first});
        if (range && number < range->count) {
            *member = number;
            return range;
        }
    }
    return NULL;
}

Symbol *scope_lookup(const Scopes *scopes, u32 scope, Text name, u32 *member) {
    *member = 0;
    for (; scope; scope = scopes->parents.items[scope - 1]) {
        Symbol *symbol = map_lookup(&scopes->names, tag_of(scope, false), name);
        if (symbol || (symbol = find_range(scopes, scope, name, member)))
            return symbol;
    }
    return index_lookup(scopes->index, scopes->unit, name);
}
