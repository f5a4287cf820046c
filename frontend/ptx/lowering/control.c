/* Branches, barriers and the ends of threads. */
#include "frontend/ptx/lowering/instructions.h"
#include "sim/isa/collective.h"

static Insn *emit_control(Lowering *lw, Opcode opcode, Operand *src, u32 src_count) {
    return emit(lw, (Insn){.opcode = opcode, .unit = UNIT_CONTROL, .src = src, .src_count = src_count});
}

void lower_bra(Lowering *lw, const PtxInstruction *in) {
    take_modifier(lw, "uni");
    if (!expect_operands(lw, 1))
        return;
    VEC_PUSH(&lw->jumps, (Jump){in->operands[0].text, NO_INDEX, lw->scopes.current, lw->insns.count, NULL});
    emit_control(lw, OP_BRANCH, NULL, 0);
}

void lower_brx(Lowering *lw, const PtxInstruction *in) {
    require_one_of(lw, "idx");
    take_modifier(lw, "uni");
    if (!expect_operands(lw, 2))
        return;
    const PtxOperand *list = &in->operands[1];
    if (list->kind != PTX_SYMBOL || list->symbol->kind != SYMBOL_BRANCH_TARGETS) {
        refuse(lw, GS_BAD_INPUT, list->text.start, "no .branchtargets list '%.*s' is declared above",
               TEXT_ARGS(list->text));
        return;
    }
    Insn *insn = emit_control(lw, OP_SWITCH, (Operand[]){source(lw, &in->operands[0], TYPE_u32)}, 1);
    insn->table.targets = list->symbol->targets;
    insn->table.count = list->symbol->count;
}

void resolve_jumps(Lowering *lw) {
    FOR_EACH(jump, &lw->jumps) {
        if (refused(lw))
            return;
        char *numbered = jump->number == NO_INDEX ? NULL : must_format("%.*s%u", TEXT_ARGS(jump->label), jump->number);
        Text name = numbered ? text_of(numbered) : jump->label;
        u32 member = 0;
        const Symbol *label = scope_lookup(&lw->scopes, jump->scope, name, &member);
        if (!jump->slot)
            jump->slot = &lw->insns.items[jump->insn].target;
        if (label && label->kind == SYMBOL_LABEL)
            *jump->slot = label->index;
        else
            refuse(lw, GS_BAD_INPUT, jump->label.start, "no label '%.*s' is in scope", TEXT_ARGS(name));
        free(numbered);
    }
}

void lower_ret(Lowering *lw, const PtxInstruction *in) {
    (void)in;
    take_modifier(lw, "uni");
    if (expect_operands(lw, 0))
        emit_return(lw);
}

void lower_exit(Lowering *lw, const PtxInstruction *in) {
    (void)in;
    if (expect_operands(lw, 0))
        emit_control(lw, OP_EXIT, NULL, 0);
}

void lower_trap(Lowering *lw, const PtxInstruction *in) {
    (void)in;
    if (expect_operands(lw, 0))
        emit_control(lw, OP_TRAP, NULL, 0);
}

/* With no debugger attached, a breakpoint ends the launch. */
void lower_brkpt(Lowering *lw, const PtxInstruction *in) {
    lower_trap(lw, in);
}

static void lower_warp_barrier(Lowering *lw, const PtxInstruction *in) {
    require_one_of(lw, "sync");
    if (expect_operands(lw, 1))
        emit_warp(lw, warp_sync, 0, UNIT_CONTROL, TRAIT_MEMBER_MASK | TRAIT_EFFECT | TRAIT_SYNCS_MEMORY, NULL, 0,
                  (Operand[]){source(lw, &in->operands[0], TYPE_b32)}, 1);
}

/* A block is a cluster of its own, and its threads meet where they wait. */
static void lower_cluster_barrier(Lowering *lw) {
    bool waits = require_one_of(lw, "arrive wait");
    take_one_of(lw, waits ? "acquire" : "release relaxed");
    take_modifier(lw, "aligned");
    if (expect_operands(lw, 0) && waits)
        emit_control(lw, OP_BARRIER, (Operand[]){imm32(0), imm32(0)}, 2)->barrier = BARRIER_SYNC;
}

/* bar.sync a{, b}, bar.arrive a, b and bar.red d, a{, b}, {!}c */
void lower_bar(Lowering *lw, const PtxInstruction *in) {
    if (take_modifier(lw, "warp")) {
        lower_warp_barrier(lw, in);
        return;
    }
    if (take_modifier(lw, "cluster")) {
        lower_cluster_barrier(lw);
        return;
    }
    take_modifier(lw, "cta");
    take_modifier(lw, "aligned");
    BarrierKind kind = (BarrierKind)require_one_of(lw, "sync arrive red");
    bool reduces = kind == BARRIER_COUNT;
    if (reduces)
        kind = (BarrierKind)(BARRIER_COUNT + require_one_of(lw, "popc and or"));
    PtxType type = reduces ? require_type(lw, kind == BARRIER_COUNT ? "u32" : "pred") : TYPE_NONE;
    u32 least = reduces ? 3 : 1;
    bool has_count = in->operand_count > least || kind == BARRIER_ARRIVE;
    if (!expect_operands(lw, least + has_count))
        return;
    Operand dst = NO_OPERAND, src[3] = {source(lw, &in->operands[reduces], TYPE_u32), imm32(0)};
    if (has_count)
        src[1] = source(lw, &in->operands[reduces + 1], TYPE_u32);
    if (reduces) {
        src[2] = source(lw, &in->operands[in->operand_count - 1], TYPE_pred);
        dst = destination(lw, &in->operands[0], type);
    }
    emit(lw, (Insn){.opcode = OP_BARRIER,
                    .unit = UNIT_CONTROL,
                    .barrier = kind,
                    .dst = &dst,
                    .dst_count = reduces,
                    .src = src,
                    .src_count = 2U + reduces});
}

void lower_barrier(Lowering *lw, const PtxInstruction *in) {
    lower_bar(lw, in);
}

/* Signals a profiler, and none is attached. */
void lower_pmevent(Lowering *lw, const PtxInstruction *in) {
    take_modifier(lw, "mask");
    if (expect_operands(lw, 1))
        source(lw, &in->operands[0], TYPE_u32);
}

/* A launch starts only when those that it depends on have ended, which leaves nothing to signal or wait for. */
void lower_griddepcontrol(Lowering *lw, const PtxInstruction *in) {
    (void)in;
    require_one_of(lw, "launch_dependents wait");
    expect_operands(lw, 0);
}

/* Moves registers between warps, and here each has all it needs. */
void lower_setmaxnreg(Lowering *lw, const PtxInstruction *in) {
    require_one_of(lw, "inc dec");
    require_one_of(lw, "sync");
    require_one_of(lw, "aligned");
    require_type(lw, "u32");
    if (expect_operands(lw, 1))
        source(lw, &in->operands[0], TYPE_u32);
}
