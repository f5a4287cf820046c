#include "sim/flow.h"

/* A block in source order, with what the search learns about it. */
typedef struct {
    FlowBlock block;
    u32 entered, left; /* depth-first numbers of the block and of its last descendant; 0 if unreachable */
    u32 edges_tried;
    u32 outermost; /* union-find link towards the outermost loop header found so far */
    bool is_header;
    u32 size; /* blocks in its loop, or 1 */
    u32 position, next_member_position;
} Draft;

typedef struct {
    Draft *drafts;
    u32 count;
    Indices preorder, postorder;
    bool irreducible;
} Builder;

/* Gives each instruction that starts a block that block's index, and the others NO_INDEX. */
static u32 *number_leaders(const Function *function, u32 *count) {
    u32 *leader = NEW_ARRAY(u32, function->insn_count + 1);
    leader[0] = true;
    for (u32 i = 0; i < function->insn_count; i++) {
        const Insn *insn = &function->insns[i];
        leader[i + 1] |= insn_transfers_control(insn);
        if (insn->opcode == OP_BRANCH)
            leader[insn->target] = true;
        for (u32 entry = 0; insn->opcode == OP_SWITCH && entry < insn->table.count; entry++)
            leader[insn->table.targets[entry]] = true;
    }
    for (u32 i = 0; i < function->insn_count; i++)
        leader[i] = leader[i] ? (*count)++ : NO_INDEX;
    return leader;
}

static void draft_blocks(Builder *builder, const Function *function) {
    u32 *leader = number_leaders(function, &builder->count);
    builder->drafts = NEW_ARRAY(Draft, builder->count);
    for (u32 index = 0, end = 0; index < builder->count; index++) {
        Draft *draft = &builder->drafts[index];
        *draft = (Draft){.block = {.first = end++, .loop = NO_INDEX}, .outermost = index, .size = 1};
        while (end < function->insn_count && leader[end] == NO_INDEX)
            end++;
        draft->block.end = end;
        const Insn *last = &function->insns[end - 1];
        if (last->opcode == OP_BRANCH)
            VEC_PUSH(&draft->block.successors, leader[last->target]);
        for (u32 entry = 0; last->opcode == OP_SWITCH && entry < last->table.count; entry++)
            VEC_PUSH(&draft->block.successors, leader[last->table.targets[entry]]);
        if (!insn_transfers_control(last) || last->guard.kind != OPERAND_NONE)
            VEC_PUSH(&draft->block.successors, index + 1);
    }
    free(leader);
}

static void enter(Builder *builder, Indices *stack, u32 index) {
    VEC_PUSH(&builder->preorder, index);
    builder->drafts[index].entered = builder->preorder.count;
    VEC_PUSH(stack, index);
}

/* Tries the fall-through edge last, which keeps the source's order in reverse postorder. */
static void search(Builder *builder) {
    Indices stack = {0};
    enter(builder, &stack, 0);
    while (stack.count) {
        u32 index = VEC_LAST(&stack);
        Draft *draft = &builder->drafts[index];
        if (draft->edges_tried == draft->block.successors.count) {
            draft->left = builder->preorder.count;
            VEC_PUSH(&builder->postorder, index);
            stack.count--;
            continue;
        }
        u32 next = draft->block.successors.items[draft->edges_tried++];
        VEC_PUSH(&builder->drafts[next].block.predecessors, index);
        if (!builder->drafts[next].entered)
            enter(builder, &stack, next);
    }
    VEC_FREE(&stack);
}

static bool descends_from(const Draft *draft, const Draft *ancestor) {
    return ancestor->entered <= draft->entered && draft->entered <= ancestor->left;
}

static u32 outermost(Draft *drafts, u32 index) {
    while (drafts[index].outermost != index)
        index = drafts[index].outermost = drafts[drafts[index].outermost].outermost;
    return index;
}

/* Walks back from the edges that return to `header`. Inner loops are already collapsed into their headers. */
static void collect_loop(Builder *builder, u32 header, Indices *work) {
    Draft *drafts = builder->drafts;
    FOR_EACH(from, &drafts[header].block.predecessors)
        if (descends_from(&drafts[*from], &drafts[header]))
            VEC_PUSH(work, *from);
    drafts[header].is_header = work->count > 0;
    while (work->count) {
        u32 member = outermost(drafts, work->items[--work->count]);
        if (member == header)
            continue;
        drafts[member].block.loop = drafts[member].outermost = header;
        drafts[header].size += drafts[member].size;
        FOR_EACH(from, &drafts[member].block.predecessors) {
            if (descends_from(&drafts[*from], &drafts[header]))
                VEC_PUSH(work, *from);
            else
                builder->irreducible = true;
        }
    }
}

static void place_blocks(Builder *builder) {
    u32 next_outer_position = 0;
    for (u32 i = builder->postorder.count; i-- > 0;) {
        Draft *draft = &builder->drafts[builder->postorder.items[i]];
        u32 loop = draft->block.loop;
        u32 *next = loop == NO_INDEX ? &next_outer_position : &builder->drafts[loop].next_member_position;
        draft->position = *next;
        draft->next_member_position = *next + 1;
        *next += draft->size;
    }
}

static FlowBlock renumbered(const Builder *builder, const Draft *draft) {
    FlowBlock block = draft->block;
    FOR_EACH(index, &block.successors)
        *index = builder->drafts[*index].position;
    FOR_EACH(index, &block.predecessors)
        *index = builder->drafts[*index].position;
    if (block.loop != NO_INDEX)
        block.loop = builder->drafts[block.loop].position;
    block.loop_end = draft->is_header ? draft->position + draft->size : 0;
    return block;
}

Flow flow_build(const Function *function) {
    Builder builder = {0};
    draft_blocks(&builder, function);
    search(&builder);
    Indices work = {0};
    for (u32 i = builder.preorder.count; i-- > 0;)
        collect_loop(&builder, builder.preorder.items[i], &work);
    place_blocks(&builder);

    Flow flow = {NEW_ARRAY(FlowBlock, builder.preorder.count), builder.preorder.count, builder.irreducible};
    for (Draft *draft = builder.drafts; draft < builder.drafts + builder.count; draft++) {
        if (draft->entered)
            flow.blocks[draft->position] = renumbered(&builder, draft);
        else
            VEC_FREE(&draft->block.successors);
    }
    VEC_FREE(&work);
    VEC_FREE(&builder.preorder);
    VEC_FREE(&builder.postorder);
    free(builder.drafts);
    return flow;
}

void flow_free(Flow *flow) {
    for (u32 i = 0; i < flow->count; i++) {
        VEC_FREE(&flow->blocks[i].successors);
        VEC_FREE(&flow->blocks[i].predecessors);
    }
    free(flow->blocks);
    *flow = (Flow){0};
}
