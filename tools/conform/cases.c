#include "tools/conform/cases.h"

#include "frontend/map.h"
#include "frontend/ptx/arithmetic/rows.h"

#include <fnmatch.h>

enum { MAX_BATCH_CASES = 128 };

typedef struct {
    const char *pattern;
    Batches batches;
    Map names;
    bool apart; /* each case gets a batch of its own */
} Collector;

static Batch *batch_for(Collector *collector, Signature signature) {
    Batches *batches = &collector->batches;
    Batch fresh = {0};
    for (u32 i = 1; i < signature.count; i++)
        fresh.sources[i - 1] = signature.types[i];
    FOR_EACH(batch, batches)
        if (!collector->apart && batch->cases.count < MAX_BATCH_CASES &&
            batch->cases.items[0].result == signature.types[0] &&
            memcmp(batch->sources, fresh.sources, sizeof fresh.sources) == 0)
            return batch;
    VEC_PUSH(batches, fresh);
    return &VEC_LAST(batches);
}

/* Takes over `body`. The case is named by its spelling and variant. */
static void add_case(Collector *collector, const char *spelling, const char *variant, Signature signature, char *body) {
    char *name = must_format("%s%s%s", spelling, *variant ? ":" : "", variant);
    MapEntry *seen = map_enter(&collector->names, 0, name, strlen(name));
    if (seen->number++ || fnmatch(collector->pattern, name, 0) != 0) {
        free(name);
        free(body);
        return;
    }
    Batch *batch = batch_for(collector, signature);
    VEC_PUSH(&batch->cases, (Case){name, body, signature.types[0]});
}

static Signature with_result(Signature signature, PtxType result) {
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
    Signature signature = form_signature(form);
    add_case(collector, spelling, "", signature, must_format("%s %s d, %s;", carry_in, spelling, sources));
    if (form.words & WORD(cc))
        add_case(collector, spelling, "carry", with_result(signature, TYPE_u32),
                 must_format(".reg .b%u sum; %s %s sum, %s; addc.u32 d, 0, 0;", type_bits(form.types[0]), carry_in,
                             spelling, sources));
}

/* ptxas wants a constant table. */
static void add_lop3_cases(Collector *collector, const char *spelling, Form form) {
    Signature signature = {{TYPE_b32, TYPE_b32, TYPE_b32, TYPE_b32, TYPE_pred}, 5};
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
    Signature signature = form_signature(form);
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
    Signature signature = form_signature(form);
    const char *sources = SOURCES[signature.count - 1];
    Mnemonic mnemonic = form.mnemonic;
    bool reads_carry = mnemonic == MNEMONIC_addc || mnemonic == MNEMONIC_subc || mnemonic == MNEMONIC_madc;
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

/* Memory starts as a, and the result is what the atomic leaves there. */
static void add_atomic(Collector *collector, const char *operation, PtxType type) {
    static const struct {
        const char *name, *space, *address;
    } PLACES[] = {{"global", ".global", "slot"},
                  {"shared", ".shared", "shared_slot"},
                  {"generic-global", "", "slot"},
                  {"generic-shared", "", "generic_shared_slot"}};
    u32 bits = type_bits(type);
    for (u32 i = 0; i < COUNT_OF(PLACES); i++) {
        const char *space = PLACES[i].space, *address = PLACES[i].address;
        char *spelling = must_format("atom.%s.%s", operation, type_name(type));
        char *body = must_format("st.volatile%s.b%u [%s], a; atom%s%s d, [%s], %s; ld.volatile%s.b%u d, [%s];", space,
                                 bits, address, space, spelling + strlen("atom"), address,
                                 strcmp(operation, "cas") == 0 ? "b, c" : "b", space, bits, address);
        add_case(collector, spelling, PLACES[i].name, (Signature){{type, type, type, type}, 4}, body);
        free(spelling);
    }
}

static void add_atomics(Collector *collector) {
    static const struct {
        const char *operation;
        PtxType types[5];
    } ATOMICS[] = {{"add", {TYPE_u32, TYPE_s32, TYPE_u64, TYPE_f32, TYPE_f64}},
                   {"add.noftz", {TYPE_f16, TYPE_f16x2, TYPE_bf16, TYPE_bf16x2}},
                   {"min", {TYPE_u32, TYPE_s32, TYPE_u64, TYPE_s64}},
                   {"max", {TYPE_u32, TYPE_s32, TYPE_u64, TYPE_s64}},
                   {"and", {TYPE_b32, TYPE_b64}},
                   {"or", {TYPE_b32, TYPE_b64}},
                   {"xor", {TYPE_b32, TYPE_b64}},
                   {"exch", {TYPE_b32, TYPE_b64}},
                   {"cas", {TYPE_b16, TYPE_b32, TYPE_b64}},
                   {"inc", {TYPE_u32}},
                   {"dec", {TYPE_u32}}};
    for (u32 i = 0; i < COUNT_OF(ATOMICS); i++)
        for (u32 k = 0; k < COUNT_OF(ATOMICS[i].types) && ATOMICS[i].types[k] != TYPE_NONE; k++)
            add_atomic(collector, ATOMICS[i].operation, ATOMICS[i].types[k]);
}

/* A copy of `text` with `suffix` in place of each $. */
static char *with_suffix(const char *text, const char *suffix) {
    const char *mark = strchr(text, '$');
    if (!mark)
        return must_strdup(text);
    char *rest = with_suffix(mark + 1, suffix),
         *whole = must_format("%.*s%s%s", (int)(mark - text), text, suffix, rest);
    free(rest);
    return whole;
}

/* Which of two f64 NaNs survives depends on the order that ptxas happens to give the sources. */
static const char ONE_NAN[] = "setp.nan.f64 p, d, d; @p mov.b64 d, -1;";

/* Sequences in which ptxas does or does not fuse. */
static void add_fusions(Collector *collector) {
    static const char *const SEQUENCES[][2] = {
        {"sum", "mul$ x, a, b; add$ d, c, x;"},
        {"difference", "mul$ x, a, b; sub$ d, x, c;"},
        {"subtracted", "mul$ x, a, b; sub$ d, c, x;"},
        {"negated", "mul$ x, a, b; neg$ y, x; sub$ d, y, c;"},
        {"rounded", "mul.rn$ x, a, b; add$ d, x, c;"},
        {"two-products", "mul$ x, a, b; mul$ y, c, e; sub$ d, y, x;"},
        {"two-uses", "mul$ x, a, b; add$ y, x, c; sub$ d, y, x;"},
        {"fewer-uses", "mul$ x, a, b; mul$ y, c, e; add$ z, x, y; sub$ d, z, x;"},
        {"other-use", "mul$ x, a, b; add$ y, x, c; mul$ d, y, x;"},
        {"doubled", "mul$ x, a, b; add$ d, x, x;"},
        {"factor-changes", "add$ y, a, e; mul$ x, y, b; sub$ y, c, e; add$ d, x, y;"},
        {"in-place", "add$ x, a, e; mul$ x, x, b; add$ d, x, c;"},
        {"later-block", "mul$ x, a, b; setp.eq.u32 p, thread, 5; @p st.volatile.global.u8 [slot], 0; add$ d, x, c;"},
    };
    static const struct {
        const char *suffix;
        PtxType type;
    } TYPES[] = {{".f32", TYPE_f32}, {".ftz.f32", TYPE_f32}, {".f64", TYPE_f64},
                 {".f16", TYPE_f16}, {".f16x2", TYPE_f16x2}, {".bf16x2", TYPE_bf16x2}};
    for (u32 i = 0; i < COUNT_OF(SEQUENCES); i++) {
        for (u32 k = 0; k < COUNT_OF(TYPES); k++) {
            PtxType type = TYPES[k].type;
            char *name = with_suffix("fusion$", TYPES[k].suffix),
                 *steps = with_suffix(SEQUENCES[i][1], TYPES[k].suffix);
            add_case(collector, name, SEQUENCES[i][0], (Signature){{type, type, type, type, type}, 5},
                     must_format(".reg .b%u x, y, z; %s %s", type_bits(type), steps, type == TYPE_f64 ? ONE_NAN : ""));
            free(name);
            free(steps);
        }
    }
}

/* Approximations of constants, which ptxas works out itself. */
static void add_constants(Collector *collector) {
    static const char *const SEQUENCES[][2] = {
        {"literal-divisor", "div.approx.ftz.f32 d, a, 0f41100001;"},
        {"divisor", "mov.f32 x, 0f42f70001; div.approx.f32 d, a, x;"},
        {"divisor-fused", "mov.f32 x, 0f40e00000; div.full.ftz.f32 y, a, x; add.ftz.f32 d, y, b;"},
        {"quotient-fused", "div.approx.ftz.f32 x, a, b; sub.ftz.f32 d, c, x;"},
        {"rcp", "mov.f32 x, 0f3f8ccccd; rcp.approx.ftz.f32 y, x; mul.f32 d, a, y;"},
        {"rsqrt", "mov.f32 x, 0f43000000; rsqrt.approx.f32 y, x; mul.f32 d, a, y;"},
        {"sqrt", "sqrt.approx.f32 y, 0f40400000; mul.f32 d, a, y;"},
        {"sine", "sin.approx.f32 x, 0f3f000000; cos.approx.ftz.f32 y, 0f3f000000; fma.rn.f32 d, a, x, y;"},
        {"tanh", "tanh.approx.f32 y, 0f3f000000; mul.f32 d, a, y;"},
        {"log", "mov.f32 x, 0f461c4000; lg2.approx.f32 y, x; mul.f32 x, y, 0f3f317218; add.f32 d, x, a;"},
        {"power",
         "lg2.approx.ftz.f32 x, 0f40400000; mul.ftz.f32 y, x, 0f3fa00000; ex2.approx.ftz.f32 x, y; mul.f32 d, a, x;"},
    };
    for (u32 i = 0; i < COUNT_OF(SEQUENCES); i++)
        add_case(collector, "constant", SEQUENCES[i][0], (Signature){{TYPE_f32, TYPE_f32, TYPE_f32, TYPE_f32}, 4},
                 must_format(".reg .f32 x, y; %s", SEQUENCES[i][1]));
}

Batches batches_matching(const char *pattern) {
    Collector collector = {.pattern = pattern};
    for (u32 row = 0; row < ROW_COUNT; row++)
        for_each_spelling(ROWS[row].spellings, add_form, &collector);
    add_atomics(&collector);
    collector.apart = true; /* or ptxas would share products between them */
    add_fusions(&collector);
    add_constants(&collector);
    map_free(&collector.names);
    return collector.batches;
}

void batches_free(Batches *batches) {
    FOR_EACH(batch, batches) {
        FOR_EACH(each, &batch->cases) {
            free(each->name);
            free(each->body);
        }
        VEC_FREE(&batch->cases);
    }
    VEC_FREE(batches);
}
