/* From a parsed instruction to its row and operands. */
#include "frontend/ptx/arithmetic/arithmetic.h"

#include "frontend/ptx/arithmetic/emit.h"
#include "frontend/ptx/arithmetic/video_operands.h"

static bool has_two_results(const PtxInstruction *in, Form form) {
    bool allowed = form.mnemonic == MNEMONIC_setp || (form.mnemonic == MNEMONIC_lop3 && form.words & BOOLEAN_WORDS);
    return allowed && in->operand_count > 0 && in->operands[0].kind == PTX_PAIR;
}

static void read_operands(Lowering *lw, const PtxInstruction *in, Operation *op) {
    FormSignature signature = form_signature(op->form);
    if (!expect_operands(lw, signature.count))
        return;
    for (u32 i = 1; i < signature.count; i++)
        op->src[i - 1] = source(lw, &in->operands[i], signature.types[i]);
    const PtxOperand *result = &in->operands[0];
    if (has_two_results(in, op->form)) {
        op->second_dst = destination(lw, &result->items[1], TYPE_pred);
        result = &result->items[0];
    }
    op->dst = destination(lw, result, signature.types[0]);
    if (op->dst.kind == OPERAND_NONE)
        op->dst = temporary(lw, type_class(signature.types[0]));
}

bool lower_arithmetic(Lowering *lw, const PtxInstruction *in) {
    Operation op = {.form.mnemonic = mnemonic_named(in->mnemonic)};
    if (op.form.mnemonic == MNEMONIC_COUNT)
        return false;
    bool known = true;
    for (u32 i = 0; known && i < in->modifier_count; i++)
        known = form_add_modifier(&op.form, in->modifiers[i]);
    const RowPattern *found = known ? find_row(op.form, has_two_results(in, op.form)) : NULL;
    if (!found) {
        refuse_instruction(lw);
        return true;
    }
    take_all_modifiers(lw);
    (video_elements(op.form.mnemonic) ? read_video_operands : read_operands)(lw, in, &op);
    if (!refused(lw))
        emit_by_row(lw, found, &op);
    return true;
}
