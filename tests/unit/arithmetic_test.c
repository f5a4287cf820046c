/* What the comparison with the H100's results can't show: refusals, spellings, counts and unusual operands. */
#include "sim/isa/lane/lane.h"
#include "sim/isa/math/special.h"
#include "tests/support/rig.h"

#include <string.h>

/* With these in %f1 and %f2, %f1 * %f1 + %f2 is 2^-24 if fused and 0 if not. */
#define FACTORS "add.u32 %r9, %t, 0x3f800800; mov.b32 %f1, %r9; mov.f32 %f2, 0fbf801000;"
#define BRANCH "setp.eq.u32 %p0, %t, 1; @%p0 bra L; st.u32 [%out], %t; L:"
enum { FUSED = 0x33800000 };

static const struct {
    const char *body;
    u32 r0;
} EXAMPLES[] = {
    {"add.sat.rz.ftz.f32 %r0, 0f3f000000, 0.75;", 0x3f800000},
    {"min.s32.relu %r0, -5, 3; add.s32 %r0, %r0, 1;", 1},
    {"mov.u32 %r1, 0x1ff80; cvt.s32.s8 %r0, %r1;", 0xffffff80},
    {"cvt.rzi.s8.f32 %r0, -300.0;", 0xffffff80},
    {"mov.u16 %h0, 0xffff; add.u16 %h0, %h0, 3; setp.eq.u16 %p0, %h0, 2; selp.u32 %r0, 7, 9, %p0;", 7},
    {"setp.eq.u32 %p0, %t, 0; @%p0 setp.lt.and.s32 %p0|%p1, 2, 1, %p0; selp.u32 %r0, 1, 2, %p1;", 1},
    {"setp.eq.u32 %p0, %t, 1; setp.lt.and.s32 %p1, 1, 2, !%p0; selp.u32 %r0, 1, 2, %p1;", 1},
    {"add.cc.u32 %r1, -1, 1; setp.eq.u32 %p0, %t, 1; @%p0 add.cc.u32 %r1, 0, 0; addc.u32 %r0, 4, 0;", 5},
    {"mov.u32 %r0, -1; add.cc.u32 %r0, %r0, %r0; addc.cc.u32 %r0, %r0, %r0; addc.u32 %r0, %r0, 0;", 0xfffffffe},
    {FACTORS "mul.f32 %f3, %f1, %f1; add.f32 %r0, %f3, %f2;", FUSED},
    {FACTORS "mul.f32 %f1, %f1, %f1; add.f32 %r0, %f1, %f2;", FUSED},
    {FACTORS "mul.f32 %f3, %f1, %f1; bra.uni L; L: bar.sync 0; add.f32 %r0, %f3, %f2;", FUSED},
    {FACTORS "mul.f32 %f3, %f1, %f1; div.rn.f32 %f4, %f1, %f2; add.f32 %r0, %f3, %f2;", 0},
    {FACTORS "mul.f32 %f3, %f1, %f1; add.f32 %r0, %f3, %f2; setp.eq.u32 %p0, %t, 1; @%p0 bra L; st.f32 [%out], %f3; L:",
     0},
    {FACTORS "mov.f32 %f3, 1.0; setp.eq.u32 %p0, %t, 1; @%p0 mul.f32 %f3, %f1, %f1; add.f32 %r0, %f3, 1.0;",
     0x40000000},
    {FACTORS "mul.f32 %f3, %f1, %f1;" BRANCH "add.f32 %r0, %f3, %f2;", 0},
    {FACTORS "mul.f32 %f3, %f1, 0f3f800800;" BRANCH "add.f32 %r0, %f3, %f2;", FUSED},
    {FACTORS "mul.f32 %f3, %f1, 0f3f800800;" BRANCH "add.f32 %r0, %f3, %f2; st.f32 [%out], %f3;", 0},
    {FACTORS ".const .f32 c = 0f3f800800; ld.const.f32 %f4, [c]; mul.f32 %f3, %f4, %f1; neg.f32 %f5, %f3;" BRANCH
             "sub.f32 %r0, %f2, %f5;",
     FUSED},
    {FACTORS "mul.f32 %f3, %f1, 0f3f800800; mov.u32 %r1, 0; L: add.f32 %r0, %f3, %f2; mov.f32 %f1, 3.0;"
             "add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 2; @%p0 bra L;",
     FUSED},
    /* The second trip's source is no longer the constant. */
    {"mov.f32 %f1, 2.0; mov.u32 %r1, 0; L: ex2.approx.f32 %f1, %f1; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 2;"
     "@%p0 bra L; mov.b32 %r0, %f1;",
     0x41800000},
};

static u32 run_module(Rig *rig, const char *ptx, u64 *warp_instructions) {
    u64 out = rig_buffer(rig, NULL, sizeof(u32));
    rig_load(rig, ptx);
    LaunchResult *result = rig_launch(rig, NULL, (Dim3){1, 1, 1}, (Dim3){1, 1, 1}, (u64[]){0, out});
    assert_clean(result);
    if (warp_instructions)
        *warp_instructions = result->total.warp_instructions;
    return *(u32 *)rig_bytes(rig, out);
}

static u32 run_body(Rig *rig, const char *top, const char *body, u64 *warp_instructions) {
    char *storing = must_format("%s st.u32 [%%out], %%r0;", body), *ptx = kernel_around(top, storing);
    u32 r0 = run_module(rig, ptx, warp_instructions);
    free(storing);
    free(ptx);
    return r0;
}

TEST(examples_give_their_results) {
    Rig *rig = rig_open(NULL);
    for (u32 i = 0; i < COUNT_OF(EXAMPLES); i++) {
        u32 r0 = run_body(rig, "", EXAMPLES[i].body, NULL);
        if (r0 != EXAMPLES[i].r0)
            fail_msg("%s gave %#x", EXAMPLES[i].body, r0);
    }
    rig_close(rig);
}

TEST(a_debug_build_is_not_fused_and_counts_the_same) {
    const char *body = FACTORS "mul.f32 %f1, %f1, %f1; add.f32 %r0, %f1, %f2; bfi.b32 %r1, %r0, %t, 3, 4;";
    Rig *rig = rig_open(NULL);
    u64 bare = 0, optimised = 0, debug = 0;
    run_body(rig, "", "", &bare);
    assert_int_equal(run_body(rig, "", body, &optimised), FUSED);
    assert_int_equal(run_body(rig, ".target sm_90, debug", body, &debug), 0);
    assert_int_equal(optimised, bare + 6);
    assert_int_equal(debug, bare + 6);
    rig_close(rig);
}

TEST(what_is_not_supported_is_refused_by_name) {
    static const char *const REFUSED[][2] = {
        {"add.fast.f32 %f0, %f1, %f2;", "add.fast.f32"},
        {"add.rn.rz.f32 %f0, %f1, %f2;", "add.rn.rz.f32"},
        {"add.ftz.ftz.f32 %f0, %f1, %f2;", "add.ftz.ftz.f32"},
        {"add.sat.f64 %fd0, %fd1, %fd2;", "add.sat.f64"},
        {"add %r0, %r1, %r2;", "'add'"},
        {"cvt.f32.f64 %f0, %fd0;", "cvt.f32.f64"},
        {"cvt.u32.u32.u32.u32 %r0, %r1;", "cvt.u32.u32.u32.u32"},
        {"add.s32 %r0, %r1;", "operands"},
        {"lop3.b32 %r0, %r1, %r2, %r3, %r4;", "lop3.b32"},
        {"vadd.u32.u32.u32.sat %r0, %r1, %r2;", "vadd.u32.u32.u32.sat"},
        {"vadd.u32.u32.u32 %r0.h1, %r1, %r2, %r3;", ".h1"},
        {"vadd.u32.u32.u32 %r0, %r1.b4, %r2;", ".b4"},
        {"vadd4.u32.u32.u32 %r0, %r1.b01, %r2, %r3;", ".b01"},
    };
    Rig *rig = rig_open(NULL);
    for (u32 i = 0; i < COUNT_OF(REFUSED); i++) {
        char *ptx = kernel_around("", REFUSED[i][0]);
        assert_int_not_equal(rig_try_load(rig, ptx), GS_OK);
        assert_contains(rig->err.message, REFUSED[i][1]);
        free(ptx);
    }
    rig_close(rig);
}

static void expect_f64(LaneFn fn, const u64 *src, f64 expected) {
    if (!isnan(expected))
        assert_int_equal(fn(src, format_modifier(FORMAT_f64, 0)), f64_bits(expected));
}

TEST(integer_floating_point_agrees_with_the_host) {
    u64 seed = 1;
    for (u32 i = 0; i < 100000; i++) {
        u64 src[MAX_LANE_SOURCES] = {next_random(&seed), next_random(&seed), next_random(&seed)};
        f64 a = as_f64(src[0]), b = as_f64(src[1]);
        if (i % 2) /* an addend that cancels most of the product */
            src[2] = f64_bits(-a * b) ^ (src[2] >> src[2] % 64 >> 8);
        expect_f64(float_add, src, a + b);
        expect_f64(float_mul, src, a * b);
        expect_f64(float_div, src, a / b);
        expect_f64(float_sqrt, src, sqrt(a));
        expect_f64(float_fma, src, fma(a, b, as_f64(src[2])));
    }
}

static f32 sine(f32 turns) {
    return sfu_sine(turns, false);
}

static f32 cosine(f32 turns) {
    return sfu_sine(turns, true);
}

/* The hashes are of an H100's results, for inputs spread evenly over all bit patterns. */
TEST(the_special_function_unit_gives_the_recorded_bits) {
    enum { INPUTS = 1 << 18, STRIDE = 16411 };
    const struct {
        const char *name;
        f32 (*fn)(f32);
        u32 hash;
    } functions[] = {
        {"rcp", sfu_rcp, 0x6cd655f2}, {"rsqrt", sfu_rsqrt, 0xc566c83f}, {"sqrt", sfu_sqrt, 0x8fb7ab44},
        {"ex2", sfu_ex2, 0xc6ac2e91}, {"lg2", sfu_lg2, 0xcd8995f5},     {"sin", sine, 0x5b7c5d21},
        {"cos", cosine, 0xd0f2f855},  {"tanh", sfu_tanh, 0x4b4ac301},
    };
    for (u32 i = 0; i < COUNT_OF(functions); i++) {
        u32 hash = 0;
        for (u32 k = 0; k < INPUTS; k++) {
            u32 input = k * STRIDE,
                mixed = (canonical_bits(functions[i].fn(as_f32(input))) ^ input * 0x9e3779b9) * 0x85ebca6b;
            hash += mixed ^ mixed >> 15;
        }
        if (hash != functions[i].hash)
            fail_msg("%s differs", functions[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_give_their_results),
        cmocka_unit_test(a_debug_build_is_not_fused_and_counts_the_same),
        cmocka_unit_test(what_is_not_supported_is_refused_by_name),
        cmocka_unit_test(integer_floating_point_agrees_with_the_host),
        cmocka_unit_test(the_special_function_unit_gives_the_recorded_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
