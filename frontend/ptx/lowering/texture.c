/* Reads of textures, and reads and writes of surfaces. */
#include "frontend/ptx/lowering/instructions.h"
#include "sim/texture/instructions.h"

#define GEOMETRIES "1d 2d 3d a1d a2d cube acube"

static TextureUse take_geometry(Lowering *lw, const char *allowed) {
    static const TextureUse USES[] = {{.axes = 1},
                                      {.axes = 2},
                                      {.axes = 3},
                                      {.axes = 1, .layered = true},
                                      {.axes = 2, .layered = true},
                                      {.axes = 3, .cubemap = true},
                                      {.axes = 3, .cubemap = true, .layered = true}};
    return USES[require_one_of(lw, allowed)];
}

/* The first `count` items of a vector that may be padded to four, or a scalar for one. */
static const PtxOperand *leading_items(Lowering *lw, const PtxOperand *operand, u32 count) {
    bool padded = operand->kind == PTX_VECTOR && operand->count > count && operand->count <= 4;
    return vector_items(lw, operand, padded ? operand->count : count);
}

static void leading_sources(Lowering *lw, const PtxOperand *operand, PtxType type, u32 count, Operand *out) {
    const PtxOperand *items = leading_items(lw, operand, count);
    for (u32 i = 0; i < count; i++)
        out[i] = source(lw, &items[i], type);
}

/* Fills all of src with zeros, and then its start from [handle, {layer, coordinates}]. */
static void take_place(Lowering *lw, const PtxOperand *operand, TextureUse use, Operand src[TEXTURE_SOURCES]) {
    for (u32 i = 0; i < TEXTURE_SOURCES; i++)
        src[i] = imm32(0);
    if (operand->kind != PTX_ADDRESS || operand->count != 2) {
        refuse(lw, operand->count == 3 ? GS_UNSUPPORTED : GS_BAD_INPUT, operand->text.start,
               "expected [object, {coordinates}], found '%.*s'", TEXT_ARGS(operand->text));
        return;
    }
    src[TEXTURE_HANDLE] = source(lw, &operand->items[0], TYPE_u64);
    const PtxOperand *items = leading_items(lw, &operand->items[1], use.layered + use.axes);
    if (use.layered)
        src[TEXTURE_LAYER] = source(lw, items++, TYPE_u32);
    for (u32 axis = 0; axis < use.axes; axis++)
        src[TEXTURE_COORDINATES + axis] = source(lw, &items[axis], use.by_index ? TYPE_s32 : TYPE_f32);
}

/* d{|resident}, [handle, {coordinates}], `extra` operands{, offsets} */
static void emit_sample(Lowering *lw, const PtxInstruction *in, TextureUse use, PtxType type, u32 extra) {
    Operand src[TEXTURE_SOURCES], dst[4];
    const PtxOperand *last = &in->operands[MAX(in->operand_count, 1) - 1];
    bool has_offsets = in->operand_count > 2 + extra;
    if (has_offsets && (in->operand_count > 3 + extra || use.cubemap || (last->kind != PTX_VECTOR && use.axes > 1) ||
                        last->type == TYPE_f32))
        refuse(lw, GS_UNSUPPORTED, last->text.start, "depth comparisons in textures are not supported");
    if (!expect_operands(lw, 2 + extra + has_offsets))
        return;
    take_place(lw, &in->operands[1], use, src);
    if (has_offsets)
        leading_sources(lw, last, TYPE_s32, use.axes, src + TEXTURE_OFFSETS);
    if (use.level == LEVEL_GIVEN)
        src[TEXTURE_DETAIL] = source(lw, &in->operands[2], use.by_index ? TYPE_s32 : TYPE_f32);
    for (u32 i = 0; i < 2 && use.level == LEVEL_FROM_GRADIENTS; i++)
        leading_sources(lw, &in->operands[2 + i], TYPE_f32, use.axes, src + TEXTURE_DETAIL + 3 * i);
    const PtxOperand *result = &in->operands[0];
    u32 count = use.result == RESULT_HALF_PAIRS ? 2 : 4;
    vector_destinations(lw, result->kind == PTX_PAIR ? result->items : result, type, count, dst);
    emit_warp(lw, sample_texture, use.bits, UNIT_TEXTURE, use.level == LEVEL_FROM_GRADIENTS ? TRAIT_APPROXIMATE : 0,
              dst, count, src, TEXTURE_DETAIL + (use.level == LEVEL_FROM_GRADIENTS ? 6 : 1));
    if (result->kind == PTX_PAIR)
        emit_move(lw, destination(lw, &result->items[1], TYPE_pred), immediate(REG_PRED, 1));
}

void lower_tex(Lowering *lw, const PtxInstruction *in) {
    TextureUse use = take_geometry(lw, GEOMETRIES);
    int level = take_one_of(lw, "base level grad");
    use.level = (u8)MAX(level, 0);
    PtxType type = require_type(lw, require_one_of(lw, "v4 v2") ? "f16x2" : "f32 u32 s32 f16");
    use.result = type == TYPE_f16x2 ? RESULT_HALF_PAIRS : type == TYPE_f16 ? RESULT_HALVES : RESULT_WORDS;
    use.by_index = require_type(lw, use.cubemap ? "f32" : "f32 s32") == TYPE_s32;
    emit_sample(lw, in, use, type, use.level);
}

void lower_tld4(Lowering *lw, const PtxInstruction *in) {
    TextureUse use = take_geometry(lw, "- 2d - - a2d cube acube");
    use.gathers = true;
    use.channel = (u8)require_one_of(lw, "r g b a");
    require_one_of(lw, "v4");
    PtxType type = require_type(lw, "f32 u32 s32");
    require_type(lw, "f32");
    emit_sample(lw, in, use, type, 0);
}

/* d, [handle]{, level} */
static void lower_query(Lowering *lw, const PtxInstruction *in, bool has_level) {
    int query = take_one_of(lw, "width height depth array_size num_mipmap_levels");
    require_type(lw, "b32");
    if (query < 0 || in->operands[1].kind != PTX_ADDRESS)
        refuse_instruction(lw);
    if (!expect_operands(lw, 2U + has_level))
        return;
    Operand src[] = {source(lw, in->operands[1].items, TYPE_u64),
                     has_level ? source(lw, &in->operands[2], TYPE_s32) : imm32(0)};
    emit_warp(lw, query_texture, (u64)query, UNIT_TEXTURE, 0, (Operand[]){destination(lw, &in->operands[0], TYPE_b32)},
              1, src, 2);
}

void lower_txq(Lowering *lw, const PtxInstruction *in) {
    lower_query(lw, in, take_modifier(lw, "level"));
}

void lower_suq(Lowering *lw, const PtxInstruction *in) {
    lower_query(lw, in, false);
}

static TextureUse take_surface_use(Lowering *lw, const char *types, PtxType *type) {
    require_one_of(lw, "b");
    TextureUse use = take_geometry(lw, "1d 2d 3d a1d a2d");
    int outside = take_one_of(lw, "trap clamp zero");
    *type = require_type(lw, types);
    use.by_index = true;
    use.outside = (u8)MAX(outside, 0);
    use.element_bytes = (u8)type_bytes(*type);
    use.elements = (u8)(1 << (take_one_of(lw, "v2 v4") + 1));
    if (use.elements * use.element_bytes > 16)
        refuse_instruction(lw);
    expect_operands(lw, 2);
    return use;
}

#define SURFACE_TYPES "b32 b8 b16 b64"

void lower_suld(Lowering *lw, const PtxInstruction *in) {
    PtxType type = TYPE_NONE;
    TextureUse use = take_surface_use(lw, SURFACE_TYPES, &type);
    Operand src[TEXTURE_SOURCES], dst[4];
    take_one_of(lw, "ca cg cs cv");
    take_place(lw, &in->operands[1], use, src);
    lw->allows_wider_registers = true;
    vector_destinations(lw, &in->operands[0], type, use.elements, dst);
    emit_warp(lw, load_surface, use.bits, UNIT_TEXTURE, TRAIT_EFFECT, dst, use.elements, src, SURFACE_VALUES);
}

static void emit_surface_write(Lowering *lw, const PtxInstruction *in, WarpFn fn, TextureUse use, PtxType type) {
    Operand src[TEXTURE_SOURCES];
    take_place(lw, &in->operands[0], use, src);
    lw->allows_wider_registers = true;
    vector_sources(lw, &in->operands[1], type, use.elements, src + SURFACE_VALUES);
    emit_warp(lw, fn, use.bits, UNIT_TEXTURE, fn == reduce_surface ? TRAIT_EFFECT | TRAIT_ORDERED : TRAIT_EFFECT, NULL,
              0, src, SURFACE_VALUES + use.elements);
}

void lower_sust(Lowering *lw, const PtxInstruction *in) {
    PtxType type = TYPE_NONE;
    TextureUse use = take_surface_use(lw, SURFACE_TYPES, &type);
    take_one_of(lw, "wb cg cs wt");
    emit_surface_write(lw, in, store_surface, use, type);
}

void lower_sured(Lowering *lw, const PtxInstruction *in) {
    PtxType type = TYPE_NONE;
    TextureUse use = take_surface_use(lw, "u32 s32 b32 u64 s64", &type);
    use.reduction = (u8)require_one_of(lw, "add min max and or");
    use.is_signed = type_kind(type) == KIND_SIGNED;
    if (use.elements > 1)
        refuse_instruction(lw);
    emit_surface_write(lw, in, reduce_surface, use, type);
}
