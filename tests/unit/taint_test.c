#include "frontend/trace/taint.h"
#include "tests/support/rig.h"

/* The causes that reach the kernel's two buffers. */
static void assert_causes(const char *top, const char *body, u32 in_causes, u32 out_causes) {
    Rig *rig = rig_open(NULL);
    u64 in = rig_buffer(rig, NULL, 1024), out = rig_buffer(rig, NULL, 1024);
    LaunchResult *result = rig_run_body(rig, top, body, 64, in, out);
    assert_clean(result);
    Kernel *kernel;
    assert_ok(ptx_kernel(rig->module, ptx_kernel_symbol(rig->module, 0), 0, &kernel, &rig->err), &rig->err);
    Taint *taint = taint_analyse(kernel_program(kernel), result);
    u32 found[] = {taint_causes(taint, in), taint_causes(taint, out)};
    taint_destroy(taint);
    rig_close(rig);
    assert_int_equal(found[0], in_causes);
    assert_int_equal(found[1], out_causes);
}

TEST(a_privatised_histogram_is_exact) {
    assert_causes(".shared .b32 bin;",
                  "atom.shared.add.u32 %r1, [bin], 1;\n bar.sync 0;\n ld.shared.u32 %r2, [bin];\n"
                  "atom.global.add.u32 %r3, [%out], %r2;\n atom.global.inc.u32 %r4, [%in], 1000;",
                  0, 0);
}

TEST(a_float_atomic_touches_only_its_own_allocation) {
    assert_causes("", "red.global.add.f32 [%out], 0f3dcccccd;\n red.global.add.u32 [%in], 1;", 0, CAUSE_FLOAT_ATOMICS);
}

TEST(a_compaction_varies_but_its_count_does_not) {
    assert_causes("",
                  "atom.global.add.u32 %r1, [%in], 1;\n mad.wide.u32 %rd1, %r1, 4, %out;\n st.global.u32 [%rd1], %t;",
                  0, CAUSE_ORDER);
}

TEST(a_cause_travels_through_shared_memory_and_calls) {
    assert_causes(".shared .b32 word; .func (.reg .b32 y) same(.reg .b32 x) { mov.b32 y, x; ret; }",
                  "ld.global.f32 %f1, [%in+8];\n ex2.approx.f32 %f1, %f1;\n st.shared.f32 [word], %f1;\n bar.sync 0;\n"
                  "ld.shared.b32 %r1, [word];\n call (%r2), same, (%r1);\n st.global.b32 [%out], %r2;\n"
                  "st.global.b32 [%in], 7;",
                  0, CAUSE_APPROXIMATE);
}

TEST(a_branch_steers_only_until_its_paths_meet) {
    assert_causes(
        "",
        "ld.global.f32 %f1, [%in+8];\n sin.approx.f32 %f1, %f1;\n setp.gt.f32 %p1, %f1, 0f3f000000;\n @%p1 bra met;\n"
        "st.global.b32 [%out], 1;\n met:\n st.global.b32 [%in], 1;",
        0, CAUSE_APPROXIMATE);
}

TEST(a_store_that_did_not_run_might_have) {
    assert_causes("",
                  "ld.global.f32 %f1, [%in+8];\n sin.approx.f32 %f1, %f1;\n setp.lt.f32 %p1, %f1, 0f3f000000;\n "
                  "st.global.b32 [%in], 1;\n"
                  "@%p1 bra met;\n st.global.b32 [%out], 1;\n met:",
                  0, CAUSE_APPROXIMATE);
}

TEST(a_reused_register_starts_clean) {
    assert_causes("", "mov.u32 %r1, %clock;\n st.global.b32 [%out], %r1;\n mov.u32 %r1, 5;\n st.global.b32 [%in], %r1;",
                  0, CAUSE_UNREPEATABLE);
}

TEST(what_a_lock_guards_depends_on_order) {
    assert_causes("",
                  "again:\n atom.global.cas.b32 %r1, [%in], 0, 1;\n setp.ne.u32 %p1, %r1, 0;\n @%p1 bra again;\n"
                  "st.global.b32 [%out], %t;\n atom.global.exch.b32 %r2, [%in], 0;",
                  CAUSE_ORDER, CAUSE_ORDER);
}

TEST(a_volatile_load_races_only_with_stores) {
    assert_causes("", "ld.volatile.global.b32 %r1, [%in];\n st.global.b32 [%out], %r1;", 0, 0);
    assert_causes("", "ld.volatile.global.b32 %r1, [%in];\n st.global.b32 [%out], %r1;\n st.global.b32 [%in], 1;", 0,
                  CAUSE_ORDER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_privatised_histogram_is_exact),
        cmocka_unit_test(a_float_atomic_touches_only_its_own_allocation),
        cmocka_unit_test(a_compaction_varies_but_its_count_does_not),
        cmocka_unit_test(a_cause_travels_through_shared_memory_and_calls),
        cmocka_unit_test(a_branch_steers_only_until_its_paths_meet),
        cmocka_unit_test(a_store_that_did_not_run_might_have),
        cmocka_unit_test(a_reused_register_starts_clean),
        cmocka_unit_test(what_a_lock_guards_depends_on_order),
        cmocka_unit_test(a_volatile_load_races_only_with_stores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
