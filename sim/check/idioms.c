/* Recognises what a programmer meant by some loads and stores. */
#include "sim/check/plan.h"
#include "sim/flow.h"

enum { RECORD_REACH = 8 }; /* instructions between two loads of one struct */

#define FOR_EACH_INSN(insn, function) \
    for (const Insn *insn = (function)->insns; insn < (function)->insns + (function)->insn_count; insn++)

static bool is_volatile(const Insn *insn, Opcode opcode) {
    return insn->opcode == opcode && insn->access.order == ORDER_VOLATILE;
}

static bool computes(const Insn *insn) {
    return insn->opcode == OP_ALU || insn->opcode == OP_LANE || insn->opcode == OP_WARP || insn->opcode == OP_BARRIER;
}

/* `marks` has a set of bits for each register. */
static u8 marks_of(const u8 *marks, const Operand *operands, u32 count) {
    u8 all = 0;
    for (const Operand *operand = operands; operand < operands + count; operand++)
        all |= is_register_operand(operand) ? marks[operand->value] : 0;
    return all;
}

static bool add_marks(u8 *marks, const Operand *operands, u32 count, u8 added) {
    bool changed = false;
    for (const Operand *operand = operands; operand < operands + count; operand++) {
        if (is_register_operand(operand) && added & ~marks[operand->value]) {
            marks[operand->value] |= added;
            changed = true;
        }
    }
    return changed;
}

static bool leaves_loop(const Flow *flow, u32 index) {
    const FlowBlock *block = &flow->blocks[index];
    u32 header = block->loop_end ? index : block->loop;
    FOR_EACH(to, &block->successors)
        if (header != NO_INDEX && (*to < header || *to >= flow->blocks[header].loop_end))
            return true;
    return false;
}

/* Marks the registers that decide when a loop ends. */
static u8 *find_awaited(const Function *function) {
    u8 *marks = NEW_ARRAY(u8, function->reg_count);
    Flow flow = flow_build(function);
    for (u32 i = 0; i < flow.count; i++)
        if (leaves_loop(&flow, i))
            add_marks(marks, &function->insns[flow.blocks[i].end - 1].guard, 1, 1);
    flow_free(&flow);
    for (bool changed = true; changed;) {
        changed = false;
        for (const Insn *insn = function->insns + function->insn_count; insn-- > function->insns;)
            if (computes(insn))
                changed |= add_marks(marks, insn->src, insn->src_count, marks_of(marks, insn->dst, insn->dst_count));
    }
    return marks;
}

/* The compiler copies a loop's first test in front of it, so a line is polled as a whole. */
static void find_unpolled_loads(const Function *function, OpPlan *insns) {
    u8 *awaited = find_awaited(function);
    Store polled_lines = {0};
    FOR_EACH_INSN(insn, function)
    if (is_volatile(insn, OP_LOAD) && marks_of(awaited, insn->dst, insn->dst_count))
        store_obtain(&polled_lines, insn->line, 1);
    FOR_EACH_INSN(insn, function)
    insns[insn - function->insns].class.unpolled = is_volatile(insn, OP_LOAD) && !store_find(&polled_lines, insn->line);
    store_free(&polled_lines);
    free(awaited);
}

static bool is_comparison(const Insn *insn) {
    return computes(insn) && insn->dst_count && insn->dst[0].reg_class == REG_PRED && insn->src_count == 2 &&
           insn->src[0].reg_class != REG_PRED;
}

/* Marks, with a bit for its space, what is computed from an unpolled load or compared with it, as a new maximum is. */
static u8 *find_dependents(const Function *function, const OpPlan *insns) {
    u8 *marks = NEW_ARRAY(u8, function->reg_count);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INSN(insn, function) {
            u8 sources = computes(insn) ? marks_of(marks, insn->src, insn->src_count) : 0;
            if (insns[insn - function->insns].class.unpolled)
                sources = (u8)(1 << insn->access.space);
            changed |= add_marks(marks, insn->dst, insn->dst_count, sources);
        }
    }
    FOR_EACH_INSN(insn, function)
    if (is_comparison(insn))
        add_marks(marks, insn->src, 2, marks_of(marks, insn->src, 2));
    return marks;
}

void find_volatile_roles(const Function *function, OpPlan *insns) {
    bool has_volatile = false;
    FOR_EACH_INSN(insn, function)
    has_volatile |= is_volatile(insn, OP_LOAD);
    if (!has_volatile)
        return;
    find_unpolled_loads(function, insns);
    u8 *dependents = find_dependents(function, insns);
    FOR_EACH_INSN(insn, function)
    if (is_volatile(insn, OP_STORE))
        insns[insn - function->insns].class.updates =
            marks_of(dependents, insn->src + 1, insn->src_count - 1) >> insn->access.space & 1;
    free(dependents);
}

static bool are_adjacent_parts(const Insn *a, const Insn *b) {
    if (a->opcode != OP_LOAD || b->opcode != OP_LOAD || a->line != b->line || a->src[0].kind != b->src[0].kind ||
        a->src[0].value != b->src[0].value)
        return false;
    return a->access.offset + access_width(&a->access) == b->access.offset ||
           b->access.offset + access_width(&b->access) == a->access.offset;
}

void find_record_copies(const Function *function, OpPlan *insns) {
    for (u32 i = 0; i < function->insn_count; i++)
        for (u32 other = i + 1; other < MIN(i + RECORD_REACH, function->insn_count); other++)
            if (are_adjacent_parts(&function->insns[i], &function->insns[other]))
                insns[i].copies_record = insns[other].copies_record = true;
}
