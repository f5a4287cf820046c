/* The explorer against brute force, on seeded random kernels. An argument says how many to try. */
#include "tests/support/litmus.h"
#include "tests/support/rig.h"

#include <string.h>

static u64 kernel_count = 300;

static void assert_replays(Rig *rig, const Launch *launch, u64 out, const Outcome *outcome) {
    Machine *machine = NULL;
    assert_ok(schedule_follow(rig->device, launch, outcome->witness.schedule, &machine, &rig->err), &rig->err);
    assert_int_equal(run_advance(machine_run(machine), 60), RUN_FINISHED);
    machine_destroy(machine);
    assert_memory_equal(rig_bytes(rig, out), outcome->bytes, sizeof(LitmusOutcome));
    memset(rig_bytes(rig, out), 0, sizeof(LitmusOutcome));
}

static void print_outcome(const char *what, const void *outcome) {
    print_error("%s:", what);
    for (u32 i = 0; i < sizeof(LitmusOutcome) / sizeof(u32); i++)
        print_error(" %u", ((const u32 *)outcome)[i]);
    print_error("\n");
}

static bool same_sets(const LitmusOutcomes *expected, const Exploration *exploration) {
    LitmusOutcomes found = {0};
    FOR_EACH(outcome, &exploration->outcomes) {
        VEC_PUSH(&found, *(const LitmusOutcome *)outcome->bytes);
        if (!litmus_has(expected, outcome->bytes))
            print_outcome("impossible", outcome->bytes);
    }
    bool same = found.count == expected->count;
    FOR_EACH(outcome, expected) {
        if (!litmus_has(&found, outcome)) {
            print_outcome("missed", outcome);
            same = false;
        }
    }
    VEC_FREE(&found);
    return same;
}

static void check_kernel(Rig *rig, u64 out, u64 seed, MemoryModel model) {
    Litmus litmus = litmus_random(seed);
    char *body = litmus_body(&litmus), *ptx = kernel_around("", body);
    rig_load(rig, ptx);
    Launch launch = {.grid = {litmus.threads / litmus.threads_per_block, 1, 1},
                     .block = {litmus.threads_per_block * litmus.spacing, 1, 1},
                     .params = (u64[]){0, out}};
    assert_ok(ptx_kernel(rig->module, "test", 0, &launch.kernel, &rig->err), &rig->err);
    ExploreOptions options = {model, DEFAULT_EXPLORE_BUDGET, .watches = &(WatchedBytes){out, sizeof(LitmusOutcome)},
                              .watch_count = 1};
    Exploration exploration;
    assert_ok(explore_launch(rig->device, &launch, &options, &exploration, &rig->err), &rig->err);
    LitmusOutcomes expected = litmus_outcomes(&litmus, model);
    if (exploration.end != SEARCH_COMPLETE || !same_sets(&expected, &exploration))
        fail_msg("seed %zu, %u threads a block, ends as %d:\n%s", (size_t)seed, launch.block.x, exploration.end, body);
    FOR_EACH(outcome, &exploration.outcomes)
        assert_replays(rig, &launch, out, outcome);
    exploration_free(&exploration);
    VEC_FREE(&expected);
    free(ptx);
    free(body);
}

static void check_kernels(MemoryModel model) {
    Rig *rig = rig_open(NULL);
    u64 out = rig_buffer(rig, NULL, sizeof(LitmusOutcome));
    for (u64 seed = 0; seed < kernel_count; seed++)
        check_kernel(rig, out, seed, model);
    rig_close(rig);
}

static void interleavings_are_exact_and_replay(void **state UNUSED) {
    check_kernels(MODEL_SC);
}

static void ptx_outcomes_are_exact_and_replay(void **state UNUSED) {
    check_kernels(MODEL_PTX);
}

int main(int argc, char **argv) {
    kernel_count = argc > 1 ? strtoull(argv[1], NULL, 10) : kernel_count;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleavings_are_exact_and_replay),
        cmocka_unit_test(ptx_outcomes_are_exact_and_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
