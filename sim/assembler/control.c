/* Which branches the machine code keeps. */
#include "sim/assembler/analysis.h"

enum {
    MAX_PREDICATED = 8,       /* machine instructions that one branch may skip and still become predicates */
    MAX_PREDICATED_SPAN = 64, /* Insns that are looked at for it */
    MAX_UNROLLED_BODY = 50,   /* machine instructions */
};

/* The first and the last branch that lead to an instruction; `last` is one past, and 0 if there is none. */
typedef struct {
    u32 first, last;
} Entries;

static void add_entry(Entries *entries, u32 from) {
    entries->first = entries->last ? entries->first : from;
    entries->last = from + 1;
}

static Entries *find_entries(Analysis *analysis) {
    const Function *function = analysis->function;
    Entries *entries = ARENA_ARRAY(&analysis->scratch, Entries, function->insn_count);
    for (u32 i = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        if (insn->opcode == OP_BRANCH)
            add_entry(&entries[insn->target], i);
        for (u32 k = 0; insn->opcode == OP_SWITCH && k < insn->table.count; k++)
            add_entry(&entries[insn->table.targets[k]], i);
    }
    return entries;
}

static bool ends_machine_block(const Analysis *analysis, u32 index) {
    const Insn *insn = &analysis->function->insns[index];
    return analysis->machine[index].code.branches || insn->opcode == OP_CALL ||
           (insn_transfers_control(insn) && !analysis->machine[index].predicated);
}

/* Where the short `if` that starts with this branch ends, or 0 if it is none. */
static u32 short_if_end(const Analysis *analysis, const Entries *entries, u32 branch) {
    const Insn *insns = analysis->function->insns;
    u32 end = insns[branch].target, size = 0;
    for (u32 i = branch + 1; i < end; i++) {
        bool skips = insns[i].opcode == OP_BRANCH && insns[i].target > i;
        bool entered = entries[i].last && (entries[i].first < branch || entries[i].last > i);
        if (i - branch > MAX_PREDICATED_SPAN || entered || insns[i].opcode == OP_BARRIER ||
            insns[i].traits & TRAIT_MEMBER_MASK || (!skips && ends_machine_block(analysis, i)))
            return 0;
        end = skips ? MAX(end, insns[i].target) : end;
        size += skips ? 0 : analysis->machine[i].code.count;
    }
    return end > branch && size <= MAX_PREDICATED ? end : 0;
}

static void predicate_branches(Analysis *analysis, const Entries *entries) {
    for (u32 i = 0; i < analysis->function->insn_count; i++) {
        const Insn *insn = &analysis->function->insns[i];
        u32 end =
            insn->opcode == OP_BRANCH && !analysis->machine[i].predicated ? short_if_end(analysis, entries, i) : 0;
        for (u32 k = i; k < end; k++) {
            analysis->machine[k].predicated = true;
            if (analysis->function->insns[k].opcode == OP_BRANCH)
                analysis->machine[k].code = (Expansion){0};
        }
    }
}

/* Conditions are numbered from 1 for each piece of a short `if`, and 0 stands for all of the block's lanes. */
static void find_blocks(Analysis *analysis, const Entries *entries) {
    const Function *function = analysis->function;
    const MachineInsn *machine = analysis->machine;
    analysis->starts_block = ARENA_ARRAY(&analysis->scratch, bool, function->insn_count);
    analysis->condition = ARENA_ARRAY(&analysis->scratch, u32, function->insn_count);
    for (u32 i = 1, piece = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        bool jumped_to =
            entries[i].last && !(machine[entries[i].first].predicated && machine[entries[i].last - 1].predicated);
        analysis->starts_block[i] = jumped_to || ends_machine_block(analysis, i - 1);
        piece += entries[i].last || insn[-1].opcode == OP_BRANCH;
        analysis->condition[i] = machine[i].predicated ? piece : 0;
        if (insn->guard.kind != OPERAND_NONE)
            analysis->condition[i] += (u32)(2 * insn->guard.value + insn->guard_negated + 1) * function->insn_count;
    }
}

/* The instruction between `first` and `end` that last writes a register, or NULL. */
static const Insn *writer(const Insn *first, const Insn *end, Operand reg) {
    for (const Insn *insn = end; reg.kind == OPERAND_REG && insn-- > first;)
        if (insn->dst_count && insn->dst[0].kind == OPERAND_REG && insn->dst[0].value == reg.value)
            return insn;
    return NULL;
}

static bool adds_constant(const Insn *insn) {
    return insn && insn->opcode == OP_ALU && insn->alu == ALU_add_b32 && insn->src[1].kind == OPERAND_IMMEDIATE;
}

/* The comparison that ends a small loop of one block which counts in constant steps; NULL for any other loop. */
static const Insn *counting_test(const Analysis *analysis, u32 branch) {
    const Insn *last = &analysis->function->insns[branch], *first = &analysis->function->insns[last->target];
    u32 size = 0;
    for (u32 i = branch; i > last->target; i--) {
        size += analysis->machine[i - 1].code.count;
        if (analysis->starts_block[i] || size > MAX_UNROLLED_BODY)
            return NULL;
    }
    const Insn *test = writer(first, last, last->guard);
    if (!test || test->opcode != OP_ALU || test->src_count != 2)
        return NULL;
    const Insn *left = writer(first, last, test->src[0]), *right = writer(first, last, test->src[1]);
    return (left ? !right && adds_constant(left) : adds_constant(right)) ? test : NULL;
}

void shape_control(Analysis *analysis) {
    const Entries *entries = find_entries(analysis);
    const Insn *insns = analysis->function->insns;
    predicate_branches(analysis, entries);
    find_blocks(analysis, entries);
    for (u32 i = 0; i < analysis->function->insn_count; i++) {
        if (insns[i].opcode != OP_BRANCH || insns[i].target >= i || insns[insns[i].target].traits & TRAIT_KEEPS_LOOP)
            continue;
        const Insn *test = counting_test(analysis, i);
        analysis->machine[i].unrolled = test != NULL;
        analysis->machine[i].splits_tail = test && test->alu != ALU_setp_lt_u32 && test->alu != ALU_setp_le_u32;
    }
}
