/* The parameters of kernels, functions and calls. */
#include "frontend/ptx/lowering/context.h"

enum { WORD_BYTES = 8 };

u32 parameter_word_count(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_REGISTER)
        return symbol->vector * registers_per_element(symbol->type);
    return (u32)(round_up(MIN(symbol->size, MAX_PARAM_BYTES), WORD_BYTES) / WORD_BYTES);
}

Operand parameter_word(const Symbol *symbol, u32 word) {
    RegClass by_size = symbol->size - (u64)word * WORD_BYTES > 4 ? REG_64 : REG_32;
    return (Operand){OPERAND_REG, symbol->kind == SYMBOL_REGISTER ? type_class(symbol->type) : by_size,
                     symbol->index + word};
}

static void assign_registers(Lowering *lw, Symbol *symbol) {
    if (symbol->size > MAX_PARAM_BYTES)
        refuse(lw, GS_BAD_INPUT, symbol->name.start, "a parameter has %d bytes at most", MAX_PARAM_BYTES);
    symbol->in_registers = true;
    symbol->index = reserve_registers(lw, parameter_word_count(symbol), symbol->name.start);
}

/* The zeros spare a partial write from reading a register that nothing has set. */
void hold_in_registers(Lowering *lw, Symbol *symbol) {
    assign_registers(lw, symbol);
    for (u32 i = 0; i < parameter_word_count(symbol) && !refused(lw); i++)
        emit_move(lw, parameter_word(symbol, i), immediate(parameter_word(symbol, i).reg_class, 0));
}

static Access word_in_memory(const Symbol *symbol, u32 word) {
    return (Access){.space = SPACE_LOCAL,
                    .element_bytes = parameter_word(symbol, word).reg_class == REG_64 ? 8 : 4,
                    .elements = 1,
                    .offset = (s64)(symbol->offset + word * WORD_BYTES)};
}

static void move_to_memory(Lowering *lw, Symbol *symbol) {
    symbol->in_registers = false;
    symbol->offset =
        reserve_local(lw, round_up(symbol->size, WORD_BYTES), MAX(symbol->alignment, WORD_BYTES), symbol->name.start);
    for (u32 i = 0; i < parameter_word_count(symbol) && !refused(lw); i++)
        emit_store(lw, word_in_memory(symbol, i), special(SPECIAL_LOCAL_BASE, REG_64),
                   (Operand[]){parameter_word(symbol, i)});
}

/* Declares a function's parameters or results, and returns their registers. */
static Operand *declare_formals(Lowering *lw, const Parameters *formals, bool are_results, u32 *count) {
    VEC(Operand) words = {0};
    FOR_EACH(formal, formals) {
        Symbol *symbol = arena_copy(&lw->scratch, formal, 1, sizeof *formal);
        if (are_results || symbol->kind == SYMBOL_REGISTER) {
            declare_in_function(lw, symbol);
        } else {
            scope_declare(&lw->scopes, &lw->lexer, symbol);
            assign_registers(lw, symbol);
        }
        if (symbol->address_taken)
            move_to_memory(lw, symbol);
        if (are_results)
            VEC_PUSH(&lw->results, symbol);
        for (u32 i = 0; i < parameter_word_count(symbol) && !refused(lw); i++)
            VEC_PUSH(&words, parameter_word(symbol, i));
    }
    *count = words.count;
    Operand *kept = arena_copy(&lw->decoder->program->arena, words.items, words.count, sizeof(Operand));
    VEC_FREE(&words);
    return kept;
}

static void declare_kernel_parameters(Lowering *lw, const Parameters *formals) {
    Program *program = lw->decoder->program;
    program->params = ARENA_ARRAY(&program->arena, Variable, formals->count);
    FOR_EACH(formal, formals) {
        Symbol *symbol = arena_copy(&lw->scratch, formal, 1, sizeof *formal);
        symbol->offset = round_up(program->param_bytes, symbol->alignment);
        if (symbol->kind != SYMBOL_PARAM)
            refuse(lw, GS_BAD_INPUT, symbol->name.start, "a kernel's parameters are .param, not .reg");
        if (symbol->offset + symbol->size > MAX_PARAM_BYTES)
            refuse(lw, GS_BAD_INPUT, symbol->name.start, "a kernel has %d bytes of parameters at most",
                   MAX_PARAM_BYTES);
        if (refused(lw))
            return;
        scope_declare(&lw->scopes, &lw->lexer, symbol);
        /* Compilers number the parameters after the kernel's name; any other name was chosen by a person. */
        bool generated = memmem(symbol->name.start, symbol->name.length, "_param_", strlen("_param_"));
        const char *name = generated ? NULL : arena_text(&program->arena, symbol->name.start, symbol->name.length);
        Variable *param = &program->params[program->param_count++];
        *param = (Variable){name, (u32)symbol->offset, (u32)symbol->size, HOLDS_BITS};
        if (type_kind(symbol->type) != KIND_BITS && type_bytes(symbol->type) == symbol->size)
            param->holds = type_kind(symbol->type) == KIND_FLOAT ? HOLDS_FLOAT : HOLDS_INTEGER;
        program->param_bytes = (u32)(symbol->offset + symbol->size);
    }
}

void declare_parameters(Lowering *lw) {
    const Signature *signature = lw->symbol->signature;
    if (lw->symbol->kind == SYMBOL_KERNEL) {
        declare_kernel_parameters(lw, &signature->params);
        return;
    }
    lw->function.params = declare_formals(lw, &signature->params, false, &lw->function.param_count);
    lw->function.results = declare_formals(lw, &signature->results, true, &lw->function.result_count);
}

void emit_return(Lowering *lw) {
    FOR_EACH(result, &lw->results)
        for (u32 i = 0; (*result)->address_taken && i < parameter_word_count(*result); i++)
            emit_load(lw, word_in_memory(*result, i), special(SPECIAL_LOCAL_BASE, REG_64),
                      (Operand[]){parameter_word(*result, i)});
    emit(lw, (Insn){.opcode = OP_RETURN, .unit = UNIT_CONTROL});
}

/* Where an access starts in its parameter. nvcc may access the padding that follows the last member. */
static u32 checked_offset(Lowering *lw, const PtxOperand *address, const Access *access) {
    const Symbol *symbol = address->items[0].symbol;
    u64 offset = address->items[0].bits + address->bits, room = round_up(symbol->size, 4);
    if (offset > room || offset + access->element_bytes * access->elements > room)
        refuse(lw, GS_BAD_INPUT, address->text.start, "this access goes past the %u bytes of '%.*s'", (u32)symbol->size,
               TEXT_ARGS(symbol->name));
    if (offset % access->element_bytes)
        refuse(lw, GS_BAD_INPUT, address->text.start, "this access to '%.*s' is misaligned", TEXT_ARGS(symbol->name));
    return (u32)offset;
}

static Operand half_at(Lowering *lw, Operand word, u32 offset) {
    return word.reg_class == REG_32 ? word : compute(lw, offset & 4 ? ALU_high_b32 : ALU_low_b32, word);
}

void read_parameter(Lowering *lw, const PtxOperand *address, const Access *access, const Operand *dst) {
    u32 offset = checked_offset(lw, address, access);
    for (u32 i = 0; i < access->elements && !refused(lw); i++, offset += access->element_bytes) {
        Operand value = parameter_word(address->items[0].symbol, offset / WORD_BYTES);
        if (access->element_bytes < WORD_BYTES)
            value = half_at(lw, value, offset);
        if (offset % 4)
            value = compute(lw, ALU_shr_u32, value, imm32(offset % 4 * 8));
        emit_move(lw, dst[i], extend_low_bits(lw, value, 8U * access->element_bytes, access->sign_extends));
    }
}

static Operand insert_bytes(Lowering *lw, Operand half, Operand value, u32 offset, u32 bytes) {
    u32 shift = offset % 4 * 8, mask = ((1U << 8 * bytes) - 1) << shift;
    Operand placed = compute(lw, ALU_and_b32, compute(lw, ALU_shl_b32, value, imm32(shift)), imm32(mask));
    return compute(lw, ALU_or_b32, compute(lw, ALU_and_b32, half, imm32(~mask)), placed);
}

void write_parameter(Lowering *lw, const PtxOperand *address, const Access *access, const Operand *src) {
    u32 offset = checked_offset(lw, address, access);
    for (u32 i = 0; i < access->elements && !refused(lw); i++, offset += access->element_bytes) {
        Operand word = parameter_word(address->items[0].symbol, offset / WORD_BYTES), value = src[i];
        if (access->element_bytes < 4)
            value = insert_bytes(lw, half_at(lw, word, offset), value, offset, access->element_bytes);
        if (value.reg_class == word.reg_class)
            emit_move(lw, word, value);
        else if (offset & 4)
            emit_alu(lw, ALU_pack_b64, word, half_at(lw, word, 0), value);
        else
            emit_alu(lw, ALU_pack_b64, word, value, half_at(lw, word, 4));
    }
}
