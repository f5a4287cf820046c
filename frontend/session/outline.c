#include "frontend/session/outline.h"

#include "sim/flow.h"

#include <ctype.h>
#include <string.h>

char *instruction_text(const Insn *insn) {
    size_t length = insn->text ? strcspn(insn->text, ";") : 0;
    char *text = NEW_ARRAY(char, length + 1), *end = text;
    for (size_t i = 0; i < length; i++)
        if (!isspace((u8)insn->text[i]) || (end > text && end[-1] != ' '))
            *end++ = (char)(isspace((u8)insn->text[i]) ? ' ' : insn->text[i]);
    return text;
}

static bool acts(const Insn *insn) {
    switch (insn->opcode) {
    case OP_LOAD: return insn->access.space != SPACE_PARAM;
    case OP_STORE:
    case OP_ATOMIC:
    case OP_FENCE:
    case OP_BARRIER:
    case OP_WARP:
    case OP_CALL: return true;
    default: return false;
    }
}

/* `positions` holds, for each line of the program, a guess at its position in the block's lines. */
static void add_line(OutlineBlock *block, const Insn *insn, u32 *positions) {
    u32 *at = &positions[insn->line];
    if (*at >= block->lines.count || block->lines.items[*at].line != insn->line) {
        *at = block->lines.count;
        VEC_PUSH(&block->lines, (OutlineLine){.line = insn->line});
    }
    block->lines.items[*at].acts |= (u32)acts(insn) << insn->opcode;
}

static void add_function(Outline *outline, const Function *function, u32 index, u32 *positions) {
    Flow flow = flow_build(function);
    u32 base = outline->count;
    for (const FlowBlock *from = flow.blocks; from < flow.blocks + flow.count; from++) {
        const Insn *last = &function->insns[from->end - 1];
        bool ends = insn_transfers_control(last);
        bool tests = ends && (last->guard.kind != OPERAND_NONE || last->opcode == OP_SWITCH);
        OutlineBlock block = {.entry_of = from == flow.blocks ? function->name : NULL,
                              .function = index,
                              .first_insn = from->first,
                              .test_line = tests ? last->line : NO_INDEX,
                              .test_ptx_line = last->ptx_line,
                              .irreducible = flow.irreducible,
                              .leaves = ends && last->opcode != OP_BRANCH && last->opcode != OP_SWITCH};
        FOR_EACH(successor, &from->successors)
            VEC_PUSH(&block.successors, base + *successor);
        for (const Insn *insn = &function->insns[from->first]; insn <= last; insn++) {
            if (!insn_transfers_control(insn) && insn->opcode != OP_NOP)
                add_line(&block, insn, positions);
            if (insn->weight)
                VEC_PUSH(&block.instructions, (OutlineInstruction){instruction_text(insn), insn->line, insn->ptx_line});
        }
        VEC_PUSH(outline, block);
    }
    flow_free(&flow);
}

Outline outline_build(const Program *program) {
    Outline outline = {0};
    u32 *positions = NEW_ARRAY(u32, program->line_count);
    for (u32 i = 0; i < program->function_count; i++)
        add_function(&outline, &program->functions[i], i, positions);
    free(positions);
    return outline;
}

void outline_free(Outline *outline) {
    FOR_EACH(block, outline) {
        VEC_FREE(&block->successors);
        VEC_FREE(&block->lines);
        FOR_EACH(instruction, &block->instructions)
            free(instruction->text);
        VEC_FREE(&block->instructions);
    }
    VEC_FREE(outline);
}
