/* Asynchronous copies, which here are complete at once, and the barriers that wait for them. */
#include "sim/isa/async.h"
#include "frontend/ptx/lowering/instructions.h"

typedef struct {
    Access access;
    Operand address;
} Target;

static Target target_at(Lowering *lw, const PtxOperand *operand, Space space, u32 element_bytes, u32 elements) {
    Target target = {.access = {.space = space, .element_bytes = (u8)element_bytes, .elements = (u8)elements}};
    target.address = address_of(lw, operand, &target.access);
    return target;
}

/* Takes the space, order and scope too. */
static Target barrier_at(Lowering *lw, const PtxOperand *operand, Space space, MemoryOrder usual) {
    if (space != SPACE_GENERIC && space != SPACE_SHARED)
        refuse_instruction(lw);
    Target barrier = target_at(lw, operand, space, 8, 1);
    barrier.access.order = take_order(lw, "- - relaxed acquire release", usual);
    take_scope(lw, &barrier.access.scope);
    return barrier;
}

static void update_barrier(Lowering *lw, Target barrier, Operand *state, Operand arrivals, Operand bytes,
                           u32 modifiers) {
    barrier.access.update = mbarrier_update;
    barrier.access.modifiers = modifiers;
    Operand src[] = {barrier.address, compute(lw, ALU_pack_b64, arrivals, bytes)};
    emit_atomic(lw, barrier.access, state && state->kind != OPERAND_NONE ? state : NULL, src, 2);
}

static void complete_bytes(Lowering *lw, Target barrier, Operand bytes) {
    update_barrier(lw, barrier, NULL, imm32(0), compute(lw, ALU_sub_b32, imm32(0), bytes), 0);
}

/* mbarrier.arrive state, [barrier]{, count}, where with .expect_tx the count is of bytes */
static void lower_arrive(Lowering *lw, const PtxInstruction *in, u32 modifiers) {
    bool expects_bytes = take_modifier(lw, "expect_tx");
    bool has_count = take_modifier(lw, "noComplete") || expects_bytes || in->operand_count > 2;
    if (!expect_operands(lw, 2U + has_count))
        return;
    Target barrier = barrier_at(lw, &in->operands[1], take_space(lw), ORDER_RELEASE);
    Operand count = has_count ? source(lw, &in->operands[2], TYPE_u32) : imm32(1);
    Operand state = destination(lw, &in->operands[0], TYPE_b64);
    update_barrier(lw, barrier, &state, expects_bytes ? imm32(1) : count, expects_bytes ? count : imm32(0), modifiers);
}

/* mbarrier.test_wait done, [barrier], state{, time} */
static void lower_wait(Lowering *lw, const PtxInstruction *in, bool may_give_time) {
    bool by_parity = take_modifier(lw, "parity");
    if (!expect_operands(lw, may_give_time && in->operand_count > 3 ? 4 : 3))
        return;
    Target barrier = barrier_at(lw, &in->operands[1], take_space(lw), ORDER_ACQUIRE);
    Operand src[] = {temporary(lw, REG_64), source(lw, &in->operands[2], by_parity ? TYPE_u32 : TYPE_b64)};
    emit_load(lw, barrier.access, barrier.address, src);
    Operand done = compute_lane(lw, mbarrier_test, by_parity ? MBARRIER_PARITY : 0, REG_PRED, src, 2);
    emit_move(lw, destination(lw, &in->operands[0], TYPE_pred), done);
}

typedef enum { INIT, INVALIDATE, EXPECT, COMPLETE, ARRIVE, DROP, TEST_WAIT, TRY_WAIT, PENDING } BarrierOperation;

/* mbarrier.OPERATION [barrier]{, count} */
static void lower_upkeep(Lowering *lw, const PtxInstruction *in, BarrierOperation operation) {
    if (!expect_operands(lw, operation == INVALIDATE ? 1 : 2))
        return;
    Target barrier = barrier_at(lw, &in->operands[0], take_space(lw), operation < EXPECT ? ORDER_WEAK : ORDER_RELAXED);
    Operand count = operation == INVALIDATE ? imm32(0) : source(lw, &in->operands[1], TYPE_u32);
    if (operation == EXPECT)
        update_barrier(lw, barrier, NULL, imm32(0), count, 0);
    else if (operation == COMPLETE)
        complete_bytes(lw, barrier, count);
    else if (operation == INIT)
        emit_store(lw, barrier.access, barrier.address,
                   (Operand[]){compute_lane(lw, mbarrier_initial, 0, REG_64, &count, 1)});
}

void lower_mbarrier(Lowering *lw, const PtxInstruction *in) {
    BarrierOperation operation = (BarrierOperation)require_one_of(
        lw, "init inval expect_tx complete_tx arrive arrive_drop test_wait try_wait pending_count");
    require_type(lw, "b64");
    if (operation < ARRIVE) {
        lower_upkeep(lw, in, operation);
    } else if (operation < TEST_WAIT) {
        lower_arrive(lw, in, operation == DROP ? MBARRIER_DROP : 0);
    } else if (operation < PENDING) {
        lower_wait(lw, in, operation == TRY_WAIT);
    } else if (expect_operands(lw, 2)) {
        Operand state = source(lw, &in->operands[1], TYPE_b64);
        Operand pending = compute_lane(lw, mbarrier_pending, 0, REG_32, &state, 1);
        emit_move(lw, destination(lw, &in->operands[0], TYPE_u32), pending);
    }
}

static void load_if(Lowering *lw, Operand condition, Target from, Operand *words) {
    Guard guard = narrow_guard(lw, condition);
    emit_load(lw, from.access, from.address, words);
    restore_guard(lw, guard);
}

/* Only `size` bytes are read. That is nearly always all or none, and the rest takes the slow way. */
static void load_with_zero_fill(Lowering *lw, Target from, Operand size, Operand *words) {
    Operand whole = compute(lw, ALU_setp_eq_b32, size, imm32(4U * from.access.elements));
    load_if(lw, whole, from, words);
    Operand usual = compute(lw, ALU_or_pred, whole, compute(lw, ALU_setp_eq_b32, size, imm32(0)));
    Operand src[] = {add_offset(lw, from.address, (u64)from.access.offset), size};
    Guard guard = narrow_guard(lw, compute(lw, ALU_not_pred, usual));
    emit_warp(lw, load_partly, 0, UNIT_MEMORY, TRAIT_EFFECT, words, from.access.elements, src, 2);
    restore_guard(lw, guard);
}

/* cp.async.ca.shared.global [to], [from], size{, source size or ignore-source} */
static void lower_copy(Lowering *lw, const PtxInstruction *in) {
    bool caches_all = require_one_of(lw, "cg ca");
    require_one_of(lw, "shared shared::cta");
    require_one_of(lw, "global");
    u32 count = take_cache_hints(lw);
    if (count != 3 && count != 4)
        expect_operands(lw, 3 + in->operand_count - count);
    u32 size = refused(lw) ? 0 : literal(lw, &in->operands[2], 16);
    if (size != 16 && !(caches_all && (size == 4 || size == 8))) {
        refuse(lw, GS_BAD_INPUT, in->operands[2].text.start, "cp.async copies 16 bytes, or with .ca also 4 or 8");
        return;
    }
    Target to = target_at(lw, &in->operands[0], SPACE_SHARED, 4, size / 4);
    Target from = target_at(lw, &in->operands[1], SPACE_GLOBAL, 4, size / 4);
    to.access.hints = from.access.hints = HINT_ASYNC | (caches_all ? 0 : HINT_PAST_L1);
    const PtxOperand *limit = &in->operands[3];
    bool reads_all = count == 3 || (limit->kind == PTX_INTEGER && limit->bits == size);
    Operand words[4];
    temporaries(lw, words, size / 4, !reads_all);
    if (reads_all)
        emit_load(lw, from.access, from.address, words);
    else if (limit->type == TYPE_pred)
        load_if(lw, compute(lw, ALU_not_pred, source(lw, limit, TYPE_pred)), from, words);
    else
        load_with_zero_fill(lw, from, source(lw, limit, TYPE_u32), words);
    emit_store(lw, to.access, to.address, words);
}

/* A loop that moves 16 bytes at a time. */
static void copy_bytes(Lowering *lw, Target to, Target from, Operand size) {
    emit_fault_if(lw, compute(lw, ALU_setp_lt_u32, imm32(0), compute(lw, ALU_and_b32, size, imm32(15))),
                  FAULT_BULK_SIZE);
    Operand to_base = convert_class(lw, to.address, REG_64), from_base = convert_class(lw, from.address, REG_64);
    Operand end = convert_class(lw, size, REG_64), done = emit_move(lw, NO_OPERAND, imm64(0)), words[4];
    u32 head = lw->insns.count;
    Guard guard = narrow_guard(lw, compute(lw, ALU_setp_lt_u64, done, end));
    temporaries(lw, words, 4, true);
    emit_load(lw, from.access, compute(lw, ALU_add_b64, from_base, done), words);
    emit_store(lw, to.access, compute(lw, ALU_add_b64, to_base, done), words);
    emit_alu(lw, ALU_add_b64, done, done, imm64(16));
    emit(lw, (Insn){.opcode = OP_BRANCH, .unit = UNIT_MEMORY, .target = head});
    restore_guard(lw, guard);
    emit(lw, (Insn){.opcode = OP_NOP}); /* where the lanes meet again */
}

/* cp.async.bulk.TO.FROM [to], [from], size{, [barrier]} */
static void lower_bulk_copy(Lowering *lw, const PtxInstruction *in) {
    Space to_space = take_space(lw), from_space = take_space(lw);
    bool signals = require_one_of(lw, "bulk_group mbarrier::complete_tx::bytes");
    if (to_space != (signals ? SPACE_SHARED : SPACE_GLOBAL) ||
        (from_space != SPACE_SHARED && !(signals && from_space == SPACE_GLOBAL)))
        refuse_instruction(lw);
    if (!expect_hinted_operands(lw, 3U + signals))
        return;
    Target to = target_at(lw, &in->operands[0], to_space, 4, 4),
           from = target_at(lw, &in->operands[1], from_space, 4, 4);
    Operand size = source(lw, &in->operands[2], TYPE_u32);
    copy_bytes(lw, to, from, size);
    if (signals)
        complete_bytes(lw, barrier_at(lw, &in->operands[3], SPACE_SHARED, ORDER_RELEASE), size);
}

/* The arrival follows the thread's copies, so it is at once. Without .noinc it was first added to those expected. */
static void lower_copy_arrival(Lowering *lw, const PtxInstruction *in) {
    require_one_of(lw, "arrive");
    require_type(lw, "b64");
    Operand arrivals = imm32(take_modifier(lw, "noinc"));
    if (expect_operands(lw, 1))
        update_barrier(lw, barrier_at(lw, &in->operands[0], take_space(lw), ORDER_RELEASE), NULL, arrivals, imm32(0),
                       0);
}

void lower_cp(Lowering *lw, const PtxInstruction *in) {
    require_one_of(lw, "async");
    bool bulk = take_modifier(lw, "bulk");
    if (take_modifier(lw, "reduce tensor")) {
        refuse_instruction(lw);
    } else if (take_modifier(lw, "commit_group")) {
        if (expect_operands(lw, 0))
            emit(lw, (Insn){.opcode = OP_NOP, .copies = {.commits = true}});
    } else if (take_modifier(lw, "wait_all")) {
        if (expect_operands(lw, 0))
            emit(lw, (Insn){.opcode = OP_NOP, .copies = {.commits = true, .waits = true}});
    } else if (take_modifier(lw, "wait_group")) {
        take_modifier(lw, "read");
        if (expect_operands(lw, 1))
            emit(lw, (Insn){.opcode = OP_NOP,
                            .copies = {.waits = true, .groups_left = literal(lw, &in->operands[0], UINT32_MAX)}});
    } else if (bulk && take_modifier(lw, "prefetch")) {
        require_one_of(lw, "L2");
        require_one_of(lw, "global");
        expect_hinted_operands(lw, 2);
    } else if (bulk) {
        lower_bulk_copy(lw, in);
    } else if (take_modifier(lw, "mbarrier")) {
        lower_copy_arrival(lw, in);
    } else {
        lower_copy(lw, in);
    }
}
