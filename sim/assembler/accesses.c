/* The requests that accesses make in machine code: neighbouring words of shared memory go in one, and atomics take
 * one of several forms. */
#include "sim/assembler/analysis.h"

enum {
    WORD = 4,
    MAX_WORDS = 4,
    MAX_GROUPS = 256, /* that are open at once */
    SWAP_PASSES = 2,
    RETRY_PASSES = 3, /* a load and a swap */
};

/* Loads, or stores, within one aligned piece of shared memory. */
typedef struct {
    u64 unknown;
    s64 start;
    u32 condition;
    u32 members[MAX_WORDS]; /* the first instruction that loads each word, or the last that stores it */
    u8 words;               /* a bit for each that is needed */
} Group;

typedef struct {
    Analysis *analysis;
    Group groups[MAX_GROUPS];
    u32 count;
    bool stores; /* what the open groups hold: each kind ends the other's */
} Merger;

static Banking banking_for(bool writes, u32 width) {
    return (writes ? BANKS_WRITE_4 : BANKS_READ_4) + (width > WORD) + (width > 2 * WORD);
}

/* Makes one request of the group's words from `first` on. */
static void make_request(const Merger *merger, const Group *group, u32 first, u32 count) {
    u32 words = group->words & ((1U << count) - 1) << first, leader = group->members[lowest_bit(words)];
    FOR_EACH_BIT(word, words)
        leader = merger->stores ? MAX(leader, group->members[word]) : MIN(leader, group->members[word]);
    MachineInsn *machine = merger->analysis->machine;
    FOR_EACH_BIT(word, words)
        machine[group->members[word]].merged_into = leader;
    machine[leader].code.count = machine[leader].passes = ++machine[leader].requests;
    machine[leader].width = (u8)(count * WORD);
    machine[leader].banking = (u8)banking_for(merger->stores, count * WORD);
}

/* A load takes all four words even when it needs three. */
static void close_groups(Merger *merger) {
    for (const Group *group = merger->groups; group < merger->groups + merger->count; group++) {
        if (bit_count(group->words) >= (merger->stores ? MAX_WORDS : MAX_WORDS - 1)) {
            make_request(merger, group, 0, MAX_WORDS);
            continue;
        }
        for (u32 first = 0; first < MAX_WORDS; first += 2) {
            u32 pair = group->words >> first & 3;
            if (pair)
                make_request(merger, group, first + (pair == 2), bit_count(pair));
        }
    }
    merger->count = 0;
}

static Group *group_for(Merger *merger, Group key) {
    for (Group *group = merger->groups + merger->count; group-- > merger->groups;)
        if (group->unknown == key.unknown && group->start == key.start && group->condition == key.condition)
            return group;
    if (merger->count == MAX_GROUPS)
        close_groups(merger);
    merger->groups[merger->count] = key;
    return &merger->groups[merger->count++];
}

static void join_group(Merger *merger, u32 index) {
    Analysis *analysis = merger->analysis;
    const Insn *insn = &analysis->function->insns[index];
    Sum address = analysis->addresses[index];
    MachineInsn *machine = &analysis->machine[index];
    bool stores = insn->opcode == OP_STORE;
    if (stores != merger->stores || (stores && merger->count && merger->groups[0].unknown != address.unknown))
        close_groups(merger);
    merger->stores = stores;

    /* An access is aligned to its own width, whatever can be proved. */
    u32 piece = 1U << MIN(address.zeros, lowest_bit(MAX_WORDS * WORD));
    u32 offset = piece > machine->width ? (u32)address.constant & (piece - machine->width) : 0;
    Group *group = group_for(merger, (Group){address.unknown, (s64)((u64)address.constant - offset),
                                             .condition = analysis->condition[index]});
    for (u32 byte = 0; byte < machine->width; byte += WORD) {
        u32 word = (offset + byte) / WORD;
        if (!stores && !is_used(analysis, insn->dst[byte / insn->access.element_bytes]))
            continue;
        if (stores || !(group->words >> word & 1))
            group->members[word] = index;
        group->words |= 1U << word;
        machine->merged_into = group->members[word];
    }
    machine->code.count = machine->requests = machine->passes = 0;
}

static bool can_merge(const Insn *insn) {
    const Access *access = &insn->access;
    return insn->opcode != OP_ATOMIC && access->space == SPACE_SHARED && access->order == ORDER_WEAK &&
           !access->hints && access->element_bytes >= WORD &&
           access->element_bytes * access->elements <= MAX_WORDS * WORD;
}

/* Whether open groups must stay on their side of an instruction that joins none. */
static bool separates(const Merger *merger, const Insn *insn) {
    if (!insn_is_access(insn))
        return insn->opcode == OP_BARRIER || insn->opcode == OP_FENCE || insn->traits & TRAIT_SYNCS_MEMORY;
    const Access *access = &insn->access;
    return (access->space == SPACE_SHARED || access->space == SPACE_GENERIC) &&
           (merger->stores || insn->opcode != OP_LOAD || access->order != ORDER_WEAK);
}

/* Shared memory has 32-bit integer atomics alone, and one that counts the lanes of each address. */
static void shape_atomic(const Analysis *analysis, const Insn *insn, Sum address, MachineInsn *machine) {
    AtomicKind kind = insn->access.atomic;
    bool has_result = insn->dst_count && is_used(analysis, insn->dst[0]), is_word = machine->width == WORD;
    bool counts = kind == ATOMIC_ADD && is_word && !has_result && insn->src[1].kind == OPERAND_IMMEDIATE &&
                  insn->src[1].value == 1;
    machine->one_lane =
        !address.varies && kind >= ATOMIC_ADD && kind <= ATOMIC_MAX_UNSIGNED && (is_word || kind == ATOMIC_ADD);
    machine->banking = counts || machine->one_lane ? machine->banking : BANKS_SERIAL;
    if (kind == ATOMIC_COMPARE_AND_SWAP)
        machine->passes = SWAP_PASSES;
    else if (kind == ATOMIC_FLOAT_ADD || (!is_word && kind != ATOMIC_EXCHANGE))
        machine->passes = RETRY_PASSES;
}

static void shape_alone(const Analysis *analysis, u32 index) {
    const Insn *insn = &analysis->function->insns[index];
    MachineInsn *machine = &analysis->machine[index];
    machine->requests = machine->passes = !analysis->dead[index];
    machine->width = (u8)(insn->access.element_bytes * insn->access.elements);
    machine->banking = (u8)banking_for(insn->opcode != OP_LOAD || insn->access.hints & HINT_ROWS, machine->width);
    machine->base = (u32)analysis->addresses[index].unknown;
    if (insn->opcode == OP_ATOMIC)
        shape_atomic(analysis, insn, analysis->addresses[index], machine);
}

static void regroup_loop(const Analysis *analysis, u32 branch) {
    for (u32 i = analysis->function->insns[branch].target; i < branch; i++) {
        const Insn *insn = &analysis->function->insns[i];
        analysis->machine[i].regrouped = analysis->machine[i].requests && !analysis->condition[i] &&
                                         insn->access.space == SPACE_GLOBAL && insn->opcode != OP_ATOMIC;
    }
}

void shape_accesses(Analysis *analysis) {
    Merger *merger = ARENA_ARRAY(&analysis->scratch, Merger, 1);
    merger->analysis = analysis;
    for (u32 i = 0; i < analysis->function->insn_count; i++) {
        const Insn *insn = &analysis->function->insns[i];
        analysis->machine[i].merged_into = NO_INDEX;
        if (analysis->starts_block[i])
            close_groups(merger);
        if (insn_is_access(insn))
            shape_alone(analysis, i);
        if (analysis->machine[i].splits_tail && analysis->addresses[i].varies)
            regroup_loop(analysis, i);
        if (analysis->dead[i])
            continue;
        if (insn_is_access(insn) && can_merge(insn))
            join_group(merger, i);
        else if (separates(merger, insn))
            close_groups(merger);
    }
    close_groups(merger);
}
