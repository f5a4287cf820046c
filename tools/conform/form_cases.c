#include "frontend/ptx/arithmetic/rows.h"
#include "tools/conform/collector.h"

static FormSignature with_result(FormSignature signature, PtxType result) {
    signature.types[0] = result;
    return signature;
}

static void add_video_cases(Collector *collector, const char *spelling, Form form) {
    static const char *const PLAIN[] = {"d,a,b", "d,a.b1,b.h1", "d.h0,a.h0,b.b3,c", "d.b2,a,b.b0,c", NULL};
    static const char *const SATURATED[] = {"d,a,b", "d,a.b1,b.h1", NULL};
    static const char *const SECONDARY[] = {"d,a,b,c", "d,a.h1,b.b2,c", NULL};
    static const char *const MAD[] = {"d,a,b,c",     "d,a.h1,b.b2,c", "d,-a.h0,b.h1,c",
                                      "d,a.b0,b,-c", "d,-a,-b.b1,c",  NULL};
    static const char *const HALVES[] = {"d,a,b,c", "d.h1,a.h03,b.h21,c", NULL};
    static const char *const BYTES[] = {"d,a,b,c", "d.b310,a.b0527,b.b6143,c", NULL};
    u32 elements = video_elements(form.mnemonic);
    bool secondary = form.words & (WORD(add) | WORD(min) | WORD(max) | WORD(po));
    const char *const *operands = elements == 4                    ? BYTES
                                  : elements == 2                  ? HALVES
                                  : secondary                      ? SECONDARY
                                  : form.mnemonic == MNEMONIC_vmad ? MAD
                                  : form.words & WORD(sat)         ? SATURATED
                                                                   : PLAIN;
    for (; *operands; operands++)
        add_case(collector, spelling, *operands, form_signature(form), must_format("%s %s;", spelling, *operands));
}

/* The carry comes in from the thread's number. */
static void add_carry_cases(Collector *collector, const char *spelling, Form form, const char *sources) {
    const char *carry_in = "and.b32 scratch, thread, 1; add.cc.u32 scratch, scratch, 0xffffffff;";
    FormSignature signature = form_signature(form);
    add_case(collector, spelling, "", signature, must_format("%s %s d, %s;", carry_in, spelling, sources));
    if (form.words & WORD(cc))
        add_case(collector, spelling, "carry", with_result(signature, TYPE_u32),
                 must_format(".reg .b%u sum; %s %s sum, %s; addc.u32 d, 0, 0;", type_bits(form.types[0]), carry_in,
                             spelling, sources));
}

/* ptxas wants a constant table. */
static void add_lop3_cases(Collector *collector, const char *spelling, Form form) {
    FormSignature signature = {{TYPE_b32, TYPE_b32, TYPE_b32, TYPE_b32, TYPE_pred}, 5};
    if (form.words & BOOLEAN_WORDS) {
        add_case(collector, spelling, "", signature, must_format("%s d|p, a, b, c, 0xca, e;", spelling));
        add_case(collector, spelling, "second", with_result(signature, TYPE_pred),
                 must_format("%s _|d, a, b, c, 0x80, e;", spelling));
        return;
    }
    static const char *const TABLES[] = {"0x01", "0x1e", "0x6a", "0x96", "0xca", "0xe8"};
    for (u32 i = 0; i < COUNT_OF(TABLES); i++)
        add_case(collector, spelling, TABLES[i], signature, must_format("%s d, a, b, c, %s;", spelling, TABLES[i]));
}

/* Integer literals take their own way through the lowering. */
static void add_literal_case(Collector *collector, const char *spelling, Form form) {
    static const char *const OPERANDS[] = {[3] = "a, -3", [4] = "a, 5, 7", [5] = "a, b, 5, 7"};
    FormSignature signature = form_signature(form);
    for (u32 i = 1; i < signature.count; i++)
        if (type_kind(signature.types[i]) == KIND_FLOAT || signature.types[i] == TYPE_pred ||
            is_pair(format_of(signature.types[i])))
            return;
    bool shifts = signature.count == 3 && signature.types[2] == TYPE_u32;
    if (signature.count >= 3 && form.mnemonic != MNEMONIC_set)
        add_case(collector, spelling, "literal", signature,
                 must_format("%s d, %s;", spelling, shifts ? "a, 13" : OPERANDS[signature.count]));
}

static void add_form(void *context, const char *spelling, Form form) {
    static const char *const SOURCES[] = {"", "a", "a, b", "a, b, c", "a, b, c, e", "a, b, c, e, f"};
    Collector *collector = context;
    FormSignature signature = form_signature(form);
    const char *sources = SOURCES[signature.count - 1];
    Mnemonic mnemonic = form.mnemonic;
    bool reads_carry = mnemonic == MNEMONIC_addc || mnemonic == MNEMONIC_subc || mnemonic == MNEMONIC_madc;
    /* ptxas 13.0 makes these give 1 for 1.0 when they stand among the other cases. */
    collector->apart = mnemonic == MNEMONIC_set && form.types[0] == TYPE_f32 && form.types[1] == TYPE_f32 &&
                       !(form.words & BOOLEAN_WORDS);
    if (video_elements(mnemonic)) {
        add_video_cases(collector, spelling, form);
    } else if (reads_carry || form.words & WORD(cc)) {
        add_carry_cases(collector, spelling, form, sources);
    } else if (mnemonic == MNEMONIC_lop3) {
        add_lop3_cases(collector, spelling, form);
    } else if (mnemonic == MNEMONIC_setp && type_bits(form.types[0]) > 16) {
        if (!is_pair(format_of(form.types[0])))
            add_case(collector, spelling, "", signature, must_format("%s d, %s;", spelling, sources));
        add_case(collector, spelling, "both", with_result(signature, TYPE_u32),
                 must_format("%s p|q, %s; selp.u32 d, 1, 0, p; @q or.b32 d, d, 2;", spelling, sources));
    } else {
        add_case(collector, spelling, "", signature, must_format("%s d, %s;", spelling, sources));
        add_literal_case(collector, spelling, form);
    }
}

void add_form_cases(Collector *collector) {
    for (u32 row = 0; row < ROW_COUNT; row++)
        for_each_spelling(ROWS[row].spellings, add_form, collector);
}
