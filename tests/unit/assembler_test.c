/* The expected figures are from the assembler's output for sm_90, and from Nsight Compute on an H100. */
#include "tests/support/rig.h"

#define TILE ".shared .align 16 .b8 tile[8192];"
#define LOAD(reg, offset) "ld.shared.u32 %r" #reg ", [%r1+" #offset "];"
#define STORE(offset) "st.shared.u32 [%r1+" #offset "], %t;"
#define USE "add.u32 %r9, %r4, %r5; add.u32 %r10, %r6, %r7; st.global.v2.u32 [%out], {%r9, %r10};"

/* One warp runs `body` with %r1 as tile + `stride` * (%t / `group`), and %r4 to %r7 as zeros. */
static Counters count(u32 group, u32 stride, const char *body) {
    Rig *rig = rig_open(NULL);
    char *text = must_format("mov.u32 %%r4, 0; mov.u32 %%r5, 0; mov.u32 %%r6, 0; mov.u32 %%r7, 0; mov.u32 %%r2, tile;"
                             "div.u32 %%r3, %%t, %u; mad.lo.u32 %%r1, %%r3, %u, %%r2; %s",
                             group, stride, body);
    const LaunchResult *result =
        rig_run_body(rig, TILE, text, WARP_SIZE, rig_buffer(rig, NULL, 1 << 16), rig_buffer(rig, NULL, 16));
    assert_clean(result);
    Counters total = result->total;
    free(text);
    rig_close(rig);
    return total;
}

TEST(neighbouring_shared_accesses_merge_where_alignment_is_proved) {
    static const struct {
        u32 stride;
        const char *body;
        u32 requests, wavefronts;
    } cases[] = {
        {16, LOAD(4, 0) LOAD(5, 4) LOAD(6, 8) LOAD(7, 12) USE, 1, 4},
        {16, LOAD(4, 4) LOAD(5, 8) LOAD(6, 12) USE, 1, 4},
        {16, LOAD(4, 0) LOAD(5, 8) USE, 2, 8},
        {16, LOAD(4, 4) LOAD(5, 8) USE, 2, 8},
        {8, LOAD(4, 0) LOAD(5, 4) USE, 1, 2},
        {24, LOAD(4, 0) LOAD(5, 4) LOAD(6, 8) LOAD(7, 12) USE, 2, 4},
        {4, LOAD(4, 0) LOAD(5, 4) USE, 2, 2},
        {0, LOAD(4, 0) LOAD(5, 4) LOAD(6, 8) LOAD(7, 12) USE, 1, 2},
        {8, LOAD(4, 0) "bar.sync 0;" LOAD(5, 4) USE, 2, 4},
        {8, LOAD(4, 0) "st.shared.u32 [tile], 0;" LOAD(5, 4) USE, 3, 5},
        {8, LOAD(4, 0) "setp.eq.u32 %p1, %t, 3; @%p1 bra over; add.u32 %r6, %t, 1; over:" LOAD(5, 4) USE, 1, 2},
        {8, "ld.volatile.shared.u32 %r4, [%r1]; ld.volatile.shared.u32 %r5, [%r1+4];" USE, 2, 4},
        {16, "ld.shared.v4.u32 {%r4, %r20, %r5, %r21}, [%r1];" USE, 2, 8},
        {16, STORE(0) STORE(4) STORE(8) STORE(12), 1, 4},
        {16, STORE(0) STORE(4) STORE(8), 2, 8},
    };
    for (u32 i = 0; i < COUNT_OF(cases); i++) {
        Counters total = count(1, cases[i].stride, cases[i].body);
        assert_int_equal(total.shared_load_requests + total.shared_store_requests, cases[i].requests);
        assert_int_equal(total.shared_wavefronts, cases[i].wavefronts);
    }
}

TEST(a_pointer_keeps_the_alignment_of_its_steps_round_a_loop) {
    static const u32 requests_by_step[][2] = {{16, 2}, {8, 4}, {4, 8}};
    for (u32 i = 0; i < COUNT_OF(requests_by_step); i++) {
        char *body = must_format("mov.u32 %%r8, 0; again: %s add.u32 %%r1, %%r1, %u; add.u32 %%r8, %%r8, 1;"
                                 "setp.lt.u32 %%p1, %%r8, 2; @%%p1 bra again;",
                                 LOAD(4, 0) LOAD(5, 4) LOAD(6, 8) LOAD(7, 12) USE, requests_by_step[i][0]);
        assert_int_equal(count(1, 16, body).shared_load_requests, requests_by_step[i][1]);
        free(body);
    }
}

TEST(merged_and_dead_loads_still_count_as_written) {
    Counters total = count(1, 16, LOAD(4, 0) LOAD(5, 4) "ld.global.u32 %r20, [%in];" USE);
    assert_int_equal(total.shared_thread_loads, 2 * WARP_SIZE);
    assert_int_equal(total.global_thread_loads, WARP_SIZE);
    assert_int_equal(total.global_load_bursts, 1);
    assert_int_equal(total.global_load_requests, 0);
    assert_int_equal(total.global_load_sectors, 0);
}

TEST(shared_atomics_take_the_hardwares_wavefronts) {
    static const struct {
        const char *body;
        u32 wavefronts[3]; /* with 1, 4 and 32 lanes to an address */
    } cases[] = {
        {"atom.shared.add.u32 %r20, [%r1], 1;", {1, 1, 1}},
        {"atom.shared.add.u32 %r4, [%r1], 1;" USE, {1, 4, 32}},
        {"atom.shared.max.u32 %r20, [%r1], %t;", {1, 4, 32}},
        {"atom.shared.add.u32 %r20, [tile], %t;", {1, 1, 1}},
        {"atom.shared.cas.b32 %r20, [%r1], 2, 3;", {2, 8, 64}},
        {"atom.shared.add.f32 %f1, [%r1], 0f40000000;", {3, 12, 96}},
    };
    static const u32 groups[] = {1, 4, 32};
    for (u32 i = 0; i < COUNT_OF(cases); i++)
        for (u32 k = 0; k < COUNT_OF(groups); k++)
            assert_int_equal(count(groups[k], 4, cases[i].body).shared_wavefronts, cases[i].wavefronts[k]);
}

/* `trips` sets %r11. In each iteration, a lane reads from the next sector. */
static Counters count_ragged_loop(const char *pragma, const char *trips, u32 lane_stride) {
    char *body =
        must_format("%s mul.wide.u32 %%rd1, %%t, %u; add.u64 %%rd1, %%in, %%rd1; mov.u32 %%r8, 0;"
                    "again: %s ld.global.u32 %%r5, [%%rd1]; add.u32 %%r4, %%r4, %%r5; add.u64 %%rd1, %%rd1, 32;"
                    "add.u32 %%r8, %%r8, 1; setp.lt.s32 %%p1, %%r8, %%r11; @%%p1 bra again; %s",
                    trips, lane_stride, pragma, USE);
    Counters total = count(1, 0, body);
    free(body);
    return total;
}

TEST(lanes_make_their_last_iterations_of_an_unrolled_loop_together) {
    static const struct {
        u32 few, many, requests, sectors; /* the trips of lanes below 8, and of the others */
    } cases[] = {{8, 8, 8, 8}, {7, 7, 7, 7}, {7, 8, 11, 11}, {1, 5, 5, 6}, {2, 7, 7, 9}, {3, 4, 7, 7}, {1, 2, 3, 3}};
    for (u32 i = 0; i < COUNT_OF(cases); i++) {
        char *trips =
            must_format("setp.lt.u32 %%p2, %%t, 8; selp.u32 %%r11, %u, %u, %%p2;", cases[i].few, cases[i].many);
        Counters unrolled = count_ragged_loop("", trips, 0),
                 kept = count_ragged_loop(".pragma \"nounroll\";", trips, 0);
        assert_int_equal(unrolled.global_load_requests, cases[i].requests);
        assert_int_equal(unrolled.global_load_sectors, cases[i].sectors);
        assert_int_equal(kept.global_load_requests, cases[i].many);
        assert_int_equal(unrolled.warp_instructions, kept.warp_instructions);
        assert_int_equal(count_ragged_loop("", trips, 1024).global_load_sectors, kept.global_thread_loads);
        free(trips);
    }
}

TEST(a_copy_past_l1_costs_by_how_its_addresses_line_up) {
    static const struct {
        u32 lanes_per_row, shared_pitch, sectors, wavefronts;
    } cases[] = {{32, 512, 16, 4}, {8, 128, 16, 4}, {8, 144, 18, 10}, {4, 64, 16, 8},  {4, 80, 20, 15},
                 {2, 32, 16, 16},  {2, 48, 24, 24}, {1, 16, 32, 32},  {16, 272, 18, 8}};
    for (u32 i = 0; i < COUNT_OF(cases); i++) {
        char *body =
            must_format("rem.u32 %%r8, %%t, %u; shl.b32 %%r8, %%r8, 4; add.u32 %%r9, %%r1, %%r8;"
                        "mad.lo.u32 %%r10, %%r3, 1024, %%r8; cvt.u64.u32 %%rd1, %%r10; add.u64 %%rd2, %%in, %%rd1;"
                        "cp.async.cg.shared.global [%%r9], [%%rd2], 16; cp.async.wait_all;",
                        cases[i].lanes_per_row);
        Counters total = count(cases[i].lanes_per_row, cases[i].shared_pitch, body);
        assert_int_equal(total.global_load_sectors, cases[i].sectors);
        assert_int_equal(total.shared_wavefronts, cases[i].wavefronts);
        free(body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbouring_shared_accesses_merge_where_alignment_is_proved),
        cmocka_unit_test(a_pointer_keeps_the_alignment_of_its_steps_round_a_loop),
        cmocka_unit_test(merged_and_dead_loads_still_count_as_written),
        cmocka_unit_test(shared_atomics_take_the_hardwares_wavefronts),
        cmocka_unit_test(lanes_make_their_last_iterations_of_an_unrolled_loop_together),
        cmocka_unit_test(a_copy_past_l1_costs_by_how_its_addresses_line_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
