/* Parses a function's body and lowers each statement as it is read. */
#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/lowering/context.h"
#include "frontend/ptx/syntax/statement.h"

/* target := label ('<' integer '>')? */
static void parse_target(Lowering *lw, u32 room) {
    Lexer *lexer = &lw->lexer;
    Jump jump = {.label = expect_token(lexer, TOKEN_NAME, "a label"), .scope = lw->scopes.current};
    bool is_range = accept_token(lexer, '<');
    u32 count = is_range ? expect_u32(lexer) : 1;
    if (is_range)
        expect_mark(lexer, '>');
    if (count > room || (lw->decoder->operand_count += count) > MAX_PROGRAM_OPERANDS)
        refuse(lw, GS_BAD_INPUT, jump.label.start, "too many branch targets; a list has %d at most",
               MAX_BRANCH_TARGETS);
    for (u32 i = 0; i < count && !refused(lw); i++) {
        jump.number = is_range ? i : NO_INDEX;
        VEC_PUSH(&lw->jumps, jump);
    }
}

/* '.branchtargets' target (',' target)* ';' */
static void parse_branch_targets(Lowering *lw, Symbol *list) {
    u32 first = lw->jumps.count;
    do
        parse_target(lw, MAX_BRANCH_TARGETS - (lw->jumps.count - first));
    while (accept_token(&lw->lexer, ','));
    expect_mark(&lw->lexer, ';');
    list->kind = SYMBOL_BRANCH_TARGETS;
    list->count = lw->jumps.count - first;
    list->targets = ARENA_ARRAY(&lw->decoder->program->arena, u32, list->count);
    for (u32 i = 0; i < list->count; i++)
        lw->jumps.items[first + i].slot = &list->targets[i];
}

/* '.calltargets' function (',' function)* ';', which share one signature */
static void parse_call_targets(Lowering *lw, Symbol *list) {
    list->kind = SYMBOL_PROTOTYPE;
    do {
        Text name = expect_token(&lw->lexer, TOKEN_NAME, "a function");
        const Symbol *function = index_lookup(lw->decoder->index, lw->symbol->unit, name);
        if (function && function->kind == SYMBOL_FUNCTION)
            list->signature = function->signature;
        else
            refuse(lw, GS_BAD_INPUT, name.start, "no function '%.*s' is declared", TEXT_ARGS(name));
    } while (accept_token(&lw->lexer, ','));
    expect_mark(&lw->lexer, ';');
}

/* labelled := name ':' (branchtargets | calltargets | '.callprototype' header ';')? */
static void parse_labelled(Lowering *lw, Text name) {
    Symbol *symbol = ARENA_ARRAY(&lw->scratch, Symbol, 1);
    *symbol = (Symbol){.kind = SYMBOL_LABEL, .index = lw->insns.count};
    if (accept_dotted(&lw->lexer, "branchtargets")) {
        parse_branch_targets(lw, symbol);
    } else if (accept_dotted(&lw->lexer, "calltargets")) {
        parse_call_targets(lw, symbol);
    } else if (accept_dotted(&lw->lexer, "callprototype")) {
        symbol->kind = SYMBOL_PROTOTYPE;
        parse_function_header(&lw->lexer, &lw->scratch, symbol);
        expect_mark(&lw->lexer, ';');
    }
    symbol->name = name;
    scope_declare(&lw->scopes, &lw->lexer, symbol);
}

/* executable := labelled | ('@' guard)? instruction */
static void parse_executable(Lowering *lw) {
    StatementParser parser = {&lw->lexer, &lw->scopes, &lw->operand_items};
    bool guarded = accept_token(&lw->lexer, '@');
    PtxOperand guard = guarded ? parse_guard(&parser) : (PtxOperand){0};
    Text name = expect_token(&lw->lexer, TOKEN_NAME, "an instruction");
    if (!guarded && accept_token(&lw->lexer, ':')) {
        parse_labelled(lw, name);
        return;
    }
    PtxInstruction in = {0};
    parse_instruction(&parser, name, &in);
    if (!refused(lw)) {
        begin_instruction(lw, &in, guarded ? &guard : NULL);
        lower_instruction(lw, &in);
        end_instruction(lw);
    }
    arena_free(&lw->operand_items);
}

/* directive := location | pragma | linkage? specifiers declarator (',' declarator)* ';' */
static void parse_directive(Lowering *lw) {
    Lexer *lexer = &lw->lexer;
    if (accept_dotted(lexer, "loc")) {
        lw->location = parse_location(&lw->decoder->lines, lexer, lw->symbol->unit, lw->location);
        return;
    }
    if (accept_dotted(lexer, "pragma")) {
        lw->keeps_loop |= parse_pragma(lexer);
        return;
    }
    Symbol specifiers = {.linkage = parse_linkage(lexer)};
    if (!parse_specifiers(lexer, &specifiers))
        fail_expected(lexer, "a declaration or an instruction");
    do {
        Symbol *symbol = arena_copy(&lw->scratch, &specifiers, 1, sizeof specifiers);
        parse_declarator(lexer, &lw->scratch, symbol);
        declare_in_function(lw, symbol);
    } while (accept_token(lexer, ','));
    expect_mark(lexer, ';');
}

/* block := '{' (block | directive | executable | ';')* '}' */
static void parse_block(Lowering *lw) {
    Lexer *lexer = &lw->lexer;
    if (!enter_nesting(lexer))
        return;
    scope_open(&lw->scopes);
    expect_mark(lexer, '{');
    while (lexer->token.kind != '}' && lexer->token.kind != TOKEN_END) {
        lw->ptx_line = lexer->token.place.line;
        lw->statement = lexer->token.place.at;
        if (lexer->token.kind == '{')
            parse_block(lw);
        else if (lexer->token.kind == TOKEN_DOTTED)
            parse_directive(lw);
        else if (!accept_token(lexer, ';'))
            parse_executable(lw);
    }
    lw->ptx_line = lexer->token.place.line;
    expect_mark(lexer, '}');
    scope_close(&lw->scopes);
    leave_nesting(lexer);
}

static bool can_reach_end(const Lowering *lw) {
    FOR_EACH(jump, &lw->jumps)
        if (*jump->slot == lw->insns.count)
            return true;
    if (!lw->insns.count)
        return true;
    const Insn *last = &VEC_LAST(&lw->insns);
    bool leaves =
        last->opcode == OP_BRANCH || last->opcode == OP_RETURN || last->opcode == OP_EXIT || last->opcode == OP_TRAP;
    return !leaves || last->guard.kind != OPERAND_NONE;
}

/* What is emitted for declarations counts under the line of the instruction that follows it. */
static void place_bookkeeping(Lowering *lw) {
    for (u32 i = lw->insns.count; i-- > 0;) {
        Insn *insn = &lw->insns.items[i];
        if (insn->line != NO_INDEX)
            continue;
        bool is_last = i + 1 == lw->insns.count;
        insn->line =
            is_last ? line_of(&lw->decoder->lines, lw->symbol->unit, lw->location, lw->ptx_line) : insn[1].line;
    }
}

static void finish_function(Lowering *lw) {
    resolve_jumps(lw);
    if (refused(lw))
        return;
    if (can_reach_end(lw))
        emit_return(lw);
    place_bookkeeping(lw);
    Arena *arena = &lw->decoder->program->arena;
    Function *function = &lw->function;
    function->name = readable_name(arena, lw->symbol->name);
    function->insns = arena_copy(arena, lw->insns.items, lw->insns.count, sizeof(Insn));
    function->insn_count = lw->insns.count;
    if (lw->symbol->unit->debug)
        return;
    fold_approximations(function, arena);
    fuse_multiply_adds(function, lw->contractible.items, arena);
}

GsStatus lower_function(Decoder *decoder, Symbol *symbol, Function *out, GsError *err) {
    Lowering lw = {.decoder = decoder,
                   .symbol = symbol,
                   .function = {.local_alignment = 1},
                   .scopes = {.index = decoder->index, .unit = symbol->unit},
                   .location = NO_INDEX,
                   .ptx_line = symbol->definition.line};
    lexer_start(&lw.lexer, &symbol->unit->source, symbol->definition, err);
    if (symbol->signature->cluster_directive)
        refuse(&lw, GS_UNSUPPORTED, symbol->signature->cluster_directive,
               "clusters of several blocks are not supported");
    lw.carry = temporary(&lw, REG_32);
    scope_open(&lw.scopes);
    declare_parameters(&lw);
    open_stack(&lw);
    parse_block(&lw);
    finish_function(&lw);
    *out = lw.function;
    scopes_free(&lw.scopes);
    arena_free(&lw.scratch);
    VEC_FREE(&lw.insns);
    VEC_FREE(&lw.contractible);
    VEC_FREE(&lw.jumps);
    VEC_FREE(&lw.results);
    VEC_FREE(&lw.widenings);
    return lw.lexer.status;
}
