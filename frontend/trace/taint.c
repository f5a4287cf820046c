#include "frontend/trace/taint.h"

#include "frontend/map.h"

#include <string.h>

enum {
    ALL_CAUSES = CAUSE_FLOAT_ATOMICS | CAUSE_ORDER | CAUSE_APPROXIMATE | CAUSE_UNREPEATABLE,
    GRID_BARRIER = 16, /* no cause: marks the address of the grid barrier, whose order never shows */
};

/* Memory that counts as one value. */
typedef struct {
    u8 causes;
    bool written;
} Cell;

typedef struct CellList {
    Cell *cell;
    struct CellList *next;
} CellList;

typedef struct {
    u8 control;      /* of the branches that decide whether it runs */
    u8 steering;     /* of its own branch, as far as that has been spread */
    bool after_wait; /* it may follow a lock or a poll */
} BlockTaint;

typedef struct {
    const Function *function;
    Flow flow;
    BlockTaint *blocks;
    u8 *registers; /* over all their definitions */
    u8 *latest;    /* of the last definition, which holds while `latest_pass` is the current block's */
    u64 *latest_pass;
    u8 results;
    BlockTaint callers;
    bool waits;
} FunctionTaint;

struct Taint {
    Arena arena;
    const Program *program;
    const LaunchResult *result;
    FunctionTaint *functions;
    Map allocations; /* address to Cell */
    Map touched;     /* Insn * to CellList */
    Cell shared, local;
    Cell global;    /* where there is no result */
    Cell unvisited; /* wherever the stores that did not run would have gone */
    u64 pass;       /* counts visits to blocks */
    bool changed;
};

static void add(Taint *taint, u8 *causes, u8 more) {
    taint->changed |= (more & ~*causes) != 0;
    *causes |= more;
}

static void set(Taint *taint, bool *flag, bool value) {
    taint->changed |= value && !*flag;
    *flag |= value;
}

static u8 operand_causes(const Taint *taint, const FunctionTaint *in, Operand operand) {
    if (operand.kind == OPERAND_SPECIAL && operand.value == SPECIAL_GRID_WORKSPACE)
        return GRID_BARRIER;
    if (operand.kind != OPERAND_REG)
        return 0;
    return in->latest_pass[operand.value] == taint->pass ? in->latest[operand.value] : in->registers[operand.value];
}

static void define(Taint *taint, FunctionTaint *in, const Insn *insn, u8 causes) {
    for (const Operand *dst = insn->dst; dst && dst < insn->dst + insn->dst_count; dst++) {
        if (dst->kind != OPERAND_REG)
            continue;
        u8 kept = insn->guard.kind == OPERAND_NONE ? 0 : operand_causes(taint, in, *dst);
        in->latest[dst->value] = causes | kept;
        in->latest_pass[dst->value] = taint->pass;
        add(taint, &in->registers[dst->value], causes);
    }
}

/* What an atomic's order does to the memory that it updates. */
static u8 update_causes(const Insn *insn) {
    switch (insn->access.atomic) {
    case ATOMIC_FLOAT_ADD: return CAUSE_FLOAT_ATOMICS;
    case ATOMIC_EXCHANGE:
    case ATOMIC_COMPARE_AND_SWAP: return CAUSE_ORDER;
    case ATOMIC_OTHER: return insn->src[1].kind == OPERAND_IMMEDIATE ? 0 : CAUSE_ORDER; /* equal updates commute */
    default: return 0;
    }
}

/* Returns the causes of the value that the access reads. */
static u8 access_cell(Taint *taint, const Insn *insn, const BlockTaint *block, Cell *cell, u8 inputs) {
    bool is_global = cell != &taint->shared && cell != &taint->local;
    bool raced = cell != &taint->local && cell->written &&
                 (block->after_wait || (is_global && insn->access.order != ORDER_WEAK));
    if (insn->opcode == OP_LOAD)
        return cell->causes | (raced ? CAUSE_ORDER : 0);
    set(taint, &cell->written, true);
    if (insn->opcode == OP_STORE) {
        add(taint, &cell->causes, inputs | (raced && cell != &taint->unvisited ? CAUSE_ORDER : 0));
        return 0;
    }
    add(taint, &cell->causes, inputs | (cell == &taint->unvisited ? 0 : update_causes(insn)));
    return cell->causes | CAUSE_ORDER;
}

static bool ran(const Taint *taint, const Insn *insn) {
    return !taint->result || taint->result->lines[insn->line].warp_instructions != 0;
}

static u8 access_memory(Taint *taint, const Insn *insn, const BlockTaint *block, u8 inputs) {
    Space space = insn->access.space;
    const CellList *list = map_get_bytes(&taint->touched, &insn, sizeof insn);
    /* A generic access that met global memory is taken to stay there. */
    bool elsewhere = space == SPACE_GENERIC && !list;
    u8 read = 0;
    if (space == SPACE_SHARED || elsewhere)
        read |= access_cell(taint, insn, block, &taint->shared, inputs);
    if (space == SPACE_LOCAL || elsewhere)
        read |= access_cell(taint, insn, block, &taint->local, inputs);
    if (!taint->result && (space == SPACE_GLOBAL || elsewhere))
        read |= access_cell(taint, insn, block, &taint->global, inputs);
    if (insn_writes_memory(insn) && !list && (space == SPACE_GLOBAL || (elsewhere && !ran(taint, insn))))
        access_cell(taint, insn, block, &taint->unvisited, inputs);
    for (; list; list = list->next)
        read |= access_cell(taint, insn, block, list->cell, inputs);
    return read;
}

/* Marks every block that can follow `from`. */
static void spread_wait(Taint *taint, FunctionTaint *in, u32 from) {
    set(taint, &in->waits, true);
    Indices pending = {0};
    VEC_PUSH(&pending, from);
    while (pending.count) {
        u32 index = pending.items[--pending.count];
        if (in->blocks[index].after_wait)
            continue;
        set(taint, &in->blocks[index].after_wait, true);
        FOR_EACH(next, &in->flow.blocks[index].successors)
            VEC_PUSH(&pending, *next);
    }
    VEC_FREE(&pending);
}

static u8 call(Taint *taint, FunctionTaint *in, u32 block, const Insn *insn, u8 control) {
    bool indirect = insn->callee == NO_INDEX;
    u8 results = indirect ? operand_causes(taint, in, insn->src[insn->src_count - 1]) : 0;
    control |= results;
    for (u32 f = indirect ? 0 : insn->callee; f < (indirect ? taint->program->function_count : insn->callee + 1); f++) {
        FunctionTaint *callee = &taint->functions[f];
        if (indirect && !callee->function->address)
            continue;
        for (u32 i = 0; i < MIN(callee->function->param_count, insn->src_count); i++)
            add(taint, &callee->registers[callee->function->params[i].value], operand_causes(taint, in, insn->src[i]));
        add(taint, &callee->callers.control, control);
        set(taint, &callee->callers.after_wait, in->blocks[block].after_wait);
        if (callee->waits)
            spread_wait(taint, in, block);
        results |= callee->results;
    }
    return control | results;
}

/* Marks the blocks between a branch and the place where its paths meet again. Visiting the lowest pending block first,
 * they have met once only one is pending and no path has left the function. */
static void spread_control(Taint *taint, FunctionTaint *in, u32 branch, u8 causes) {
    enum { UNSEEN, PENDING, DONE };
    u8 *states = NEW_ARRAY(u8, in->flow.count);
    u32 pending = 0, lowest = in->flow.count;
    for (u32 index = branch, left = 0;;) {
        const FlowBlock *block = &in->flow.blocks[index];
        Opcode last = in->function->insns[block->end - 1].opcode;
        left |= last == OP_RETURN || last == OP_EXIT;
        FOR_EACH(next, &block->successors) {
            if (states[*next] != UNSEEN)
                continue;
            states[*next] = PENDING;
            pending++;
            lowest = MIN(lowest, *next);
        }
        if (pending <= !left)
            break;
        while (states[lowest] != PENDING)
            lowest++;
        states[index = lowest] = DONE;
        pending--;
        add(taint, &in->blocks[index].control, causes);
    }
    if (states[branch] == DONE && causes & CAUSE_ORDER) /* a loop that ends when other threads let it */
        spread_wait(taint, in, branch);
    free(states);
}

static u8 own_causes(const Taint *taint, const Insn *insn) {
    if (!ran(taint, insn))
        return 0;
    return (insn->traits & TRAIT_APPROXIMATE ? CAUSE_APPROXIMATE : 0) |
           (insn->traits & TRAIT_UNREPEATABLE || insn->opcode == OP_CLOCK ? CAUSE_UNREPEATABLE : 0);
}

static void visit_insn(Taint *taint, FunctionTaint *in, u32 index, const Insn *insn) {
    BlockTaint *block = &in->blocks[index];
    u8 guard = operand_causes(taint, in, insn->guard) & ALL_CAUSES, sources = 0;
    for (u32 i = 0; i < insn->src_count; i++)
        sources |= operand_causes(taint, in, insn->src[i]);
    u8 causes = block->control | guard | sources | own_causes(taint, insn);
    if (insn->opcode == OP_LOAD || insn_writes_memory(insn))
        causes = sources & GRID_BARRIER ? 0 : causes | access_memory(taint, insn, block, causes);
    else if (insn->unit == UNIT_TEXTURE && !insn->dst_count) /* a surface leaves no touches */
        add(taint, &taint->unvisited.causes, causes);
    else if (insn->opcode == OP_CALL)
        causes = call(taint, in, index, insn, block->control | guard);
    define(taint, in, insn, causes);

    for (u32 i = 0; insn->opcode == OP_RETURN && i < in->function->result_count; i++)
        add(taint, &in->results, causes | operand_causes(taint, in, in->function->results[i]));
    u8 steering = insn_transfers_control(insn) && insn->opcode != OP_TRAP ? (guard | sources) & ALL_CAUSES : 0;
    if (steering & ~block->steering) {
        block->steering |= steering;
        spread_control(taint, in, index, block->steering);
    }
}

static void visit_function(Taint *taint, FunctionTaint *in) {
    for (u32 b = 0; b < in->flow.count; b++) {
        taint->pass++;
        add(taint, &in->blocks[b].control, in->callers.control);
        set(taint, &in->blocks[b].after_wait, in->callers.after_wait);
        for (u32 i = in->flow.blocks[b].first; i < in->flow.blocks[b].end; i++)
            visit_insn(taint, in, b, &in->function->insns[i]);
    }
}

static void index_touches(Taint *taint) {
    for (u32 i = 0; taint->result && i < taint->result->touch_count; i++) {
        const Touch *touch = &taint->result->touches[i];
        void **cell = map_slot_bytes(&taint->allocations, &touch->allocation_address, sizeof(u64));
        if (!*cell)
            *cell = ARENA_ARRAY(&taint->arena, Cell, 1);
        void **list = map_slot_bytes(&taint->touched, &touch->insn, sizeof touch->insn);
        *list = arena_copy(&taint->arena, &(CellList){*cell, *list}, 1, sizeof(CellList));
    }
}

Taint *taint_analyse(const Program *program, const LaunchResult *result) {
    Taint *taint = NEW(Taint);
    Arena *arena = &taint->arena;
    taint->program = program;
    taint->result = result;
    taint->functions = ARENA_ARRAY(arena, FunctionTaint, program->function_count);
    for (u32 f = 0; f < program->function_count; f++) {
        const Function *function = &program->functions[f];
        Flow flow = flow_build(function);
        taint->functions[f] = (FunctionTaint){.function = function,
                                              .flow = flow,
                                              .blocks = ARENA_ARRAY(arena, BlockTaint, flow.count),
                                              .registers = ARENA_ARRAY(arena, u8, function->reg_count),
                                              .latest = ARENA_ARRAY(arena, u8, function->reg_count),
                                              .latest_pass = ARENA_ARRAY(arena, u64, function->reg_count)};
    }
    index_touches(taint);
    do {
        taint->changed = false;
        for (u32 f = 0; f < program->function_count; f++)
            visit_function(taint, &taint->functions[f]);
    } while (taint->changed);
    return taint;
}

void taint_destroy(Taint *taint) {
    if (!taint)
        return;
    for (u32 f = 0; f < taint->program->function_count; f++)
        flow_free(&taint->functions[f].flow);
    map_free(&taint->allocations);
    map_free(&taint->touched);
    arena_free(&taint->arena);
    free(taint);
}

u32 taint_causes(const Taint *taint, u64 allocation_address) {
    const Cell *cell = map_get_bytes(&taint->allocations, &allocation_address, sizeof allocation_address);
    return (cell && cell->written ? cell : &taint->unvisited)->causes & ALL_CAUSES;
}

void taint_varying_branches(const Taint *taint, Indices *ptx_lines) {
    for (const FunctionTaint *in = taint->functions; in < taint->functions + taint->program->function_count; in++)
        for (u32 b = 0; b < in->flow.count; b++)
            if (in->blocks[b].steering | in->blocks[b].control)
                VEC_PUSH(ptx_lines, in->function->insns[in->flow.blocks[b].end - 1].ptx_line);
}
