/* The timing model, on kernels whose time follows from a few parameters. */
#include "sim/profile/profiler.h"
#include "tests/support/rig.h"

#define TILE ".shared .align 16 .b8 tile[4096];"

typedef struct {
    Counters total;
    bool deadlocked;
} Outcome;

static Gpu gpu;

/* %in and %out are a megabyte of zeros each. */
static Outcome launch(bool profiled, const char *body, u32 blocks, u32 threads) {
    Rig *rig = rig_open(NULL);
    gpu = rig->device->options.gpu;
    Observer *profiler = profiled ? profiler_create(&gpu) : NULL;
    rig->device->observer = profiler;
    char *kernel = kernel_around(TILE, body);
    rig_load(rig, kernel);
    u64 args[] = {rig_buffer(rig, NULL, 1 << 20), rig_buffer(rig, NULL, 1 << 20)};
    const LaunchResult *result = rig_launch(rig, NULL, (Dim3){blocks, 1, 1}, (Dim3){threads, 1, 1}, args);
    Outcome outcome = {result->total, result->findings.count && result->findings.items[0].kind == FINDING_DEADLOCK};
    if (!outcome.deadlocked)
        assert_clean(result);
    free(kernel);
    rig_close(rig);
    profiler_destroy(profiler);
    return outcome;
}

/* `step` four times in each round of a loop, whose count is %r1. It must leave something in %r4 or %f1. */
static Counters repeated(bool profiled, const char *step, u32 rounds, u32 blocks, u32 threads) {
    char *body = must_format("mov.u32 %%r1, 0; mov.u32 %%r4, 0; mov.f32 %%f1, 0f00000000; mov.u64 %%rd1, %%in;"
                             "again: %s %s %s %s add.u32 %%r1, %%r1, 1; setp.lt.u32 %%p1, %%r1, %u; @%%p1 bra again;"
                             "st.global.u32 [%%out], %%r4; st.global.f32 [%%out+4], %%f1;",
                             step, step, step, step, rounds);
    Counters total = launch(profiled, body, blocks, threads).total;
    free(body);
    return total;
}

static f64 cycles_per_step(const char *step, u32 threads) {
    enum { ROUNDS = 400 };
    return (f64)(repeated(true, step, 2 * ROUNDS, 1, threads).cycles -
                 repeated(true, step, ROUNDS, 1, threads).cycles) /
           (4 * ROUNDS);
}

#define assert_near(value, expected) assert_in_range(100 * (value), 85 * (f64)(expected), 125 * (f64)(expected))

#define CHASE(bytes) \
    "ld.global.u32 %r4, [%rd1]; mul.wide.u32 %rd2, %r4, 4; add.u64 %rd1, %rd1, %rd2; add.u64 %rd1, %rd1, " #bytes ";"
#define SPECIAL "ex2.approx.ftz.f32 %f1, %f1;"
#define STRIDED_LOAD(bytes)       \
    "mul.lo.u32 %r5, %t, " #bytes \
    "; and.b32 %r5, %r5, 4092; mov.u32 %r6, tile; add.u32 %r5, %r5, %r6; ld.volatile.shared.u32 %r4, [%r5];"

TEST(one_warp_waits_out_latencies) {
    f64 special = cycles_per_step(SPECIAL, WARP_SIZE), miss = cycles_per_step(CHASE(128), WARP_SIZE);
    assert_near(special, gpu.special_latency);
    assert_near(miss, gpu.dram_latency);
    assert_near(cycles_per_step(CHASE(0), WARP_SIZE), gpu.l1_latency + 3 * gpu.alu_latency);
}

TEST(many_warps_are_bound_by_throughput) {
    f64 special = cycles_per_step(SPECIAL, 1024);
    assert_near(special, 1024.0 / (f64)gpu.special_lanes);
    assert_near(cycles_per_step(STRIDED_LOAD(128), 1024), 1024);
}

TEST(independent_loads_overlap) {
    Counters total =
        repeated(true, "ld.global.u32 %r5, [%rd1]; add.u32 %r4, %r4, %r5; add.u64 %rd1, %rd1, 128;", 400, 1, WARP_SIZE);
    assert_int_equal(total.dram_read_sectors, 2 * 1600);
    assert_true(total.cycles < 1600 * gpu.dram_latency / 8);
    assert_true(total.stall_memory > total.cycles / 2);
}

TEST(a_barrier_makes_all_wait_for_the_slowest) {
    Counters total = launch(true,
                            "setp.ge.u32 %p1, %t, 32; @%p1 bra meet; ld.global.u32 %r4, [%in];"
                            "st.shared.u32 [tile], %r4; meet: bar.sync 0;",
                            1, 128)
                         .total;
    assert_true(total.stall_barrier > 3 * (gpu.dram_latency - gpu.l2_far_latency));
}

/* Its warps have more events than they may queue, so they yield, and blocks wait for a place. */
TEST(holding_the_engine_back_changes_no_count) {
    const char *step = "st.shared.u32 [tile], %r1; bar.sync 0;";
    enum { BLOCKS = 300, ROUNDS = 50, WARPS = 32 };
    Counters profiled = repeated(true, step, ROUNDS, BLOCKS, WARPS * WARP_SIZE),
             plain = repeated(false, step, ROUNDS, BLOCKS, WARPS * WARP_SIZE);
#define X(name) assert_int_equal(profiled.name, plain.name);
    RUN_COUNTERS(X)
#undef X
    assert_false(counters_are_profiled(&plain));
    u64 two_waves = 2UL * 4 * ROUNDS * gpu.barrier_latency, all_in_turn = BLOCKS * two_waves / 2;
    assert_in_range(profiled.cycles - gpu.launch_cycles, two_waves, all_in_turn / 10);
}

TEST(a_deadlock_is_still_found) {
    assert_true(
        launch(true, "again: ld.volatile.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 0; @%p1 bra again;", 2, 64)
            .deadlocked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_warp_waits_out_latencies),
        cmocka_unit_test(many_warps_are_bound_by_throughput),
        cmocka_unit_test(independent_loads_overlap),
        cmocka_unit_test(a_barrier_makes_all_wait_for_the_slowest),
        cmocka_unit_test(holding_the_engine_back_changes_no_count),
        cmocka_unit_test(a_deadlock_is_still_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
