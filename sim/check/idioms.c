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

enum { DECIDES_BRANCH = 1, ENDS_LOOP = 2, MAY_DECIDE = 4 /* it leaves for a call, a return or the block's memory */ };

static void mark_escapes(const Function *function, u8 *marks) {
    add_marks(marks, function->results, function->result_count, MAY_DECIDE);
    FOR_EACH_INSN(insn, function) {
        add_marks(marks, &insn->guard, 1, MAY_DECIDE);
        if (insn->opcode == OP_CALL)
            add_marks(marks, insn->src, insn->src_count, MAY_DECIDE);
        if (insn->opcode == OP_STORE && insn->access.space != SPACE_GLOBAL)
            add_marks(marks, insn->src + 1, insn->src_count - 1, MAY_DECIDE);
    }
}

static u8 *find_deciders(const Function *function) {
    u8 *marks = NEW_ARRAY(u8, function->reg_count);
    Flow flow = flow_build(function);
    for (u32 i = 0; i < flow.count; i++)
        add_marks(marks, &function->insns[flow.blocks[i].end - 1].guard, 1,
                  DECIDES_BRANCH | (leaves_loop(&flow, i) ? ENDS_LOOP : 0));
    flow_free(&flow);
    mark_escapes(function, marks);
    for (bool changed = true; changed;) {
        changed = false;
        for (const Insn *insn = function->insns + function->insn_count; insn-- > function->insns;)
            if (computes(insn))
                changed |= add_marks(marks, insn->src, insn->src_count, marks_of(marks, insn->dst, insn->dst_count));
    }
    return marks;
}

/* What the volatile loads of each line decide. The compiler copies a loop's first test in front of it, so a line
 * counts as a whole. */
static Store find_uses(const Function *function) {
    u8 *deciders = find_deciders(function);
    Store uses = {0};
    FOR_EACH_INSN(insn, function)
        if (is_volatile(insn, OP_LOAD))
            *(u8 *)store_obtain(&uses, insn->line, 1) |= marks_of(deciders, insn->dst, insn->dst_count);
    free(deciders);
    return uses;
}

static bool is_load_without(const Store *uses, const Insn *insn, u8 use) {
    return is_volatile(insn, OP_LOAD) && !(*(const u8 *)store_find(uses, insn->line) & use);
}

static bool is_comparison(const Insn *insn) {
    return computes(insn) && insn->dst_count && insn->dst[0].reg_class == REG_PRED && insn->src_count == 2 &&
           insn->src[0].reg_class != REG_PRED;
}

/* Marks, with a bit for its space, what is computed from an unpolled load or compared with it, as a new maximum is. */
static u8 *find_dependents(const Function *function, const Store *uses) {
    u8 *marks = NEW_ARRAY(u8, function->reg_count);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_INSN(insn, function) {
            u8 sources = computes(insn) ? marks_of(marks, insn->src, insn->src_count) : 0;
            if (is_load_without(uses, insn, ENDS_LOOP))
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
        has_volatile |= is_volatile(insn, OP_LOAD) || is_volatile(insn, OP_STORE);
    if (!has_volatile)
        return;
    Store uses = find_uses(function);
    u8 *dependents = find_dependents(function, &uses);
    FOR_EACH_INSN(insn, function) {
        AccessClass *class = &insns[insn - function->insns].class;
        class->peeks = is_load_without(&uses, insn, ENDS_LOOP);
        class->carries_data = is_volatile(insn, OP_STORE) || is_load_without(&uses, insn, DECIDES_BRANCH);
        if (is_volatile(insn, OP_STORE))
            class->updates = marks_of(dependents, insn->src + 1, insn->src_count - 1) >> insn->access.space & 1;
    }
    free(dependents);
    store_free(&uses);
}

/* A slot in a queue, say, which tells its thread nothing about who came before. */
void find_peeking_atomics(const Function *function, OpPlan *insns) {
    u8 *deciders = NULL;
    FOR_EACH_INSN(insn, function) {
        if (insn->opcode != OP_ATOMIC)
            continue;
        deciders = deciders ? deciders : find_deciders(function);
        insns[insn - function->insns].class.peeks = !marks_of(deciders, insn->dst, insn->dst_count);
    }
    free(deciders);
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
