/* Moves of vectors, and conversions between address spaces. */
#include "frontend/ptx/arithmetic/arithmetic.h"
#include "frontend/ptx/lowering/instructions.h"
#include "sim/isa/address_space.h"

enum { MAX_PARTS = 4 };

static PtxType bits_type(u32 bits) {
    return bits == 8 ? TYPE_b8 : bits == 16 ? TYPE_b16 : bits == 32 ? TYPE_b32 : TYPE_b64;
}

/* Joins 1, 2 or 4 parts of `bits` each, the first lowest, into at most 64 bits. */
static Operand join(Lowering *lw, Operand dst, const Operand *parts, u32 count, u32 bits) {
    if (count == 1)
        return dst.kind == OPERAND_NONE ? parts[0] : emit_move(lw, dst, parts[0]);
    u32 half = count / 2, half_bits = half * bits;
    Operand low = join(lw, NO_OPERAND, parts, half, bits), high = join(lw, NO_OPERAND, parts + half, half, bits);
    if (half_bits == 32)
        return emit_alu(lw, ALU_pack_b64, dst, low, high);
    low = extend_low_bits(lw, low, half_bits, false);
    return emit_alu(lw, ALU_or_b32, dst, low, compute(lw, ALU_shl_b32, high, imm32(half_bits)));
}

static void split(Lowering *lw, Operand whole, const Operand *parts, u32 count, u32 bits) {
    for (u32 i = 0; i < count; i++) {
        u32 shift = i * bits;
        Operand value = whole;
        if (parts[i].kind == OPERAND_NONE)
            continue;
        if (whole.reg_class == REG_64 && bits < 64)
            value = compute(lw, shift < 32 ? ALU_low_b32 : ALU_high_b32, whole);
        if (shift % 32)
            emit_alu(lw, ALU_shr_u32, parts[i], value, imm32(shift % 32));
        else
            emit_move(lw, parts[i], value);
    }
}

/* mov.b64 d, {a, b} and mov.b64 {a, b}, d, at any width */
static void lower_packing(Lowering *lw, const PtxOperand *whole, const PtxOperand *vector, bool packs) {
    PtxType type = require_type(lw, "b32 b16 b64 b128");
    u32 count = vector->count, bits = type_bits(type) / count;
    if ((count != 2 && count != MAX_PARTS) || bits < 8) {
        refuse(lw, GS_BAD_INPUT, vector->text.start, "a .%s does not split into %u parts", type_name(type), count);
        return;
    }
    Operand parts[MAX_PARTS], words[2];
    u32 word_count = registers_per_element(type), each = count / word_count;
    (packs ? vector_sources : vector_destinations)(lw, vector, bits_type(bits), count, parts);
    if (type == TYPE_b128)
        wide_register(lw, whole, words);
    else
        words[0] = (packs ? destination : source)(lw, whole, type);
    for (u32 i = 0; i < word_count; i++)
        if (packs)
            join(lw, words[i], parts + i * each, each, bits);
        else
            split(lw, words[i], parts + i * each, each, bits);
}

static void lower_vector_move(Lowering *lw, const PtxInstruction *in, u32 count) {
    PtxType type = require_type(lw, "b32 b16 b64 u16 u32 u64 s16 s32 s64 f32 f64");
    Operand values[MAX_PARTS], dst[MAX_PARTS];
    if (in->operands[1].kind == PTX_NAME) { /* %tid and the like */
        PtxOperand element = in->operands[1];
        for (u32 i = 0; i < count; i++) {
            element.selector = (Text){&"xyzw"[i], 1};
            values[i] = source(lw, &element, type);
        }
    } else {
        vector_sources(lw, &in->operands[1], type, count, values);
    }
    vector_destinations(lw, &in->operands[0], type, count, dst);
    for (u32 i = 0; i < count; i++) /* the two sides may share registers */
        values[i] = emit_move(lw, NO_OPERAND, values[i]);
    for (u32 i = 0; i < count; i++)
        emit_move(lw, dst[i], values[i]);
}

static bool is_vector(const PtxOperand *operand) {
    return operand->kind == PTX_VECTOR && operand->count > 1;
}

void lower_mov(Lowering *lw, const PtxInstruction *in) {
    if (!expect_operands(lw, 2))
        return;
    const PtxOperand *to = &in->operands[0], *from = &in->operands[1];
    int vector = take_one_of(lw, "v2 v4");
    if (vector >= 0) {
        lower_vector_move(lw, in, 2U << vector);
    } else if (is_vector(from)) {
        lower_packing(lw, to, from, true);
    } else if (is_vector(to)) {
        lower_packing(lw, from, to, false);
    } else if (take_modifier(lw, "b128")) {
        Operand dst[2], src[2];
        wide_register(lw, to, dst);
        wide_register(lw, from, src);
        emit_move(lw, dst[0], src[0]);
        emit_move(lw, dst[1], src[1]);
    } else {
        lower_arithmetic(lw, in);
    }
}

static Space require_space(Lowering *lw) {
    Space space = take_space(lw);
    if (space == SPACE_GENERIC)
        require_one_of(lw, "global shared local const param");
    return space;
}

void lower_cvta(Lowering *lw, const PtxInstruction *in) {
    bool to_space = take_modifier(lw, "to");
    Space space = require_space(lw);
    require_type(lw, "u64");
    if (!expect_operands(lw, 2))
        return;
    const PtxOperand *from = &in->operands[1];
    if (from->kind == PTX_SYMBOL && from->symbol->kind == SYMBOL_PARAM)
        space = symbol_space(lw, from->symbol);
    Operand address = source(lw, from, TYPE_u64), dst = destination(lw, &in->operands[0], TYPE_u64);
    u64 shift = to_space ? -window_of(space) : window_of(space);
    if (!shift || address.kind == OPERAND_IMMEDIATE)
        emit_move(lw, dst, add_offset(lw, address, shift));
    else
        emit_alu(lw, ALU_add_b64, dst, address, imm64(shift));
}

void lower_isspacep(Lowering *lw, const PtxInstruction *in) {
    Space space = require_space(lw);
    if (!expect_operands(lw, 2))
        return;
    Operand address = source(lw, &in->operands[1], TYPE_u64), dst = destination(lw, &in->operands[0], TYPE_pred);
    if (window_of(space))
        emit_alu(lw, ALU_setp_lt_u64, dst, add_offset(lw, address, -window_of(space)), imm64(WINDOW_BYTES));
    else
        emit_warp(lw, is_in_space, space, UNIT_INT, 0, &dst, 1, &address, 1);
}

/* A block is a cluster of its own, so the only rank is 0 and an address maps to itself. */
void lower_mapa(Lowering *lw, const PtxInstruction *in) {
    take_modifier(lw, "shared::cluster");
    PtxType type = require_type(lw, "u64 u32");
    if (!expect_operands(lw, 3))
        return;
    Operand address = source(lw, &in->operands[1], type), rank = source(lw, &in->operands[2], TYPE_u32);
    emit_fault_if(lw, compute(lw, ALU_setp_lt_u32, imm32(0), rank), FAULT_NO_SUCH_BLOCK);
    emit_move(lw, destination(lw, &in->operands[0], type), address);
}

void lower_getctarank(Lowering *lw, const PtxInstruction *in) {
    take_modifier(lw, "shared::cluster");
    PtxType type = require_type(lw, "u64 u32");
    if (!expect_operands(lw, 2))
        return;
    source(lw, &in->operands[1], type);
    emit_move(lw, destination(lw, &in->operands[0], TYPE_u32), imm32(0));
}
