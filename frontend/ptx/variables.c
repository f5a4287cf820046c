#include "frontend/ptx/variables.h"

#include "frontend/demangle.h"
#include "frontend/ptx/syntax/initialiser.h"

static PtxVariable describe(const Symbol *symbol, Arena *arena) {
    return (PtxVariable){.symbol = arena_text(arena, symbol->name.start, symbol->name.length),
                         .size = symbol->size,
                         .alignment = symbol->alignment,
                         .constant = symbol->kind == SYMBOL_CONSTANT,
                         .managed = symbol->managed};
}

void variables_create(ModuleVariables *variables, ModuleIndex *index) {
    *variables = (ModuleVariables){.index = index};
    variables->variables = ARENA_ARRAY(&index->arena, PtxVariable, index->variables.count);
    for (u32 i = 0; i < index->variables.count; i++)
        variables->variables[i] = describe(index->variables.items[i], &index->arena);
}

static GsStatus allocate(ModuleVariables *variables, PtxVariable *variable, GsError *err) {
    enum { ALLOCATION_ALIGNMENT = 256 };
    MemoryKind kind = variable->constant ? MEMORY_CONSTANT : MEMORY_VARIABLE;
    u64 slack = variable->alignment > ALLOCATION_ALIGNMENT ? variable->alignment : 0;
    Allocation *allocation = NULL;
    if (memory_allocate(variables->device->memory, MAX(variable->size, 1) + slack, kind, &allocation, err) != GS_OK)
        return gs_context(err, "variable '%s'", variable->symbol);
    char *name = demangle(variable->symbol);
    allocation_set_name(allocation, name);
    free(name);
    VEC_PUSH(&variables->allocated, allocation->address);
    variable->address = round_up(allocation->address, variable->alignment);
    return GS_OK;
}

typedef struct {
    ModuleVariables *variables;
    const SourceUnit *unit;
} NameContext;

static u64 address_of_name(void *context, Lexer *lexer, Text name) {
    const NameContext *names = context;
    const Symbol *symbol = index_lookup(names->variables->index, names->unit, name);
    if (symbol && symbol->kind != SYMBOL_SHARED)
        return module_address(names->variables, symbol, lexer, name.start);
    lexer_fail(lexer, GS_BAD_INPUT, name.start, "'%.*s' is no function or global or constant variable",
               TEXT_ARGS(name));
    return 0;
}

static GsStatus initialise(ModuleVariables *variables, const Symbol *symbol, u64 address, GsError *err) {
    if (!symbol->definition.at || !symbol->size)
        return GS_OK;
    u8 *bytes = memory_bytes(variables->device->memory, address, symbol->size);
    if (!bytes)
        return gs_fail(err, GS_BAD_INPUT, "variable '%.*s' does not lie in the device's memory",
                       TEXT_ARGS(symbol->name));
    Lexer lexer;
    lexer_start(&lexer, &symbol->unit->source, symbol->definition, err);
    parse_initialiser(&lexer, symbol,
                      &(InitialiserSink){bytes, address_of_name, &(NameContext){variables, symbol->unit}});
    return lexer.status;
}

GsStatus variables_load(ModuleVariables *variables, Device *device, GsError *err) {
    const Symbols *symbols = &variables->index->variables;
    variables->device = device;
    for (u32 i = 0; i < symbols->count; i++)
        if (!variables->variables[i].address)
            GS_TRY(allocate(variables, &variables->variables[i], err));
    for (u32 i = 0; i < symbols->count; i++)
        GS_TRY(initialise(variables, symbols->items[i], variables->variables[i].address, err));
    return GS_OK;
}

void variables_free(ModuleVariables *variables) {
    FOR_EACH(address, &variables->allocated) {
        Allocation *allocation = memory_find(variables->device->memory, *address);
        if (allocation)
            memory_free(variables->device->memory, allocation);
    }
    VEC_FREE(&variables->allocated);
    map_free(&variables->inner);
}

static u64 inner_address(ModuleVariables *variables, const Symbol *symbol, Lexer *lexer) {
    MapEntry *entry = map_entry(&variables->inner, (uintptr_t)symbol->name.start, NO_TEXT);
    if (entry->number)
        return entry->number;
    Arena arena = {0};
    GsError err;
    PtxVariable variable = describe(symbol, &arena);
    if (allocate(variables, &variable, &err) == GS_OK && initialise(variables, symbol, variable.address, &err) == GS_OK)
        entry->number = variable.address;
    else
        lexer_fail(lexer, err.status, symbol->name.start, "%s", err.message);
    arena_free(&arena);
    return entry->number;
}

u64 module_address(ModuleVariables *variables, const Symbol *symbol, Lexer *lexer, const char *at) {
    if (is_function(symbol))
        return function_address(symbol);
    if (type_kind(symbol->type) == KIND_OPAQUE)
        lexer_fail(lexer, GS_UNSUPPORTED, at, "'%.*s' is a .%s, which CUDA 12 dropped; use texture and surface objects",
                   TEXT_ARGS(symbol->name), type_name(symbol->type));
    else if (!is_defined(symbol))
        lexer_fail(lexer, GS_BAD_INPUT, at, "'%.*s' is declared .extern and defined nowhere", TEXT_ARGS(symbol->name));
    else if (symbol->index == NO_INDEX)
        return inner_address(variables, symbol, lexer);
    else
        return variables->variables[symbol->index].address;
    return 0;
}
