#include "tools/conform/collector.h"

#include <stdio.h>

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
        add_case(collector, spelling, PLACES[i].name, (FormSignature){{type, type, type, type}, 4}, body);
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
            add_case(collector, name, SEQUENCES[i][0], (FormSignature){{type, type, type, type, type}, 5},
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
        add_case(collector, "constant", SEQUENCES[i][0], (FormSignature){{TYPE_f32, TYPE_f32, TYPE_f32, TYPE_f32}, 4},
                 must_format(".reg .f32 x, y; %s", SEQUENCES[i][1]));
}

enum { RANDOM_SEQUENCES = 100, INPUTS = 4, VALUES = 14, PRODUCTS_FIRST = 3 };

/* Takes over `more`. */
static void append(char **text, char *more) {
    char *both = must_format("%s%s", *text, more);
    free(*text);
    free(more);
    *text = both;
}

/* Products and sums of earlier values. No pair meets twice, and the values that nothing uses make up the result. */
static char *random_sequence(u64 seed) {
    char *text = must_format(
        ".reg .b32 v<%d>; mov.b32 v0, a; mov.b32 v1, b; mov.b32 v2, c; mov.b32 v3, e; mov.b32 d, 0;", VALUES);
    u32 partners[VALUES] = {0};
    for (u32 value = INPUTS; value < VALUES;) {
        u32 a = next_random(&seed) % value, b = next_random(&seed) % value, kind = next_random(&seed) % 4;
        if (a == b || partners[a] >> b & 1)
            continue;
        partners[a] |= 1U << b;
        partners[b] |= 1U << a;
        const char *mnemonic = value < INPUTS + PRODUCTS_FIRST || kind == 0 ? "mul" : kind == 1 ? "sub" : "add";
        append(&text, must_format(" %s.f32 v%u, v%u, v%u;", mnemonic, value++, a, b));
    }
    for (u32 value = INPUTS; value < VALUES; value++)
        if (partners[value] == 0)
            append(&text, must_format(" mad.lo.u32 d, d, 31, v%u;", value));
    return text;
}

static void add_random_fusions(Collector *collector) {
    for (u32 seed = 0; seed < RANDOM_SEQUENCES; seed++) {
        char name[32];
        snprintf(name, sizeof name, "random-%u", seed);
        add_case(collector, "fusion.f32", name, (FormSignature){{TYPE_u32, TYPE_f32, TYPE_f32, TYPE_f32, TYPE_f32}, 5},
                 random_sequence(seed));
    }
}

void add_sequence_cases(Collector *collector) {
    add_atomics(collector);
    collector->apart = true; /* or ptxas would share products between them */
    add_fusions(collector);
    add_random_fusions(collector);
    add_constants(collector);
}
