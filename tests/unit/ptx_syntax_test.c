/* What the PTX front end accepts, what it makes of it, and how it refuses the rest. */
#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *top, *body;
    GsStatus status;
    u32 line, column;
    const char *message;
} Refusal;

static const Refusal REFUSALS[] = {
    {"", "frob.b32 %r0, %r1;", GS_UNSUPPORTED, 6, 1, "unsupported instruction 'frob.b32'"},
    {"", "ld.global.fast.u32 %r0, [%in];", GS_UNSUPPORTED, 6, 10, "unsupported modifier '.fast'"},
    {"", "ld.global.shared.u32 %r0, [%in];", GS_UNSUPPORTED, 6, 10, "unsupported modifier '.shared'"},
    {"", "ld.acquire.u32 %r0, [%in];", GS_UNSUPPORTED, 6, 1, "cta cluster gpu sys"},
    {"", "add.u32 %r0, %r1, %r64;", GS_BAD_INPUT, 6, 19, "'%r64' is not declared"},
    {"", "add.u32 %r0, %r1, %rd0;", GS_BAD_INPUT, 6, 19, "is a .b64 register"},
    {"", "mov.u32 %r0, 1.5;", GS_BAD_INPUT, 6, 14, "is no .u32"},
    {"", "mov.u32 %r0, 1\nret;", GS_BAD_INPUT, 6, 15, "expected ';' at the end of this line"},
    {"", "mov.u32 %r0, 1 / 0;", GS_BAD_INPUT, 6, 16, "division by zero"},
    {"", "mov.u32 %r0, 99999999999999999999;", GS_BAD_INPUT, 6, 14, "does not fit in 64 bits"},
    {"", "mov.f32 %f0, 0f3f80;", GS_BAD_INPUT, 6, 14, "8 hexadecimal digits"},
    {"", "mov.u32 %r0, %tid;", GS_BAD_INPUT, 6, 14, "needs .x, .y or .z"},
    {"", "mov.u32 %r0, %pm0;", GS_UNSUPPORTED, 6, 14, "special register %pm0"},
    {"", "@%r0 ret;", GS_BAD_INPUT, 6, 2, "where a .pred is needed"},
    {"", "{ inner: ret; } bra inner;", GS_BAD_INPUT, 6, 21, "no label 'inner'"},
    {"", "twice: twice: ret;", GS_BAD_INPUT, 6, 8, "declared twice"},
    {"", "ld.global.v4.u32 {%r0, %r1}, [%in];", GS_BAD_INPUT, 6, 18, "a vector of 4"},
    {"", "st.param.u64 [in], 0;", GS_BAD_INPUT, 6, 1, "can't be written"},
    {"", ".param .b32 a; st.param.b32 [a+4], 0;", GS_BAD_INPUT, 6, 29, "past the 4 bytes"},
    {"", ".reg .b32 many<99999999>;", GS_BAD_INPUT, 6, 11, "registers at most"},
    {"", ".local .b8 big[600000];", GS_BAD_INPUT, 6, 12, "local memory at most"},
    {"", "/* open", GS_BAD_INPUT, 6, 1, "comment never ends"},
    {"", "{", GS_BAD_INPUT, 5, 55, "never closed"},
    {".shared .b32 s;", "ld.global.u32 %r0, [s];", GS_BAD_INPUT, 6, 21, "not in the state space"},
    {".global .b32 g;", "mov.u32 %r0, g;", GS_BAD_INPUT, 6, 14, "does not fit"},
    {".extern .global .b32 g;", "mov.u64 %rd0, g;", GS_BAD_INPUT, 6, 15, "defined nowhere"},
    {".extern .func f();", "call f;", GS_BAD_INPUT, 6, 6, "defined nowhere"},
    {".extern .func cudaLaunchDevice();", "call cudaLaunchDevice;", GS_UNSUPPORTED, 6, 6, "dynamic parallelism"},
    {".func f(.reg .b64 a) {}", "call f, (%r0);", GS_BAD_INPUT, 6, 6, "don't match 'f'"},
    {".global .b8 g[2] = {1, 2, 3};", "", GS_BAD_INPUT, 4, 27, "too many values"},
    {".global .b8 g[1 << 30][1 << 30];", "", GS_BAD_INPUT, 4, 13, "larger than 1 TiB"},
    {".global .align 3 .b8 g;", "", GS_BAD_INPUT, 4, 16, "power of two"},
    {".global .b8 g, g;", "", GS_BAD_INPUT, 4, 16, "defined twice"},
    {".address_size 32", "", GS_UNSUPPORTED, 4, 1, "only .address_size 64"},
    {"#include <a>", "", GS_BAD_INPUT, 4, 1, "preprocessor"},
};

TEST(mistakes_are_refused_with_their_place) {
    Rig *rig = rig_open(NULL);
    for (const Refusal *refusal = REFUSALS; refusal < REFUSALS + COUNT_OF(REFUSALS); refusal++) {
        char *ptx = kernel_around(refusal->top, refusal->body);
        GsStatus status = rig_try_load(rig, ptx);
        free(ptx);
        assert_contains(status == GS_OK ? refusal->body : rig->err.message, refusal->message);
        assert_int_equal(status, refusal->status);
        assert_string_equal(rig->err.file, "test.ptx");
        assert_int_equal(rig->err.line, refusal->line);
        assert_int_equal(rig->err.column, refusal->column);
    }
    rig_close(rig);
}

static char *repeated(const char *before, const char *part, u32 count, const char *between, const char *closing) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    fputs(before, out);
    for (u32 i = 0; i < 2 * count + 1; i++)
        fputs(i < count ? part : i == count ? between : closing, out);
    fclose(out);
    return text;
}

TEST(deep_nesting_is_refused) {
    char *bodies[] = {repeated("", "{", 100000, "", "}"), repeated("mov.u32 %r0, ", "(", 100000, "1", ")"),
                      repeated("mov.u32 %r0, ", "-", 100000, "1;", ""),
                      repeated("mov.u32 %r0, ", "1?1:", 100000, "1;", "")};
    Rig *rig = rig_open(NULL);
    for (u32 i = 0; i < COUNT_OF(bodies); i++) {
        char *ptx = kernel_around("", bodies[i]);
        assert_int_equal(rig_try_load(rig, ptx), GS_BAD_INPUT);
        assert_contains(rig->err.message, "nested more than");
        free(ptx);
        free(bodies[i]);
    }
    rig_close(rig);
}

static void *variable_bytes(Rig *rig, const char *name) {
    return rig_bytes(rig, ptx_find_variable(rig->module, name)->address);
}

TEST(constant_expressions_follow_the_manual) {
    static const s64 EXPECTED[] = {14, 8, 5, 255, -3, -1, 1, 0, 1, 7, 64, -2, 3, INT64_MIN};
    Rig *rig = rig_open(NULL);
    rig_load(rig, PTX_HEADER
             ".global .s64 v[] = {2 + 3 * 4, 010, 0b101, 0xFFU, -7 / 2, -1 >> 5, (.u64)-1 >> 63, "
             "-1 < 1U, 1.5 < 2e0, 0 ? 1 : !0 ? 7 : 8, WARP_SZ << 1, ~1, 7 % 4 | 1 & 0, (.s64)(1 << 63) / -1};"
             ".global .f32 f[4] = {.5, -0f3F800000, 0d4000000000000000, 1. / 4.};");
    assert_int_equal(ptx_find_variable(rig->module, "v")->size, sizeof EXPECTED);
    assert_memory_equal(variable_bytes(rig, "v"), EXPECTED, sizeof EXPECTED);
    assert_memory_equal(variable_bytes(rig, "f"), ((f32[]){0.5F, -1, 2, 0.25F}), 16);
    rig_close(rig);
}

TEST(initialisers_take_addresses_masks_and_short_rows) {
    Rig *rig = rig_open(NULL);
    rig_load(rig, PTX_HEADER ".const .u16 rows[][3] = {{1}, {2, 3}};\n"
                             ".global .attribute(.managed) .u64 pointer = generic(rows) + 6;\n"
                             ".global .u8 bytes[] = {0xFF(generic(rows) + 6), 0xFF0000000000(rows), 0xFF00(0x1234)};");
    u64 rows = ptx_find_variable(rig->module, "rows")->address;
    assert_true(ptx_find_variable(rig->module, "rows")->constant && ptx_find_variable(rig->module, "pointer")->managed);
    assert_memory_equal(variable_bytes(rig, "rows"), ((u16[]){1, 0, 0, 2, 3, 0}), 12);
    assert_int_equal(*(u64 *)variable_bytes(rig, "pointer"), rows + 6);
    assert_memory_equal(variable_bytes(rig, "bytes"), ((u8[]){(u8)(rows + 6), (u8)(rows >> 40), 0x12}), 3);
    rig_close(rig);
}

TEST(a_file_as_editors_save_it_is_read) {
    Rig *rig = rig_open(NULL);
    assert_int_equal(rig_try_load(rig, "\xef\xbb\xbf// caf\xc3\xa9\r\n.version 9.0\r\n.entry k() // }\r\n{ /* } */\r\n"
                                       "\t.pragma \"}\";\r\n\toops;\r\n}\r\n"),
                     GS_UNSUPPORTED);
    assert_int_equal(rig->err.line, 6);
    assert_string_equal(rig->err.text, "\toops;");
    rig_close(rig);
}

TEST(a_bad_kernel_does_not_harm_its_neighbours) {
    Rig *rig = rig_open(NULL);
    rig_load(rig, PTX_HEADER ".entry good() {} .entry bad() { frob; }");
    assert_clean(rig_launch(rig, "good", (Dim3){1, 1, 1}, (Dim3){1, 1, 1}, NULL));
    Kernel *kernel = NULL;
    assert_int_equal(ptx_kernel(rig->module, "bad", 0, &kernel, &rig->err), GS_UNSUPPORTED);
    assert_int_equal(ptx_kernel(rig->module, "missing", 0, &kernel, &rig->err), GS_BAD_INPUT);
    assert_contains(rig->err.message, "'missing'");
    rig_close(rig);
}

TEST(sources_are_linked) {
    static const char *const TEXTS[] = {
        ".extern .global .u32 shared_by_all; .global .u32 own = 1; .weak .func (.reg .u32 r) pick() { mov.u32 r, 5; }"
        ".extern .func (.reg .u32 r) other_name();"
        ".entry k(.param .u64 out) { .reg .u32 r<4>; .reg .u64 a; ld.param.u64 a, [out]; ld.global.u32 r0, [own];"
        "ld.global.u32 r1, [shared_by_all]; call (r2), pick; call (r3), other_name; st.v4.u32 [a], {r0, r1, r2, r3}; }",
        ".visible .global .u32 shared_by_all = 2; .global .u32 own = 3;"
        ".visible .func (.reg .u32 r) pick() { ld.global.u32 r, [own]; }"
        ".visible .func (.reg .u32 r) other_name(); .alias other_name, pick;"};
    PtxSource sources[] = {{"a.ptx", TEXTS[0], strlen(TEXTS[0])}, {"b.ptx", TEXTS[1], strlen(TEXTS[1])}};
    Rig *rig = rig_open(NULL);
    assert_ok(ptx_module_open(sources, 2, &rig->module, &rig->err), &rig->err);
    assert_ok(ptx_module_load(rig->module, rig->device, &rig->err), &rig->err);
    u64 out = rig_buffer(rig, NULL, 16);
    assert_clean(rig_launch(rig, "k", (Dim3){1, 1, 1}, (Dim3){1, 1, 1}, &out));
    assert_memory_equal(rig_bytes(rig, out), ((u32[]){1, 2, 3, 3}), 16);
    rig_close(rig);
}

TEST(inlined_code_counts_under_the_users_innermost_line) {
    Rig *rig = rig_open(NULL);
    rig_load(rig, PTX_HEADER ".entry k() { .reg .u32 r;\n"
                             ".loc 1 30 5\n.loc 1 10 3, function_name outer, inlined_at 1 30 5\n"
                             ".loc 2 397 9, function_name outer + 6, inlined_at 1 10 3\nmov.u32 r, 1;\n"
                             ".loc 1 0 0\nmov.u32 r, 2;\n.loc 1 31 1\nret; }\n"
                             ".file 1 \"/home/caf\\303\\251/cuda-lab/include/a.cuh\"\n"
                             ".file 2 \"/usr/local/cuda/bin/../targets/x86_64-linux/include/b.hpp\", 0, 0\n"
                             ".section .debug_str { outer: .b8 95,90,49,102,118,0\n.b8 95,90,49,103,105,0 }");
    LaunchResult *result = rig_launch(rig, NULL, (Dim3){1, 1, 1}, (Dim3){1, 1, 1}, NULL);
    Kernel *kernel = NULL;
    assert_ok(ptx_kernel(rig->module, "k", 0, &kernel, &rig->err), &rig->err);
    const Program *program = kernel_program(kernel);
    assert_int_equal(program->line_count, 2);
    assert_string_equal(program->lines[0].file, "/home/caf\xc3\xa9/cuda-lab/include/a.cuh");
    assert_int_equal(program->lines[0].line, 10);
    assert_int_equal(result->lines[0].warp_instructions, 2);
    const SourceLocation *inner = &program->locations[program->functions[0].insns[0].location];
    const SourceLocation *outer = &program->locations[inner->inlined_at];
    assert_string_equal(inner->function, "g(int)");
    assert_string_equal(outer->function, "f()");
    assert_int_equal(program->locations[outer->inlined_at].line, 30);
    rig_close(rig);
}

static const char MUTATED[] = PTX_HEADER
    ".global .u64 table[2] = {f, generic(table) + 8}; .extern .shared .align 16 .b8 dynamic[];\n"
    ".func (.param .b32 r) f(.param .align 4 .b8 a[12]) { .reg .b32 x; .reg .b64 y; mov.u64 y, a; ld.local.u8 x, [y+1];"
    " st.param.b32 [r], x; ret; }\n"
    ".entry k(.param .u64 .ptr .global .align 8 p) .maxntid 64, 1 { .reg .pred q; .reg .b32 r<8>; .reg .b64 d<2>;\n"
    ".reg .v2 .b32 v; .shared .b8 s[64]; .loc 1 2 3\nld.param.u64 d0, [p]; mov.b64 v, d0; setp.lt.u32 q, v.x, 2 * 4;\n"
    "shfl.sync.up.b32 r0|q, %tid.x, 1, 0, -1; @!q atom.shared.cas.b32 r1, [s+4], r0, 1; bar.red.popc.u32 r2, 0, q;\n"
    "{ .param .b8 a[12]; .param .b32 b; proto: .callprototype (.param .b32 _) _ (.param .b8 _[12]);"
    " st.param.v2.b16 [a+4], {1, 2}; call (b), d0, (a), proto; }\n"
    "list: .branchtargets L<2>; brx.idx r2, list; L0: cp.async.ca.shared.global [dynamic], [d0], 8, r1;\n"
    "L1: mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r0, r1}, {r2, r3}, {r4}, {r0, r1};\n"
    "tex.2d.v4.u32.s32 {r0, r1, r2, _}, [d0, {r4, r5}]; @q bra L0; }\n.file 1 \"a.cu\"\n";

/* A piece of the text replaces another. */
static char *mutate(const char *text, u64 *seed) {
    int length = (int)strlen(text), at = (int)(next_random(seed) % length), cut = (int)(next_random(seed) % 6);
    return must_format("%.*s%.*s%s", at, text, (int)(next_random(seed) % 8), text + next_random(seed) % length,
                       text + MIN(at + cut, length));
}

TEST(mutated_text_is_decoded_or_refused_with_a_place) {
    Rig *rig = rig_open(NULL);
    rig_load(rig, MUTATED);
    u64 seed = 1;
    for (u32 i = 0; i < 3000; i++) {
        char *ptx = mutate(MUTATED, &seed);
        if (rig_try_load(rig, ptx) != GS_OK)
            assert_true(rig->err.line > 0 && rig->err.column > 0);
        free(ptx);
    }
    rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_refused_with_their_place),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(constant_expressions_follow_the_manual),
        cmocka_unit_test(initialisers_take_addresses_masks_and_short_rows),
        cmocka_unit_test(a_file_as_editors_save_it_is_read),
        cmocka_unit_test(a_bad_kernel_does_not_harm_its_neighbours),
        cmocka_unit_test(sources_are_linked),
        cmocka_unit_test(inlined_code_counts_under_the_users_innermost_line),
        cmocka_unit_test(mutated_text_is_decoded_or_refused_with_a_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
