/* Special registers and time. */
#include "frontend/ptx/lowering/instructions.h"

enum { KHZ_PER_GHZ = 1000000 };

static u64 nanoseconds_to_ticks(const u64 *src, u32 clock_khz) {
    enum { LONGEST_SLEEP = 1000000 };
    return MIN((u64)(u32)src[0], LONGEST_SLEEP) * clock_khz / KHZ_PER_GHZ;
}

static u64 ticks_to_nanoseconds(const u64 *src, u32 clock_khz) {
    return (u64)((unsigned __int128)src[0] * KHZ_PER_GHZ / clock_khz);
}

static u32 clock_khz(const Lowering *lw) {
    return MAX((u32)lw->decoder->variables->device->options.gpu.clock_khz, 1);
}

static Operand emit_clock(Lowering *lw, Operand *ticks_to_sleep) {
    Operand now = temporary(lw, REG_64);
    emit(lw, (Insn){.opcode = OP_CLOCK,
                    .unit = UNIT_SPECIAL,
                    .traits = ticks_to_sleep ? 0 : TRAIT_UNREPEATABLE,
                    .dst = &now,
                    .dst_count = 1,
                    .src = ticks_to_sleep,
                    .src_count = ticks_to_sleep != NULL});
    return now;
}

void lower_nanosleep(Lowering *lw, const PtxInstruction *in) {
    require_type(lw, "u32");
    if (!expect_operands(lw, 1))
        return;
    Operand time = source(lw, &in->operands[0], TYPE_u32);
    emit_clock(lw, (Operand[]){compute_lane(lw, nanoseconds_to_ticks, clock_khz(lw), REG_64, &time, 1)});
}

static Operand fixed(Lowering *lw, u32 value) {
    (void)lw;
    return imm32(value);
}

static Operand never(Lowering *lw, u32 unused) {
    (void)lw, (void)unused;
    return immediate(REG_PRED, 0);
}

static Operand from_engine(Lowering *lw, u32 which) {
    (void)lw;
    return special((Special)which, REG_32);
}

/* Where a warp runs is the hardware's choice, and so is a launch's number. */
static Operand placed(Lowering *lw, u32 which) {
    Operand value = emit_move(lw, NO_OPERAND, special((Special)which, which == SPECIAL_GRID_ID ? REG_64 : REG_32));
    VEC_LAST(&lw->insns).traits = TRAIT_UNREPEATABLE;
    return value;
}

enum { WHOLE, LOW, HIGH };

static Operand part_of(Lowering *lw, Operand value, u32 part) {
    return part == WHOLE ? value : compute(lw, part == LOW ? ALU_low_b32 : ALU_high_b32, value);
}

static Operand clock_ticks(Lowering *lw, u32 part) {
    return part_of(lw, emit_clock(lw, NULL), part);
}

static Operand global_timer(Lowering *lw, u32 part) {
    Operand ticks = emit_clock(lw, NULL);
    return part_of(lw, compute_lane(lw, ticks_to_nanoseconds, clock_khz(lw), REG_64, &ticks, 1), part);
}

static Operand grid_workspace(Lowering *lw, u32 part) {
    return part_of(lw, special(SPECIAL_GRID_WORKSPACE, REG_64), part);
}

static Operand lanes_from(Lowering *lw, u32 pattern) {
    return compute(lw, ALU_shl_b32, imm32(pattern), special(SPECIAL_LANE, REG_32));
}

static Operand lanes_below(Lowering *lw, u32 bound) {
    return add_offset(lw, lanes_from(lw, bound), ALL_LANES);
}

/* Cooperative groups keep the state of tiles wider than a warp here, so a kernel that asks may use it. */
static Operand reserved_shared(Lowering *lw, u32 offset) {
    Program *program = lw->decoder->program;
    if (program->shared_start)
        VEC_PUSH(&lw->decoder->shared_variables,
                 (Variable){.name = "reserved shared memory", .size = RESERVED_SHARED_BYTES});
    program->shared_start = 0;
    return imm32(offset);
}

static Operand total_shared(Lowering *lw, u32 unused) {
    enum { ALLOCATION_UNIT = 128 };
    (void)unused;
    Operand dynamic = special(SPECIAL_DYNAMIC_SHARED_BYTES, REG_32);
    u32 fixed_bytes = assume_dynamic_shared_start(lw->decoder, 1) - RESERVED_SHARED_BYTES;
    return compute(lw, ALU_and_b32, add_offset(lw, dynamic, fixed_bytes + ALLOCATION_UNIT - 1),
                   imm32(-ALLOCATION_UNIT));
}

typedef struct {
    const char *name;
    Operand (*read)(Lowering *lw, u32 argument);
    u32 argument;
    bool has_axes;
} SpecialRegister;

/* Each block is a cluster of its own. */
static const SpecialRegister SPECIAL_REGISTERS[] = {
    {"%tid", from_engine, SPECIAL_THREAD_X, true},
    {"%ntid", from_engine, SPECIAL_BLOCK_DIM_X, true},
    {"%ctaid", from_engine, SPECIAL_BLOCK_X, true},
    {"%nctaid", from_engine, SPECIAL_GRID_DIM_X, true},
    {"%laneid", from_engine, SPECIAL_LANE, false},
    {"%warpid", placed, SPECIAL_WARP, false},
    {"%nwarpid", from_engine, SPECIAL_WARPS_PER_SM, false},
    {"%smid", placed, SPECIAL_SM, false},
    {"%nsmid", from_engine, SPECIAL_SM_COUNT, false},
    {"%gridid", placed, SPECIAL_GRID_ID, false},
    {"%lanemask_eq", lanes_from, 1, false},
    {"%lanemask_ge", lanes_from, ALL_LANES, false},
    {"%lanemask_gt", lanes_from, ALL_LANES - 1, false},
    {"%lanemask_lt", lanes_below, 1, false},
    {"%lanemask_le", lanes_below, 2, false},
    {"%clock", clock_ticks, LOW, false},
    {"%clock_hi", clock_ticks, HIGH, false},
    {"%clock64", clock_ticks, WHOLE, false},
    {"%globaltimer", global_timer, WHOLE, false},
    {"%globaltimer_lo", global_timer, LOW, false},
    {"%globaltimer_hi", global_timer, HIGH, false},
    {"%envreg1", grid_workspace, HIGH, false},
    {"%envreg2", grid_workspace, LOW, false},
    {"%dynamic_smem_size", from_engine, SPECIAL_DYNAMIC_SHARED_BYTES, false},
    {"%total_smem_size", total_shared, 0, false},
    {"%reserved_smem_offset_begin", reserved_shared, 0, false},
    {"%reserved_smem_offset_0", reserved_shared, 0, false},
    {"%reserved_smem_offset_1", reserved_shared, 0, false},
    {"%reserved_smem_offset_end", reserved_shared, 288, false},
    {"%reserved_smem_offset_cap", reserved_shared, RESERVED_SHARED_BYTES, false},
    {"%is_explicit_cluster", never, 0, false},
    {"%clusterid", from_engine, SPECIAL_BLOCK_X, true},
    {"%nclusterid", from_engine, SPECIAL_GRID_DIM_X, true},
    {"%cluster_ctaid", fixed, 0, true},
    {"%cluster_nctaid", fixed, 1, true},
    {"%cluster_ctarank", fixed, 0, false},
    {"%cluster_nctarank", fixed, 1, false},
};

static bool starts_with(Text text, const char *prefix) {
    return text.length > strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

Operand special_register_value(Lowering *lw, const PtxOperand *operand) {
    Text name = operand->text;
    for (u32 i = 0; i < COUNT_OF(SPECIAL_REGISTERS); i++) {
        const SpecialRegister *row = &SPECIAL_REGISTERS[i];
        if (!text_is(name, row->name))
            continue;
        int axis = operand->selector.length ? text_among(operand->selector, "x y z w") : -1;
        if (row->has_axes ? axis < 0 : operand->selector.length > 0)
            refuse(lw, GS_BAD_INPUT, name.start, "%s %s", row->name,
                   row->has_axes ? "needs .x, .y or .z" : "is no vector");
        if (axis == 3)
            return imm32(0);
        return row->read(lw, row->argument + (row->read == from_engine ? (u32)MAX(axis, 0) : 0));
    }
    if (starts_with(name, "%envreg") || starts_with(name, "%pm") || text_is(name, "%aggr_smem_size") ||
        text_is(name, "%current_graph_exec"))
        refuse(lw, GS_UNSUPPORTED, name.start, "unsupported special register %.*s", TEXT_ARGS(name));
    return NO_OPERAND;
}
