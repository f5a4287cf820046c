/* What PTX's memory, control and call instructions and CUDA's device functions do. */
#include "sim/texture/texture.h"
#include "tests/support/rig.h"

#include <string.h>

/* One thread runs the body, with %in at the bytes 0x80, 0x81 and so on. Then %r0 to %r3 must hold the results. */
typedef struct {
    const char *top, *body;
    u32 results[4];
} Example;

#define HEAP ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);"

static const Example EXAMPLES[] = {
    {"",
     "ld.s8 %r0, [%in]; ld.global.u16 %r1, [%in+2]; ld.s16 %rd0, [%in]; mov.b64 {%r2, %r3}, %rd0;",
     {0xffffff80, 0x8382, 0xffff8180, 0xffffffff}},
    {"",
     "ld.global.nc.L1::no_allocate.v4.u8 {%h0, _, %h2, %h3}, [%in+4]; mov.b32 %r0, {%h0, %h3};"
     "mov.u64 %rd0, 0x1122334455667788; st.u16 [%in], %rd0; ld.relaxed.gpu.u32 %r1, [%in];",
     {0x870084, 0x83827788}},
    {"",
     ".reg .b128 a, b, c; ld.b128 a, [%in]; mov.b128 b, {1, 2}; atom.cas.b128 c, [%in], a, b;"
     "atom.cas.b128 c, [%in], a, a; mov.b128 {%r0, %r1, %r2, %r3}, c;",
     {1, 0, 2, 0}},
    {"",
     ".reg .v2 .u32 v; ld.v2.u32 v, [%in]; mov.v2.u32 v, {v.y, v.r}; mov.u32 %r0, v.x; mov.u32 %r1, v.g;"
     "mov.v4.u32 {%r2, %r3, _, _}, %ntid;",
     {0x87868584, 0x83828180, 1, 1}},
    {"",
     "mov.u32 %r0, 1; { .reg .u32 %r0; mov.u32 %r0, 2; bra L; mov.u32 %r1, 9; L: } { bra L; L: mov.u32 %r2, 3; }",
     {1, 0, 3}},
    {"",
     "mov.u32 %r4, 2; list: .branchtargets far, L<2>; brx.idx %r4, list; L0: add.u32 %r0, %r0, 1;"
     "L1: add.u32 %r0, %r0, 2; far: add.u32 %r0, %r0, 4;",
     {6}},
    {"", "setp.eq.u32 %p0, %t, 0; @%p0 shfl.sync.up.b32 %r0|%p0, 7, 1, 0, 1; selp.u32 %r1, 1, 2, %p0;", {7, 2}},
    {".const .u32 c[3] = {5, 6, 7};",
     ".global .u32 g = 8; ld.const.u32 %r0, c[2]; ld.u32 %r1, [g];"
     "cvta.const.u64 %rd0, c + 4; ld.u32 %r2, [%rd0]; isspacep.const %p0, %rd0;"
     "isspacep.global %p1, %rd0; selp.u32 %r3, 1, 0, %p0; @%p1 mov.u32 %r3, 2;",
     {7, 8, 6, 1}},
    {".extern .shared .b8 dynamic[]; .func (.reg .u32 r) f() { .shared .align 8 .b8 late[24]; mov.u32 r, late; }",
     ".shared .b8 first[3]; mov.u32 %r0, dynamic; mov.u32 %r1, first; call (%r2), f;",
     {1056, 1024, 1032}},
    {".func (.param .align 4 .b8 r[12]) f(.param .align 4 .b8 a[12], .reg .u32 n) { .reg .b32 x; ld.param.s8 x, [a+5];"
     "st.param.b32 [r+4], x; ld.param.u16 x, [a+10]; st.param.b32 [r+8], x; st.param.b8 [r+1], n; }",
     ".param .align 4 .b8 a[12], r[12]; st.param.v2.b8 [a+4], {1, 0xfe}; st.param.b16 [a+10], 0x1234;"
     "call (r), f, (a, 0x155); ld.param.v2.b32 {%r0, %r1}, [r]; ld.param.b32 %r2, [r+8];",
     {0x5500, 0xfffffffe, 0x1234}},
    {".func (.param .b32 r) f(.param .align 4 .b8 a[8]) { .reg .b64 p; .reg .b32 x; mov.u64 p, a; st.local.u32 [p], 40;"
     "ld.param.u32 x, [a]; cvta.local.u64 p, r; st.u32 [p], x; }",
     ".param .b8 a[8]; .param .b32 r; call (r), f, (a); ld.param.u32 %r0, [r];",
     {40}},
    {".func (.reg .u32 r) sum(.reg .u32 n) { .reg .pred p; .local .u32 kept; st.local.u32 [kept], n; mov.u32 r, 0;"
     "setp.eq.u32 p, n, 0; @p ret; sub.u32 n, n, 1; call (r), sum, (n); ld.local.u32 n, [kept]; add.u32 r, r, n; }",
     "call (%r0), sum, (10);",
     {55}},
    {"",
     "stacksave.u64 %rd0; alloca.u64 %rd1, 12; alloca.u64 %rd2, 4, 16; st.local.u32 [%rd1], 5; st.local.u32 [%rd2], 6;"
     "ld.local.u32 %r0, [%rd1]; stackrestore.u64 %rd0; alloca.u64 %rd2, 4096; sub.u64 %rd2, %rd2, %rd1;"
     "cvt.u32.u64 %r1, %rd2;",
     {5, 0}},
    {"",
     "mov.u64 %rd0, %globaltimer; nanosleep.u32 5000; mov.u64 %rd1, %globaltimer; sub.u64 %rd1, %rd1, %rd0;"
     "setp.ge.u64 %p0, %rd1, 4999; selp.u32 %r0, 1, 0, %p0;",
     {1}},
    {"",
     "createpolicy.fractional.L2::evict_last.b64 %rd0, 1.0; prefetch.global.L2 [%in]; fence.acq_rel.gpu;"
     "ld.global.L2::cache_hint.u8 %r0, [%in], %rd0; red.global.add.u32 [%in], 1; atom.exch.b32 %r1, [%in], 0;",
     {0x80, 0x83828181}},
    {"", "mov.u32 %r1, 5; add.u32 %r0, %r1 + 2, %r1 - 1;", {11, 5}},
    {"", "mov.u32 %r4, %reserved_smem_offset_1; atom.shared.add.u32 %r0, [%r4], 3; ld.shared.u32 %r1, [%r4];", {0, 3}},
    {".func (.reg .u32 r) nth(.reg .u32 n, .param .align 8 .b8 rest[]) { .reg .u64 p; mov.u64 p, rest;"
     "mad.wide.u32 p, n, 4, p; ld.local.u32 r, [p]; }",
     ".param .align 8 .b8 a[12]; st.param.b32 [a], 7; st.param.b32 [a+8], 9; call (%r0), nth, (0, a);"
     "call (%r1), nth, (2, a);",
     {7, 9}},
    /* The freed halves join up again, and then nothing more fits. */
    {HEAP,
     "call (%rd0), malloc, (4194304); call (%rd1), malloc, (4194304); call (%rd2), malloc, (1);"
     "call free, (%rd0); call free, (%rd1); call free, (0); call (%rd3), malloc, (8388608); st.u8 [%rd3+8388607], 1;"
     "set.eq.u32.u64 %r0, %rd2, 0; set.eq.u32.u64 %r1, %rd3, %rd0;",
     {UINT32_MAX, UINT32_MAX}},
};

TEST(examples_give_their_results) {
    for (const Example *example = EXAMPLES; example < EXAMPLES + COUNT_OF(EXAMPLES); example++) {
        Rig *rig = rig_open(NULL);
        u8 bytes[32];
        for (u32 i = 0; i < sizeof bytes; i++)
            bytes[i] = (u8)(0x80 + i);
        u64 in = rig_buffer(rig, bytes, sizeof bytes), out = rig_buffer(rig, NULL, 16);
        char *body = must_format("mov.v4.u32 {%%r0, %%r1, %%r2, %%r3}, {0, 0, 0, 0}; %s\n"
                                 "st.v4.u32 [%%out], {%%r0, %%r1, %%r2, %%r3};",
                                 example->body);
        assert_clean(rig_run_body(rig, example->top, body, 1, in, out));
        const u32 *got = rig_bytes(rig, out);
        if (memcmp(got, example->results, sizeof example->results) != 0)
            fail_msg("%s\ngave %x %x %x %x", example->body, got[0], got[1], got[2], got[3]);
        free(body);
        rig_close(rig);
    }
}

#define PRINTF ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);"

static const struct {
    const char *top, *body;
    FindingKind kind;
    const char *message;
} FAULTS[] = {
    {HEAP, "call (%rd0), malloc, (64); call free, (%rd0); call free, (%rd0);", FINDING_INVALID_FREE, "freed before"},
    {HEAP, "call (%rd0), malloc, (64); add.u64 %rd0, %rd0, 16; call free, (%rd0);", FINDING_INVALID_FREE, "free of"},
    {PRINTF ".global .u8 f[] = {37, 115, 0}; .global .u64 a = 4096;", "call (%r0), vprintf, (f, a);",
     FINDING_OUT_OF_BOUNDS, "printf reads 0x1000"},
    {PRINTF ".global .u8 f[] = {65, 66};", "call (%r0), vprintf, (f, 0);", FINDING_OUT_OF_BOUNDS, "printf reads"},
    {".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);"
     ".global .u8 x[] = {120, 0}, y[] = {121, 0};",
     "call __assertfail, (x, y, 7, y, 1);", FINDING_ASSERT, "y:7: y: Assertion `x` failed."},
    {"", "alloca.u64 %rd0, 4097;", FINDING_STACK_OVERFLOW, "alloca"},
    {"", "tex.1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [%in, {0}]; st.u32 [%out], %r0;", FINDING_INVALID_OPERAND,
     "no texture object"},
    {"", "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r0, %r1}, {%t}, {%t}, {%t, %t}; st.u32 [%out], %r0;",
     FINDING_BAD_WARP_MASK, "all 32 lanes"},
    {".shared .b32 s;", "cp.async.ca.shared.global [s], [%in+4], 4, 3;", FINDING_OUT_OF_BOUNDS, "reads 3 bytes"},
};

TEST(misuse_is_a_finding) {
    for (u32 i = 0; i < COUNT_OF(FAULTS); i++) {
        Rig *rig = rig_open(NULL);
        LaunchResult *result =
            rig_run_body(rig, FAULTS[i].top, FAULTS[i].body, 1, rig_buffer(rig, NULL, 6), rig_buffer(rig, NULL, 4));
        assert_contains(result->findings.count ? result->findings.items[0].message : NULL, FAULTS[i].message);
        assert_int_equal(result->findings.items[0].kind, FAULTS[i].kind);
        rig_close(rig);
    }
}

static void assert_prints(Rig *rig, const char *format, const void *arguments, size_t size, const char *text,
                          u32 used) {
    u64 out = rig_buffer(rig, arguments, size);
    LaunchResult *result = rig_run_body(rig, PRINTF, "call (%r0), vprintf, (%in, %out); st.u32 [%out], %r0;", 1,
                                        rig_buffer(rig, format, strlen(format) + 1), out);
    assert_clean(result);
    assert_int_equal(result->output_length, strlen(text));
    assert_memory_equal(result->output, text, strlen(text));
    assert_int_equal(*(u32 *)rig_bytes(rig, out), used);
}

TEST(printf_formats_as_cuda_does) {
    Rig *rig = rig_open(NULL);
    struct {
        s32 number, unused;
        f64 real;
        u64 text, none, wide;
        s32 letter, narrow;
    } mixed = {-7, 0, 2.5, rig_buffer(rig, "abcdef", 7), 0, 1ULL << 40, 'Z', 70000};
    assert_prints(rig, "%05d|%-6.2f|%5.2s|%s|%#llx|%3c|%hd%%", &mixed, sizeof mixed,
                  "-0007|2.50  |   ab|(null)|0x10000000000|  Z|4464%", 7);
    assert_prints(rig, "%*d|%p %p", (u64[]){3ULL << 32 | 5, 0, 0x12}, 24, "    3|(nil) 0x12", 4);
    assert_prints(rig, "%n %y %1$d %d%", (u32[]){1}, 4, "%n %y %1$d 1%", 1);
    rig_close(rig);
}

TEST(a_function_pointer_means_the_same_in_every_kernel) {
    Rig *rig = rig_open(NULL);
    rig_load(rig, PTX_HEADER ".func (.reg .u32 r) one() { mov.u32 r, 1; } .func (.reg .u32 r) two() { mov.u32 r, 2; }"
                             ".global .u64 chosen = one;"
                             ".entry use(.param .u64 out) { .reg .u64 f, a; .reg .u32 r; ld.global.u64 f, [chosen];"
                             "any: .calltargets one, two; call (r), f, any; ld.param.u64 a, [out]; st.u32 [a], r; }"
                             ".entry choose() { .reg .u64 f; mov.u64 f, two; st.global.u64 [chosen], f; }");
    Dim3 one = {1, 1, 1};
    u64 out = rig_buffer(rig, NULL, 4);
    for (u32 expected = 1; expected <= 2; expected++) {
        assert_clean(rig_launch(rig, "use", one, one, &out));
        assert_int_equal(*(u32 *)rig_bytes(rig, out), expected);
        assert_clean(rig_launch(rig, "choose", one, one, NULL));
    }
    rig_close(rig);
}

TEST(each_instruction_counts_once) {
    Rig *rig = rig_open(NULL);
    u64 before = rig_run_body(rig, "", "", 32, 0, 0)->total.thread_instructions;
    const char *body = ".param .b64 a; .shared .align 16 .b8 s[16]; st.param.b8 [a+5], 1; prefetch.L1 [%in];"
                       "mov.b64 %rd0, {1, 2, 3, 4}; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [s];";
    assert_int_equal(rig_run_body(rig, "", body, 32, 0, 0)->total.thread_instructions, before + 4 * 32);
    rig_close(rig);
}

TEST(warps_wait_for_each_other_at_an_mbarrier) {
    enum { THREADS = 96 };
    Rig *rig = rig_open(NULL);
    u64 out = rig_buffer(rig, NULL, 4 * THREADS);
    assert_clean(rig_run_body(rig, ".shared .b64 barrier; .shared .u32 total;",
                              "setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [barrier], 96;"
                              "@%p0 st.shared.u32 [total], 0; bar.sync 0; red.shared.add.u32 [total], %t;"
                              "mbarrier.arrive.shared.b64 %rd0, [barrier];"
                              "wait: mbarrier.try_wait.shared.b64 %p1, [barrier], %rd0; @!%p1 bra wait;"
                              "ld.shared.u32 %r0, [total]; mad.wide.u32 %rd1, %t, 4, %out; st.u32 [%rd1], %r0;",
                              THREADS, 0, out));
    for (u32 i = 0; i < THREADS; i++)
        assert_int_equal(((u32 *)rig_bytes(rig, out))[i], THREADS * (THREADS - 1) / 2);
    rig_close(rig);
}

TEST(a_surface_traps_outside_and_notices_freed_memory) {
    Rig *rig = rig_open(NULL);
    u64 texels = rig_buffer(rig, NULL, 16), handle = 0;
    Texture surface = {
        .image = {.channels = 1, .channel_bytes = 4, .width = 4, .level_count = 1, .levels = {{texels, 16}}},
        .is_surface = true};
    assert_ok(texture_create(rig->device, &surface, &handle, &rig->err), &rig->err);
    const char *body = "shl.b32 %r0, %t, 2; sust.b.1d.b32.trap [%in, {%r0}], {%t};";
    assert_clean(rig_run_body(rig, "", body, 4, handle, 0));
    assert_memory_equal(rig_bytes(rig, texels), ((u32[]){0, 1, 2, 3}), 16);
    assert_int_equal(rig_run_body(rig, "", body, 5, handle, 0)->findings.items[0].kind, FINDING_OUT_OF_BOUNDS);
    memory_free(rig->device->memory, memory_find(rig->device->memory, texels));
    assert_int_equal(rig_run_body(rig, "", body, 4, handle, 0)->findings.items[0].kind, FINDING_USE_AFTER_FREE);
    assert_true(texture_destroy(rig->device, handle));
    assert_false(texture_destroy(rig->device, handle));
    rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_give_their_results),
        cmocka_unit_test(misuse_is_a_finding),
        cmocka_unit_test(printf_formats_as_cuda_does),
        cmocka_unit_test(a_function_pointer_means_the_same_in_every_kernel),
        cmocka_unit_test(each_instruction_counts_once),
        cmocka_unit_test(warps_wait_for_each_other_at_an_mbarrier),
        cmocka_unit_test(a_surface_traps_outside_and_notices_freed_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
