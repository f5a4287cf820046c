/* Instructions through which the lanes of a warp exchange values. */
#include "frontend/ptx/lowering/instructions.h"
#include "sim/isa/collective.h"

static u32 paired_destinations(Lowering *lw, const PtxOperand *operand, PtxType type, Operand dst[2]) {
    bool paired = operand->kind == PTX_PAIR;
    dst[0] = destination(lw, paired ? &operand->items[0] : operand, type);
    if (paired)
        dst[1] = destination(lw, &operand->items[1], TYPE_pred);
    return 1U + paired;
}

/* Checks the operands: a result, `values`, and a member mask if the instruction has .sync. Sets src[0] to the mask,
 * and returns the traits. The forms from before sm_70 take whichever lanes are active. */
static u8 take_members(Lowering *lw, const PtxInstruction *in, u32 values, Operand *src) {
    bool syncs = take_modifier(lw, "sync");
    expect_operands(lw, 1 + values + syncs);
    src[0] = syncs ? source(lw, &in->operands[1 + values], TYPE_b32) : imm32(ALL_LANES);
    return syncs ? TRAIT_MEMBER_MASK : 0;
}

void lower_shfl(Lowering *lw, const PtxInstruction *in) {
    static const WarpFn MODES[] = {shuffle_up, shuffle_down, shuffle_butterfly, shuffle_indexed};
    WarpFn fn = MODES[require_one_of(lw, "up down bfly idx")];
    require_type(lw, "b32");
    Operand dst[2], src[4];
    u8 traits = take_members(lw, in, 3, src);
    for (u32 i = 1; i < COUNT_OF(src); i++)
        src[i] = source(lw, &in->operands[i], TYPE_b32);
    emit_warp(lw, fn, 0, UNIT_MEMORY, traits, dst, paired_destinations(lw, &in->operands[0], TYPE_b32, dst), src, 4);
}

void lower_vote(Lowering *lw, const PtxInstruction *in) {
    static const WarpFn MODES[] = {vote_ballot, vote_all, vote_any, vote_uniform};
    int mode = require_one_of(lw, "ballot all any uni");
    PtxType type = require_type(lw, mode == 0 ? "b32" : "pred");
    Operand src[2];
    u8 traits = take_members(lw, in, 1, src);
    src[1] = source(lw, &in->operands[1], TYPE_pred);
    emit_warp(lw, MODES[mode], 0, UNIT_INT, traits, (Operand[]){destination(lw, &in->operands[0], type)}, 1, src, 2);
}

void lower_match(Lowering *lw, const PtxInstruction *in) {
    bool all = require_one_of(lw, "any all");
    PtxType type = require_type(lw, "b32 b64");
    Operand dst[2], src[2];
    u8 traits = take_members(lw, in, 1, src);
    src[1] = convert_class(lw, source(lw, &in->operands[1], type), REG_64);
    u32 results = paired_destinations(lw, &in->operands[0], TYPE_b32, dst);
    if (!traits || (results == 2 && !all))
        refuse_instruction(lw);
    emit_warp(lw, all ? match_all : match_any, 0, UNIT_INT, traits, dst, results, src, 2);
}

void lower_redux(Lowering *lw, const PtxInstruction *in) {
    Reduction reduction = (Reduction)require_one_of(lw, "and or xor add min max");
    PtxType type = require_type(lw, reduction < REDUCE_ADD ? "b32" : "u32 s32");
    if (type == TYPE_s32 && reduction != REDUCE_ADD)
        reduction = reduction == REDUCE_MIN_UNSIGNED ? REDUCE_MIN_SIGNED : REDUCE_MAX_SIGNED;
    Operand src[2];
    u8 traits = take_members(lw, in, 1, src);
    if (!traits)
        refuse_instruction(lw);
    src[1] = source(lw, &in->operands[1], type);
    emit_warp(lw, reduce_lanes, reduction, UNIT_INT, traits, (Operand[]){destination(lw, &in->operands[0], type)}, 1,
              src, 2);
}

void lower_elect(Lowering *lw, const PtxInstruction *in) {
    Operand dst[2], members;
    u8 traits = take_members(lw, in, 0, &members);
    if (paired_destinations(lw, &in->operands[0], TYPE_b32, dst) == 2 && traits)
        emit_warp(lw, elect_leader, 0, UNIT_INT, traits, dst, 2, &members, 1);
    else
        refuse(lw, GS_BAD_INPUT, in->spelling.start, "expected 'elect.sync lane|predicate, mask'");
}

void lower_activemask(Lowering *lw, const PtxInstruction *in) {
    require_type(lw, "b32");
    if (expect_operands(lw, 1))
        emit_warp(lw, active_lanes, 0, UNIT_INT, 0, (Operand[]){destination(lw, &in->operands[0], TYPE_b32)}, 1, NULL,
                  0);
}
