/* Gives registers their numbers, variables their addresses and functions their indices. */
#include "frontend/ptx/lowering/context.h"

u64 window_of(Space space) {
    switch (space) {
    case SPACE_SHARED: return SHARED_WINDOW;
    case SPACE_LOCAL: return LOCAL_WINDOW;
    case SPACE_PARAM: return PARAM_WINDOW;
    default: return 0;
    }
}

Space symbol_space(const Lowering *lw, const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_GLOBAL: return SPACE_GLOBAL;
    case SYMBOL_CONSTANT: return SPACE_CONSTANT;
    case SYMBOL_SHARED: return SPACE_SHARED;
    case SYMBOL_LOCAL: return SPACE_LOCAL;
    case SYMBOL_PARAM: return lw->symbol->kind == SYMBOL_KERNEL ? SPACE_PARAM : SPACE_LOCAL;
    default: return SPACE_GENERIC;
    }
}

static MapEntry *placement_of(Decoder *decoder, const Symbol *symbol) {
    return map_entry(&decoder->placements, (uintptr_t)symbol->name.start, NO_TEXT);
}

u32 function_index(Decoder *decoder, Symbol *function) {
    MapEntry *entry = placement_of(decoder, function);
    if (!entry->number) {
        VEC_PUSH(&decoder->functions, function);
        entry->number = decoder->functions.count;
    }
    return (u32)entry->number - 1;
}

u32 assume_dynamic_shared_start(Decoder *decoder, u32 alignment) {
    decoder->dynamic_alignment = MAX(decoder->dynamic_alignment, alignment);
    if (!decoder->program->dynamic_shared_start)
        decoder->program->dynamic_shared_start = (u32)round_up(decoder->shared_end, alignment);
    return decoder->program->dynamic_shared_start;
}

static u32 place_shared(Lowering *lw, const Symbol *symbol) {
    Decoder *decoder = lw->decoder;
    MapEntry *entry = placement_of(decoder, symbol);
    if (entry->number)
        return (u32)entry->number - 1;
    Variable variable = {.name = readable_name(&decoder->program->arena, symbol->name)};
    if (symbol->linkage == LINKAGE_EXTERN) {
        variable.offset = assume_dynamic_shared_start(decoder, MAX(symbol->alignment, 16));
    } else if (round_up(decoder->shared_end, symbol->alignment) + symbol->size > MAX_SHARED_BYTES) {
        refuse(lw, GS_BAD_INPUT, symbol->name.start, "with '%s', shared variables exceed the limit of %d bytes",
               variable.name, MAX_SHARED_BYTES);
    } else {
        variable.offset = (u32)round_up(decoder->shared_end, symbol->alignment);
        variable.size = (u32)symbol->size;
        decoder->shared_end = variable.offset + variable.size;
    }
    VEC_PUSH(&decoder->shared_variables, variable);
    entry->number = variable.offset + 1;
    return variable.offset;
}

u64 reserve_local(Lowering *lw, u64 size, u32 alignment, const char *at) {
    Function *function = &lw->function;
    u64 offset = round_up(function->local_bytes, alignment);
    if (offset + size > MAX_LOCAL_BYTES) {
        refuse(lw, GS_BAD_INPUT, at, "a function has %d bytes of local memory at most", MAX_LOCAL_BYTES);
        return 0;
    }
    function->local_bytes = (u32)(offset + size);
    function->local_alignment = MAX(function->local_alignment, alignment);
    return offset;
}

void declare_in_function(Lowering *lw, Symbol *symbol) {
    const char *at = symbol->name.start;
    symbol->unit = lw->symbol->unit;
    symbol->index = NO_INDEX;
    scope_declare(&lw->scopes, &lw->lexer, symbol);
    if (refused(lw))
        return;
    if (symbol->kind == SYMBOL_REGISTER) {
        u64 values = symbol->is_range ? symbol->count : 1;
        symbol->index = reserve_registers(lw, values * symbol->vector * registers_per_element(symbol->type), at);
    } else if (symbol->kind == SYMBOL_LOCAL) {
        symbol->offset = reserve_local(lw, symbol->size, symbol->alignment, at);
    } else if (symbol->kind == SYMBOL_SHARED) {
        place_shared(lw, symbol);
    } else if (symbol->kind == SYMBOL_PARAM) {
        hold_in_registers(lw, symbol);
    }
}

/* A parameter moves to local memory once its address is known to be taken. */
static void note_address_taken(Lowering *lw, const PtxOperand *operand) {
    const Signature *signature = lw->symbol->signature;
    const Parameters *lists[] = {&signature->params, &signature->results};
    for (u32 i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH(formal, lists[i])
            if (formal->name.start == operand->symbol->name.start) {
                formal->address_taken = lw->decoder->outdated = true;
                return;
            }
    refuse(lw, GS_BAD_INPUT, operand->text.start, "'%.*s' is a call's argument, and has no address",
           TEXT_ARGS(operand->text));
}

Operand symbol_address(Lowering *lw, const PtxOperand *operand) {
    const Symbol *symbol = operand->symbol;
    if (symbol->kind > SYMBOL_KERNEL) {
        refuse(lw, GS_BAD_INPUT, operand->text.start, "the label '%.*s' has no address", TEXT_ARGS(operand->text));
        return imm64(0);
    }
    if (symbol->in_registers)
        note_address_taken(lw, operand);
    switch (symbol_space(lw, symbol)) {
    case SPACE_SHARED:
        lw->names = (VariableStart){SPACE_SHARED, place_shared(lw, symbol)};
        return imm64(lw->names.offset + operand->bits);
    case SPACE_LOCAL: return add_offset(lw, special(SPECIAL_LOCAL_BASE, REG_64), symbol->offset + operand->bits);
    case SPACE_PARAM: return imm64(symbol->offset + operand->bits);
    default:
        return imm64(module_address(lw->decoder->variables, symbol, &lw->lexer, operand->text.start) + operand->bits);
    }
}
