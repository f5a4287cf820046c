/* Divergence, waiting and order: every lane makes progress, and no outcome depends on the host's threads. */
#include "tests/support/rig.h"

#include <string.h>

enum { OUT_WORDS = 1 << 14 };

#define OWN_WORD "mul.wide.u32 %rd1, %t, 4; add.s64 %rd1, %rd1, %out; "

typedef struct {
    Rig *rig;
    u32 *in, *out;
    LaunchResult *result;
} Trial;

static Trial try_body(DeviceOptions options, const char *top, const char *body, u32 blocks, u32 threads) {
    Rig *rig = rig_open(&options);
    char *kernel = kernel_around(top, body);
    rig_load(rig, kernel);
    free(kernel);
    u64 args[] = {rig_buffer(rig, NULL, OUT_WORDS * sizeof(u32)), rig_buffer(rig, NULL, OUT_WORDS * sizeof(u32))};
    LaunchResult *result = rig_launch(rig, NULL, (Dim3){blocks, 1, 1}, (Dim3){threads, 1, 1}, args);
    return (Trial){rig, rig_bytes(rig, args[0]), rig_bytes(rig, args[1]), result};
}

/* Returns the first word of the output, after checking that all of it and the counters are always the same. */
static u32 repeatable_result(const char *top, const char *body, u32 blocks, u32 threads) {
    Trial first = try_body((DeviceOptions){.threads = 1}, top, body, blocks, threads);
    assert_clean(first.result);
    for (u32 host_threads = 2; host_threads <= 5; host_threads += 3) {
        Trial other = try_body((DeviceOptions){.threads = host_threads}, top, body, blocks, threads);
        assert_clean(other.result);
        assert_memory_equal(other.out, first.out, OUT_WORDS * sizeof(u32));
        assert_memory_equal(&other.result->total, &first.result->total, sizeof(Counters));
        rig_close(other.rig);
    }
    u32 word = first.out[0];
    rig_close(first.rig);
    return word;
}

TEST(lanes_split_and_rejoin) {
    Trial trial = try_body((DeviceOptions){0}, "",
                           "setp.lt.u32 %p1, %t, 40; @%p1 bra SMALL;\n"
                           "add.u32 %r1, %t, 1; bra JOIN;\n"
                           "SMALL: add.u32 %r1, %t, 2;\n"
                           "JOIN: activemask.b32 %r2; " OWN_WORD "st.global.u32 [%rd1], %r2;",
                           1, 96);
    for (u32 thread = 0; thread < 96; thread++)
        assert_int_equal(trial.out[thread], ALL_LANES);
    assert_int_equal(trial.result->branch_count, 1);
    assert_int_equal(trial.result->branches[0].reached, 3);
    assert_int_equal(trial.result->branches[0].splits, 1);
    assert_int_equal(trial.result->total.global_store_requests, 3);
    rig_close(trial.rig);
}

TEST(a_warp_that_splits_often_is_one_divergent_warp) {
    Trial trial = try_body((DeviceOptions){0}, "",
                           "and.b32 %r1, %t, 3; L: sub.s32 %r1, %r1, 1; setp.ge.s32 %p1, %r1, 0; @%p1 bra L;", 3, 64);
    assert_int_equal(trial.result->total.branches, 6 * 4);
    assert_int_equal(trial.result->total.divergent_branches, 6 * 3);
    assert_int_equal(trial.result->total.divergent_warps, 6);
    rig_close(trial.rig);
}

TEST(a_lock_works_within_a_warp_and_between_blocks) {
    const char *body = "L: atom.global.cas.b32 %r1, [%in], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;"
                       "membar.gl; ld.global.u32 %r2, [%out]; add.u32 %r2, %r2, 1; st.global.u32 [%out], %r2;" OWN_WORD
                       "st.global.u32 [%rd1+4], %r2; membar.gl; atom.global.exch.b32 %r3, [%in], 0;";
    assert_int_equal(repeatable_result("", body, 40, 96), 40 * 96);
}

TEST(tickets_and_float_sums_repeat_for_any_number_of_host_threads) {
    const char *body = "atom.global.add.u32 %r1, [%in], 1; " OWN_WORD "st.global.u32 [%rd1+4], %r1;"
                       "cvt.rn.f32.u32 %f1, %t; sqrt.rn.f32 %f1, %f1; red.global.add.f32 [%out], %f1;";
    assert_int_not_equal(repeatable_result("", body, 400, 32), 0);
}

TEST(commuting_reductions_lose_nothing) {
    assert_int_equal(repeatable_result("", "red.global.add.u32 [%out], 1;", 3000, 64), 3000 * 64);
}

TEST(a_thread_reads_back_its_own_reductions) {
    const char *body = OWN_WORD "red.global.add.u32 [%in], 1; red.global.add.u32 [%rd1], 5; ld.global.u32 %r1, [%rd1];"
                                "add.u32 %r1, %r1, 1; st.global.u32 [%rd1], %r1;";
    assert_int_equal(repeatable_result("", body, 500, 32), 6);
}

TEST(warps_that_repeat_one_sum_in_place_agree_as_on_the_hardware) {
    const char *body =
        "ld.global.u32 %r1, [%out]; mov.u32 %r2, 0;"
        "L: add.u32 %r1, %r1, 2; st.global.u32 [%out], %r1; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 50; @%p1 bra L;";
    assert_int_equal(repeatable_result("", body, 1, 256), 100);
}

TEST(a_seed_picks_another_order) {
    const char *body = "atom.global.add.u32 %r1, [%in], 1; " OWN_WORD "st.global.u32 [%rd1], %r1;";
    Trial plain = try_body((DeviceOptions){0}, "", body, 50, 64),
          seeded = try_body((DeviceOptions){.seed = 3}, "", body, 50, 64);
    assert_int_equal(seeded.in[0], 50 * 64);
    assert_memory_not_equal(plain.out, seeded.out, OUT_WORDS * sizeof(u32));
    rig_close(plain.rig);
    rig_close(seeded.rig);
}

/* Each block waits for the next one, so all must be on the GPU together. */
static const char chain[] =
    "mov.u32 %r1, %ctaid.x; mul.wide.u32 %rd1, %r1, 4; add.s64 %rd1, %rd1, %out;"
    "mov.u32 %r2, %nctaid.x; add.u32 %r1, %r1, 1; mov.u32 %r3, 0; setp.eq.u32 %p1, %r1, %r2; @%p1 bra DONE;\n"
    "L: ld.acquire.gpu.u32 %r3, [%rd1+4]; setp.eq.u32 %p1, %r3, 0; @%p1 bra L;\n"
    "DONE: add.u32 %r3, %r3, 1; st.release.gpu.u32 [%rd1], %r3;";

TEST(blocks_can_wait_for_later_ones_that_fit) {
    assert_int_equal(repeatable_result("", chain, 100, 32), 100);
}

TEST(waiting_for_a_block_that_cannot_start_is_a_deadlock) {
    Trial trial = try_body((DeviceOptions){.threads = 3}, "", chain, 2 * 132 + 1, 1024);
    const Finding *finding = trial.result->findings.items;
    assert_int_equal(finding->kind, FINDING_DEADLOCK);
    assert_int_equal(finding->places.items[0].line, 7);
    assert_contains(finding->hint, "Only 264");
    rig_close(trial.rig);
}

TEST(a_spin_that_counts_its_tries_still_yields) {
    const char *body = "setp.ge.u32 %p1, %t, 32; @%p1 bra SET; mov.u32 %r2, 0;"
                       "L: ld.volatile.global.u32 %r1, [%in]; add.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r1, 0;"
                       "setp.lt.and.u32 %p1, %r2, 100000000, %p1; @%p1 bra L; st.global.u32 [%out], %r1; ret;"
                       "SET: st.volatile.global.u32 [%in], 9;";
    assert_int_equal(repeatable_result("", body, 1, 64), 9);
    assert_int_equal(repeatable_result("", body, 2, 32), 9);
}

TEST(a_bounded_wait_is_no_deadlock) {
    const char *body =
        "mov.u32 %r2, 0; L: ld.volatile.global.u32 %r1, [%in]; add.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r1, 0;"
        "setp.lt.and.u32 %p1, %r2, 300000, %p1; @%p1 bra L; st.global.u32 [%out], %r2;";
    assert_int_equal(repeatable_result("", body, 1, 1), 300000);
}

TEST(waits_that_nothing_can_end_are_deadlocks) {
    static const struct {
        const char *body, *role;
    } cases[] = {
        {"mov.u32 %r2, 0; L: ld.volatile.global.u32 %r1, [%in]; add.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r1, 0; @%p1 bra "
         "L;"
         "st.global.u32 [%out], %r2;",
         "64 threads are in a loop"},
        {"ld.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 0; L: @%p1 bra L;", "64 threads are in a loop"},
        {"bar.sync 1, 96;", "64 threads are at a barrier"},
        {"setp.lt.u32 %p1, %t, 8; @%p1 bar.warp.sync -1; barrier.sync 0;", "8 threads are waiting for the other lanes"},
    };
    for (u32 i = 0; i < COUNT_OF(cases); i++) {
        Trial trial = try_body((DeviceOptions){0}, "", cases[i].body, 1, 64);
        assert_int_equal(trial.result->findings.count, 1);
        assert_int_equal(trial.result->findings.items[0].kind, FINDING_DEADLOCK);
        assert_contains(trial.result->findings.items[0].places.items[0].role, cases[i].role);
        rig_close(trial.rig);
    }
}

TEST(a_barrier_does_not_wait_for_threads_that_have_left) {
    const char *body = "setp.ge.u32 %p1, %t, 40; @%p1 bra END; and.b32 %r1, %t, 1; setp.eq.u32 %p2, %r1, 0;"
                       "bar.red.popc.u32 %r2, 0, %p2; st.global.u32 [%out], %r2; END: ret;";
    assert_int_equal(repeatable_result("", body, 1, 128), 20);
}

TEST(lanes_meet_at_different_shuffles) {
    Trial trial = try_body((DeviceOptions){0}, "",
                           "setp.lt.u32 %p1, %t, 16; @%p1 bra LOW; add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r2, %r1, "
                           "16, 31, -1; bra JOIN;"
                           "LOW: add.u32 %r3, %t, 200; shfl.sync.bfly.b32 %r2, %r3, 16, 31, -1; JOIN: " OWN_WORD
                           "st.global.u32 [%rd1], %r2;",
                           1, 32);
    for (u32 lane = 0; lane < WARP_SIZE; lane++)
        assert_int_equal(trial.out[lane], (lane ^ 16) + (lane < 16 ? 100 : 200));
    assert_int_equal(trial.result->total.global_store_requests, 1);
    rig_close(trial.rig);
}

TEST(the_first_fault_in_block_order_is_the_one_reported) {
    for (u32 host_threads = 1; host_threads <= 4; host_threads++) {
        Trial trial = try_body((DeviceOptions){.threads = host_threads}, "", "setp.ge.u32 %p1, %t, 640000; @%p1 trap;",
                               30000, 32);
        assert_int_equal(trial.result->findings.count, 1);
        assert_int_equal(trial.result->findings.items[0].places.items[0].block.x, 20000);
        rig_close(trial.rig);
    }
}

TEST(endless_recursion_is_a_stack_overflow) {
    Trial trial = try_body((DeviceOptions){0}, ".func again() { call again; ret; }", "call again;", 1, 32);
    assert_int_equal(trial.result->findings.items[0].kind, FINDING_STACK_OVERFLOW);
    rig_close(trial.rig);
}

TEST(slicing_a_run_changes_nothing) {
    const char *body = "mov.u32 %r2, 0; L: atom.global.add.u32 %r1, [%in], 1; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, "
                       "%r2, 300; @%p1 bra L;" OWN_WORD "st.global.u32 [%rd1], %r1;";
    Trial whole = try_body((DeviceOptions){.threads = 3}, "", body, 60, 64);
    Rig *rig = whole.rig;
    u64 args[] = {rig_buffer(rig, NULL, 4), rig_buffer(rig, NULL, OUT_WORDS * sizeof(u32))};
    Launch launch = {.grid = {60, 1, 1}, .block = {64, 1, 1}, .params = args};
    Run *run = NULL;
    assert_ok(ptx_kernel(rig->module, ptx_kernel_symbol(rig->module, 0), 0, &launch.kernel, &rig->err), &rig->err);
    assert_ok(run_start(rig->device, &launch, &run, &rig->err), &rig->err);
    u32 slices = 1;
    while (run_advance(run, 1e-4) != RUN_FINISHED)
        slices++;
    assert_true(slices > 1);
    assert_memory_equal(rig_bytes(rig, args[1]), whole.out, OUT_WORDS * sizeof(u32));
    assert_memory_equal(&run_result(run)->total, &whole.result->total, sizeof(Counters));
    run_destroy(run);
    rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_split_and_rejoin),
        cmocka_unit_test(a_warp_that_splits_often_is_one_divergent_warp),
        cmocka_unit_test(a_lock_works_within_a_warp_and_between_blocks),
        cmocka_unit_test(tickets_and_float_sums_repeat_for_any_number_of_host_threads),
        cmocka_unit_test(commuting_reductions_lose_nothing),
        cmocka_unit_test(a_thread_reads_back_its_own_reductions),
        cmocka_unit_test(warps_that_repeat_one_sum_in_place_agree_as_on_the_hardware),
        cmocka_unit_test(a_seed_picks_another_order),
        cmocka_unit_test(blocks_can_wait_for_later_ones_that_fit),
        cmocka_unit_test(waiting_for_a_block_that_cannot_start_is_a_deadlock),
        cmocka_unit_test(a_spin_that_counts_its_tries_still_yields),
        cmocka_unit_test(a_bounded_wait_is_no_deadlock),
        cmocka_unit_test(waits_that_nothing_can_end_are_deadlocks),
        cmocka_unit_test(a_barrier_does_not_wait_for_threads_that_have_left),
        cmocka_unit_test(lanes_meet_at_different_shuffles),
        cmocka_unit_test(the_first_fault_in_block_order_is_the_one_reported),
        cmocka_unit_test(endless_recursion_is_a_stack_overflow),
        cmocka_unit_test(slicing_a_run_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
