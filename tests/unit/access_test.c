/* Loads and stores of every size, space and pattern move the right bytes, cost what a direct count says, and stop
 * at the edge of their memory. */
#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

enum { TABLE_BYTES = 4096, WARPS = 4, THREADS = WARPS * WARP_SIZE, INACTIVE = -1 };

typedef struct {
    const char *type, *registers;
    u32 width;
} Shape;

static const Shape shapes[] = {
    {"u8", "%r8", 1},
    {"u16", "%r8", 2},
    {"u32", "%r8", 4},
    {"u64", "%rd8", 8},
    {"v2.u32", "{%r8,%r9}", 8},
    {"v4.u32", "{%r8,%r9,%r10,%r11}", 16},
    {"v2.u64", "{%rd8,%rd9}", 16},
    {"v4.u8", "{%r8,%r9,%r10,%r11}", 4},
};

/* Element indices for one warp, from the families that the engine treats specially and from none. */
static void random_indices(s32 indices[WARP_SIZE], u64 *random, u32 elements) {
    u32 family = next_random(random) % 4, row = 1U << next_random(random) % 6, stride = next_random(random) % 3;
    u32 pitch = next_random(random) % 40, start = next_random(random) % 50;
    u32 active = next_random(random) % 2 ? ALL_LANES : (u32)next_random(random) | 1U << next_random(random) % WARP_SIZE;
    for (u32 lane = 0; lane < WARP_SIZE; lane++) {
        u32 index = family == 0   ? start + lane
                    : family == 1 ? (u32)next_random(random)
                                  : start + lane % row * stride + lane / row * pitch;
        indices[lane] = active >> lane & 1 ? (s32)(index % elements) : INACTIVE;
    }
}

static u32 distinct_pieces(const s32 *indices, u32 width, u32 piece) {
    bool seen[TABLE_BYTES] = {0};
    u32 count = 0;
    for (u32 lane = 0; lane < WARP_SIZE; lane++) {
        if (indices[lane] != INACTIVE) {
            count += !seen[indices[lane] * width / piece];
            seen[indices[lane] * width / piece] = true;
        }
    }
    return count;
}

static u32 most_words_in_a_bank(const s32 *indices, u32 width) {
    bool seen[TABLE_BYTES] = {0};
    u32 in_bank[32] = {0}, most = 0;
    for (u32 lane = 0; lane < WARP_SIZE; lane++) {
        u32 word = indices[lane] * width / 4;
        if (indices[lane] != INACTIVE && !seen[word]) {
            seen[word] = true;
            in_bank[word % 32]++;
            most = MAX(most, in_bank[word % 32]);
        }
    }
    return most;
}

/* Each thread copies table[index] to copy[index] through shared and local memory. */
static char *copying_kernel(Shape shape) {
    char *body = must_format(
        "ld.global.u64 %%rd1, [%%out]; ld.global.u64 %%rd2, [%%out+8]; mul.wide.u32 %%rd3, %%t, 4; add.s64 %%rd3, "
        "%%rd3, %%in;\n"
        "ld.global.s32 %%r1, [%%rd3]; setp.lt.s32 %%p1, %%r1, 0; @%%p1 ret;\n"
        "mul.wide.s32 %%rd4, %%r1, %1$u; add.s64 %%rd5, %%rd1, %%rd4; add.s64 %%rd6, %%rd2, %%rd4;\n"
        "mov.u64 %%rd10, tile; add.s64 %%rd11, %%rd10, %%rd4; mov.u64 %%rd12, stack; add.s64 %%rd13, %%rd12, %%rd4;\n"
        "ld.global.%2$s %3$s, [%%rd5];\n"
        "st.shared.%2$s [%%rd11], %3$s;\n"
        "ld.shared.%2$s %3$s, [%%rd11];\n"
        "st.local.%2$s [%%rd13], %3$s; ld.local.%2$s %3$s, [%%rd13];\n"
        "st.global.%2$s [%%rd6], %3$s;\n",
        shape.width, shape.type, shape.registers);
    char *declared = must_format(".shared .align 16 .b8 tile[4096]; .local .align 16 .b8 stack[4096]; %s", body);
    char *kernel = kernel_around("", declared);
    free(declared);
    free(body);
    return kernel;
}

static const Counters *at_line(Rig *rig, const LaunchResult *result, u32 line) {
    Kernel *kernel = NULL;
    assert_ok(ptx_kernel(rig->module, ptx_kernel_symbol(rig->module, 0), 0, &kernel, &rig->err), &rig->err);
    u32 index = 0;
    while (kernel_program(kernel)->lines[index].line != line)
        index++;
    return &result->lines[index];
}

static void check_copy(Rig *rig, Shape shape, u64 *random) {
    u8 table[TABLE_BYTES], expected[TABLE_BYTES] = {0};
    s32 indices[THREADS];
    for (u32 i = 0; i < TABLE_BYTES; i++)
        table[i] = (u8)next_random(random);
    random_indices(indices, random, TABLE_BYTES / shape.width);
    for (u32 thread = 0; thread < THREADS; thread++) {
        s32 index = indices[thread] = indices[thread % WARP_SIZE];
        if (index != INACTIVE)
            memcpy(expected + index * shape.width, table + index * shape.width, shape.width);
    }
    u64 buffers[] = {rig_buffer(rig, table, sizeof table), rig_buffer(rig, NULL, sizeof table)};
    u64 args[] = {rig_buffer(rig, indices, sizeof indices), rig_buffer(rig, buffers, sizeof buffers)};
    const LaunchResult *result = rig_launch(rig, NULL, (Dim3){1, 1, 1}, (Dim3){THREADS, 1, 1}, args);
    assert_clean(result);
    assert_memory_equal(rig_bytes(rig, buffers[1]), expected, sizeof expected);

    u32 sectors = WARPS * distinct_pieces(indices, shape.width, 32);
    u32 bursts = WARPS * distinct_pieces(indices, shape.width, rig->device->options.burst_bytes);
    assert_int_equal(at_line(rig, result, 10)->global_load_requests, WARPS);
    assert_int_equal(at_line(rig, result, 10)->global_load_sectors, sectors);
    assert_int_equal(at_line(rig, result, 10)->global_load_bursts, bursts);
    assert_int_equal(result->total.global_store_sectors, sectors);
    assert_int_equal(result->total.global_store_bursts, bursts);
    if (shape.width <= 4) {
        assert_int_equal(result->total.shared_wavefronts, 2 * WARPS * most_words_in_a_bank(indices, shape.width));
        assert_int_equal(result->total.shared_bank_conflicts, result->total.shared_wavefronts - 2UL * WARPS);
    }
}

TEST(patterns_move_and_cost_what_they_should) {
    u64 random = 7;
    for (VectorLevel level = VECTOR_BEST; level <= VECTOR_AVX512; level++) {
        for (u32 i = 0; i < COUNT_OF(shapes) && vector_level_available(level); i++) {
            Rig *rig = rig_open(&(DeviceOptions){
                .vector_level = level, .plain = level == VECTOR_BEST, .threads = 1, .burst_bytes = 64U << i % 3});
            char *kernel = copying_kernel(shapes[i]);
            rig_load(rig, kernel);
            for (u32 trial = 0; trial < 40; trial++)
                check_copy(rig, shapes[i], &random);
            free(kernel);
            rig_close(rig);
        }
    }
}

/* Measured on an H100. */
TEST(wide_shared_loads_take_the_hardwares_wavefronts) {
    static const struct {
        u32 shape, lanes_per_slot, stride, wavefronts;
    } cases[] = {{3, 1, 1, 2}, {3, 2, 1, 1}, {5, 1, 1, 4}, {5, 1, 2, 8}, {5, 4, 1, 2}, {5, 32, 1, 2}};
    Rig *rig = rig_open(NULL);
    for (u32 i = 0; i < COUNT_OF(cases); i++) {
        Shape shape = shapes[cases[i].shape];
        char *body = must_format("div.u32 %%r1, %%t, %u; mov.u32 %%r2, tile; mad.lo.u32 %%r3, %%r1, %u, %%r2; "
                                 "ld.volatile.shared.%s %s, [%%r3];",
                                 cases[i].lanes_per_slot, cases[i].stride * shape.width, shape.type, shape.registers);
        assert_int_equal(
            rig_run_body(rig, ".shared .align 16 .b8 tile[4096];", body, 32, 0, 0)->total.shared_wavefronts,
            cases[i].wavefronts);
        free(body);
    }
    rig_close(rig);
}

TEST(some_lanes_of_a_known_pattern_touch_only_their_words) {
    Rig *rig = rig_open(NULL);
    u64 out = rig_buffer(rig, NULL, THREADS * sizeof(u32));
    const LaunchResult *result = rig_run_body(
        rig, ".shared .align 4 .b8 tile[512];",
        "mov.u32 %r1, tile; mad.lo.u32 %r2, %t, 4, %r1; st.shared.u32 [%r2], %t; bar.sync 0; ld.shared.u32 %r6, [%r2];"
        "bar.sync 0; rem.u32 %r3, %t, 3; setp.ne.u32 %p1, %r3, 0; @%p1 bra SKIP;"
        "ld.shared.u32 %r4, [%r2]; add.u32 %r6, %r4, 1000; st.shared.u32 [%r2], %r6;"
        "SKIP: bar.sync 0; ld.shared.u32 %r5, [%r2]; add.u32 %r5, %r5, %r6;"
        "mul.wide.u32 %rd1, %t, 4; add.s64 %rd1, %rd1, %out; st.global.u32 [%rd1], %r5;",
        THREADS, 0, out);
    for (u32 thread = 0; thread < THREADS; thread++)
        assert_int_equal(((u32 *)rig_bytes(rig, out))[thread], 2 * (thread % 3 ? thread : thread + 1000));
    assert_int_equal(result->total.shared_wavefronts, 5 * WARPS);
    rig_close(rig);
}

TEST(the_lowest_lane_wins_a_store) {
    Rig *rig = rig_open(NULL);
    u64 out = rig_buffer(rig, NULL, 4);
    assert_clean(rig_run_body(rig, "", "add.u32 %r1, %t, 5; st.global.u32 [%out], %r1;", 32, 0, out));
    assert_int_equal(*(u32 *)rig_bytes(rig, out), 5);
    rig_close(rig);
}

TEST(lanes_of_one_request_may_use_different_allocations_and_spaces) {
    Rig *rig = rig_open(NULL);
    u64 in = rig_buffer(rig, NULL, 4), out = rig_buffer(rig, NULL, 4);
    const LaunchResult *result = rig_run_body(
        rig, ".shared .align 4 .b8 word[4];",
        "cvta.shared.u64 %rd1, word; setp.lt.u32 %p1, %t, 5; setp.lt.u32 %p2, %t, 12; selp.b64 %rd2, %out, %rd1, %p2;"
        "selp.b64 %rd3, %in, %rd2, %p1; red.add.u32 [%rd3], 1;",
        32, in, out);
    assert_clean(result);
    assert_int_equal(*(u32 *)rig_bytes(rig, in), 5);
    assert_int_equal(*(u32 *)rig_bytes(rig, out), 7);
    assert_int_equal(result->total.global_atomic_requests, 1);
    assert_int_equal(result->total.global_atomic_collisions, 10);
    assert_int_equal(result->total.shared_thread_atomics, 20);
    assert_int_equal(result->total.shared_atomic_collisions, 19);
    rig_close(rig);
}

TEST(an_index_that_wraps_within_a_warp_is_not_taken_for_a_run) {
    Rig *rig = rig_open(NULL);
    u64 out = rig_buffer(rig, NULL, 128);
    /* Lanes from 16 on pass INT_MAX, and so land 16 GiB below the others. */
    const LaunchResult *result = rig_run_body(rig, "",
                                              "add.s32 %r1, %t, 0x7ffffff0; mul.wide.s32 %rd1, %r1, 4; add.s64 %rd2, "
                                              "%out, -0x1ffffffc0; add.s64 %rd3, %rd2, %rd1;"
                                              "st.global.u32 [%rd3], %t;",
                                              32, 0, out);
    assert_int_equal(result->findings.count, 1);
    assert_int_equal(result->findings.items[0].places.items[0].thread.x, 16);
    rig_close(rig);
}

TEST(bad_accesses_are_findings) {
    static const struct {
        const char *body;
        FindingKind kind;
        u32 thread;
        const char *message;
    } cases[] = {
        {"mul.wide.u32 %rd1, %t, 4; add.s64 %rd2, %out, %rd1; st.global.u32 [%rd2], %t;", FINDING_OUT_OF_BOUNDS, 50,
         "write of out[50], 0 bytes past the end of out"},
        {"ld.global.u32 %r1, [%out+-4];", FINDING_OUT_OF_BOUNDS, 0, "out[-1], 4 bytes before out"},
        {"ld.global.v4.u32 {%r1,%r2,%r3,%r4}, [%out+192];", FINDING_OUT_OF_BOUNDS, 0, "running past its end"},
        {"mov.u64 %rd1, 0; ld.u32 %r1, [%rd1];", FINDING_OUT_OF_BOUNDS, 0, "near no allocation"},
        {"cvt.u64.u32 %rd1, %t; add.s64 %rd2, %out, %rd1; ld.global.u16 %r1, [%rd2];", FINDING_MISALIGNED, 1,
         "1 bytes into out"},
        {"ld.global.u32 %r1, [%in];", FINDING_USE_AFTER_FREE, 0, "has been freed"},
        {"mov.u32 %r1, tile; mad.lo.u32 %r2, %t, 4, %r1; ld.shared.u32 %r3, [%r2];", FINDING_OUT_OF_BOUNDS, 40,
         "shared read of tile[40]"},
        {".local .align 4 .b8 stack[8]; st.local.u32 [stack+8], %t;", FINDING_OUT_OF_BOUNDS, 0, "local memory"},
        {"cvta.const.u64 %rd1, fixed; st.u32 [%rd1], %t;", FINDING_OUT_OF_BOUNDS, 0, "can only read"},
    };
    Rig *rig = rig_open(NULL);
    u64 out = rig_buffer(rig, NULL, 200), freed = rig_buffer(rig, NULL, 4);
    allocation_set_name(memory_find(rig->device->memory, out), "out");
    memory_free(rig->device->memory, memory_find(rig->device->memory, freed));
    for (u32 i = 0; i < COUNT_OF(cases); i++) {
        const LaunchResult *result =
            rig_run_body(rig, ".shared .align 4 .b8 tile[160]; .const .u32 fixed;", cases[i].body, 64, freed, out);
        assert_true(result->faulted);
        const Finding *finding = result->findings.items;
        assert_contains(finding->message, cases[i].message);
        assert_int_equal(finding->kind, cases[i].kind);
        assert_int_equal(finding->places.items[0].line, 6);
        assert_int_equal(finding->places.items[0].thread.x, cases[i].thread);
    }
    rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_move_and_cost_what_they_should),
        cmocka_unit_test(wide_shared_loads_take_the_hardwares_wavefronts),
        cmocka_unit_test(some_lanes_of_a_known_pattern_touch_only_their_words),
        cmocka_unit_test(the_lowest_lane_wins_a_store),
        cmocka_unit_test(lanes_of_one_request_may_use_different_allocations_and_spaces),
        cmocka_unit_test(an_index_that_wraps_within_a_warp_is_not_taken_for_a_run),
        cmocka_unit_test(bad_accesses_are_findings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
