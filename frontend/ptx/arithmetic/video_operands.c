#include "frontend/ptx/arithmetic/video_operands.h"

#include "sim/isa/lane/lane.h"

static void refuse_selector(Lowering *lw, Text selector) {
    refuse(lw, GS_BAD_INPUT, selector.start, "'.%.*s' is not a selector of this operand", TEXT_ARGS(selector));
}

/* The digits after `letter` as a hexadecimal number; or -1 unless there are one to four, each below `limit`. */
static int selector_digits(Text selector, char letter, u32 limit) {
    if (selector.length < 2 || selector.length > 5 || selector.start[0] != letter)
        return -1;
    int digits = 0;
    for (u32 i = 1; i < selector.length; i++) {
        u32 digit = (u32)(selector.start[i] - '0');
        if (digit >= limit)
            return -1;
        digits = digits * 16 + (int)digit;
    }
    return digits;
}

static u8 scalar_part(Lowering *lw, Text selector) {
    if (selector.length == 0)
        return WHOLE_WORD;
    int byte = selector_digits(selector, 'b', 4), half = selector_digits(selector, 'h', 2);
    if (selector.length != 2 || (byte < 0 && half < 0))
        refuse_selector(lw, selector);
    return (u8)(byte >= 0 ? FIRST_BYTE + byte : FIRST_HALF + half);
}

static u16 source_elements(Lowering *lw, Text selector, u32 elements, u16 fallback) {
    if (selector.length == 0)
        return fallback;
    int digits = selector_digits(selector, elements == 2 ? 'h' : 'b', 2 * elements);
    if (digits < 0 || selector.length != 1 + elements)
        refuse_selector(lw, selector);
    return (u16)digits;
}

static u8 result_mask(Lowering *lw, Text selector, u32 elements) {
    if (selector.length == 0)
        return (u8)((1U << elements) - 1);
    int digits = selector_digits(selector, elements == 2 ? 'h' : 'b', elements);
    if (digits < 0) {
        refuse_selector(lw, selector);
        return 0;
    }
    u8 mask = 0;
    for (u32 i = 1; i < selector.length; i++, digits /= 16)
        mask |= 1U << digits % 16;
    return mask;
}

static VideoSelectors read_selectors(Lowering *lw, const PtxOperand *operands, u32 elements) {
    VideoSelectors select = {.elements = (u8)elements};
    if (elements == 1) {
        select.d = scalar_part(lw, operands[0].selector);
        select.a = scalar_part(lw, operands[1].selector);
        select.b = scalar_part(lw, operands[2].selector);
    } else {
        select.d = result_mask(lw, operands[0].selector, elements);
        select.a = source_elements(lw, operands[1].selector, elements, elements == 2 ? 0x10 : 0x3210);
        select.b = source_elements(lw, operands[2].selector, elements, elements == 2 ? 0x32 : 0x7654);
    }
    return select;
}

void read_video_operands(Lowering *lw, const PtxInstruction *in, Operation *op) {
    u32 elements = video_elements(op->form.mnemonic);
    bool is_mad = op->form.mnemonic == MNEMONIC_vmad;
    bool has_secondary = op->form.words & (WORD(add) | WORD(min) | WORD(max));
    bool merges = in->operand_count > 0 && in->operands[0].selector.length > 0;
    bool has_c = elements > 1 || is_mad || has_secondary || merges;
    if (!expect_operands(lw, has_c ? 4 : 3))
        return;
    if (elements == 1 && merges && (is_mad || has_secondary))
        refuse_selector(lw, in->operands[0].selector);

    PtxOperand bare[4];
    memcpy(bare, in->operands, sizeof bare);
    VideoSelectors select = read_selectors(lw, bare, elements);
    if (elements == 1 && merges && (select.d == FIRST_HALF + 1 || op->form.words & WORD(sat)))
        refuse(lw, GS_UNSUPPORTED, bare[0].text.start,
               "merging into .h1, or with .sat, is not supported: the GPU departs from the PTX manual there");
    bare[0].selector.length = bare[1].selector.length = bare[2].selector.length = 0;
    if (is_mad) {
        select.negate_product = bare[1].negated != bare[2].negated;
        select.negate_addend = bare[3].negated;
        bare[1].negated = bare[2].negated = bare[3].negated = false;
    }
    op->src[0] = source(lw, &bare[1], TYPE_b32);
    op->src[1] = source(lw, &bare[2], TYPE_b32);
    op->src[2] = has_c ? source(lw, &bare[3], TYPE_b32) : immediate(REG_32, 0);
    op->src[3] = immediate(REG_64, select.bits);
    op->dst = destination(lw, &bare[0], TYPE_b32);
}
