/* From PTX operands to the engine's. */
#include "frontend/ptx/lowering/context.h"

Operand convert_class(Lowering *lw, Operand value, RegClass reg_class) {
    if (value.reg_class == reg_class)
        return value;
    if (value.kind == OPERAND_IMMEDIATE)
        return immediate(reg_class, value.value);
    return compute(lw, reg_class == REG_64 ? ALU_cvt_u64_u32 : ALU_low_b32, value);
}

Operand add_offset(Lowering *lw, Operand address, u64 offset) {
    if (address.kind == OPERAND_IMMEDIATE)
        return immediate(address.reg_class, address.value + offset);
    AluOp add = address.reg_class == REG_64 ? ALU_add_b64 : ALU_add_b32;
    return offset ? compute(lw, add, address, immediate(address.reg_class, offset)) : address;
}

Operand extend_low_bits(Lowering *lw, Operand value, u32 bits, bool is_signed) {
    if (bits >= 32)
        return value;
    if (!is_signed)
        return compute(lw, ALU_and_b32, value, imm32((1U << bits) - 1));
    return compute(lw, ALU_shr_s32, compute(lw, ALU_shl_b32, value, imm32(32 - bits)), imm32(32 - bits));
}

static void refuse_operand(Lowering *lw, const PtxOperand *operand, const char *wanted) {
    if (operand->kind == PTX_NAME)
        refuse(lw, GS_BAD_INPUT, operand->text.start, "'%.*s' is not declared", TEXT_ARGS(operand->text));
    else
        refuse(lw, GS_BAD_INPUT, operand->text.start, "expected %s, found '%.*s'", wanted, TEXT_ARGS(operand->text));
}

static void refuse_decoration(Lowering *lw, const PtxOperand *operand, bool may_invert) {
    bool has_selector = operand->selector.length && operand->kind != PTX_NAME;
    if (has_selector || operand->negated || (operand->inverted && !may_invert))
        refuse(lw, GS_BAD_INPUT, operand->text.start, "'%.*s' takes no %s here", TEXT_ARGS(operand->text),
               has_selector       ? "selector"
               : operand->negated ? "minus sign"
                                  : "'!'");
}

static Operand register_as(Lowering *lw, const PtxOperand *operand, PtxType type) {
    u32 has = type_bits(operand->type), needs = type_bits(type);
    bool may_differ = lw->allows_wider_registers && type != TYPE_pred && has > needs && has <= 64;
    if (has != needs && !may_differ)
        refuse(lw, GS_BAD_INPUT, operand->text.start, "'%.*s' is a .%s register, where a .%s is needed",
               TEXT_ARGS(operand->text), type_name(operand->type), type_name(type));
    if (operand->bits && (type == TYPE_pred || type_kind(type) == KIND_FLOAT))
        refuse(lw, GS_BAD_INPUT, operand->text.start, "only an integer register takes an offset");
    return (Operand){OPERAND_REG, type_class(operand->type), operand->index};
}

static Operand symbol_as(Lowering *lw, const PtxOperand *operand, PtxType type) {
    Operand address = symbol_address(lw, operand);
    if (type_bits(type) < 32 || (type_bits(type) == 32 && !window_of(symbol_space(lw, operand->symbol))))
        refuse(lw, GS_BAD_INPUT, operand->text.start, "the address of '%.*s' does not fit a .%s",
               TEXT_ARGS(operand->text), type_name(type));
    return address;
}

static Operand value_of(Lowering *lw, const PtxOperand *operand, PtxType type) {
    u64 bits = 0;
    switch (operand->kind) {
    case PTX_REGISTER: return add_offset(lw, register_as(lw, operand, type), operand->bits);
    case PTX_SYMBOL: return symbol_as(lw, operand, type);
    case PTX_INTEGER:
    case PTX_FLOAT:
        if (!constant_as((Constant){operand->type, operand->bits}, type, &bits))
            refuse(lw, GS_BAD_INPUT, operand->text.start, "'%.*s' is no .%s", TEXT_ARGS(operand->text),
                   type_name(type));
        return immediate(type_class(type), bits);
    case PTX_NAME: {
        Operand value = special_register_value(lw, operand);
        if (value.kind != OPERAND_NONE && (value.reg_class == REG_PRED) != (type == TYPE_pred))
            refuse(lw, GS_BAD_INPUT, operand->text.start, "'%.*s' is no .%s", TEXT_ARGS(operand->text),
                   type_name(type));
        if (value.kind != OPERAND_NONE)
            return value;
        break;
    }
    default: break;
    }
    refuse_operand(lw, operand, "a register or a value");
    return NO_OPERAND;
}

static const PtxOperand *unwrapped(const PtxOperand *operand) {
    return operand->kind == PTX_VECTOR && operand->count == 1 ? operand->items : operand;
}

Operand source(Lowering *lw, const PtxOperand *operand, PtxType type) {
    if (refused(lw))
        return immediate(type_class(type), 0);
    operand = unwrapped(operand);
    refuse_decoration(lw, operand, type == TYPE_pred);
    Operand value = value_of(lw, operand, type);
    if (refused(lw))
        return immediate(type_class(type), 0);
    return operand->inverted ? compute(lw, ALU_not_pred, value) : convert_class(lw, value, type_class(type));
}

Operand destination(Lowering *lw, const PtxOperand *operand, PtxType type) {
    Operand none = {OPERAND_NONE, type_class(type), 0};
    if (refused(lw))
        return none;
    operand = unwrapped(operand);
    refuse_decoration(lw, operand, false);
    if (operand->kind == PTX_SINK)
        return none;
    if (operand->kind != PTX_REGISTER || operand->bits)
        refuse_operand(lw, operand, "a register to write");
    Operand reg = register_as(lw, operand, type);
    if (refused(lw))
        return none;
    if (lw->guard.predicate.kind == OPERAND_REG && lw->guard.predicate.value == reg.value)
        lw->guard.predicate = compute(lw, ALU_mov_pred, reg);
    if (type_bits(operand->type) == type_bits(type))
        return reg;
    VEC_PUSH(&lw->widenings, (Widening){reg, temporary(lw, REG_32), type});
    return VEC_LAST(&lw->widenings).value;
}

const PtxOperand *vector_items(Lowering *lw, const PtxOperand *operand, u32 count) {
    if (!refused(lw)) {
        if (operand->kind == PTX_VECTOR && operand->count == count)
            return operand->items;
        if (operand->kind != PTX_VECTOR && count == 1)
            return operand;
        refuse(lw, GS_BAD_INPUT, operand->text.start, "expected a vector of %u, found '%.*s'", count,
               TEXT_ARGS(operand->text));
    }
    return ARENA_ARRAY(&lw->scratch, PtxOperand, count);
}

void vector_sources(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out) {
    const PtxOperand *items = vector_items(lw, operand, count);
    for (u32 i = 0; i < count; i++)
        out[i] = source(lw, &items[i], type);
}

void vector_destinations(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out) {
    const PtxOperand *items = vector_items(lw, operand, count);
    for (u32 i = 0; i < count; i++)
        out[i] = destination(lw, &items[i], type);
}

void wide_register(Lowering *lw, const PtxOperand *operand, Operand halves[2]) {
    if (operand->kind != PTX_REGISTER || operand->type != TYPE_b128 || operand->bits)
        refuse_operand(lw, operand, "a .b128 register");
    for (u32 i = 0; i < 2; i++)
        halves[i] = (Operand){OPERAND_REG, REG_64, operand->index + i};
}

u32 literal(Lowering *lw, const PtxOperand *operand, u32 most) {
    if (operand->kind == PTX_INTEGER && operand->bits <= most)
        return (u32)operand->bits;
    refuse(lw, GS_BAD_INPUT, operand->text.start, "expected an integer from 0 to %u, found '%.*s'", most,
           TEXT_ARGS(operand->text));
    return 0;
}

void temporaries(Lowering *lw, Operand *out, u32 count, bool zeroed) {
    for (u32 i = 0; i < count; i++)
        out[i] = zeroed ? emit_move(lw, NO_OPERAND, imm32(0)) : temporary(lw, REG_32);
}
