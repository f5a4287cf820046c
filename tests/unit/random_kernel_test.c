/* Every fast path gives the results of a thread run alone, and the counters of the plain path.
 * GPUSIM_RANDOM_KERNELS sets how many kernels are tried. */
#include "tests/support/random_kernel.h"
#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

enum {
    BLOCKS = 5,
    THREADS = 72,
    OUTPUT_WORDS = BLOCKS * RANDOM_MAX_THREADS * RANDOM_OUTPUT_WORDS,
    DEFAULT_KERNELS = 100
};

static u32 input[RANDOM_INPUT_WORDS];

static Counters run_and_compare(const RandomKernel *kernel, u64 seed, DeviceOptions options, const u32 *expected) {
    Rig *rig = rig_open(&options);
    rig_load(rig, random_kernel_ptx(kernel));
    u64 args[] = {rig_buffer(rig, input, sizeof input), rig_buffer(rig, NULL, OUTPUT_WORDS * sizeof(u32))};
    const LaunchResult *result = rig_launch(rig, NULL, (Dim3){BLOCKS, 1, 1}, (Dim3){THREADS, 1, 1}, args);
    if (result->findings.count || memcmp(rig_bytes(rig, args[1]), expected, OUTPUT_WORDS * sizeof(u32)) != 0) {
        fputs(random_kernel_ptx(kernel), stderr);
        assert_clean(result);
        fail_msg("seed %lu gives a wrong result at level %s%s", seed, vector_level_name(options.vector_level),
                 options.plain ? ", plain" : "");
    }
    Counters counters = result->total;
    rig_close(rig);
    return counters;
}

/* Where lanes block inside divergent code they can come to one place in different iterations of a loop. They may
 * then run together or apart, on hardware too, so only what threads do is fixed. */
static bool same_counts(Counters a, Counters b, RandomFlavour flavour) {
    if (flavour == RANDOM_PLAIN)
        return memcmp(&a, &b, sizeof a) == 0;
    return a.thread_instructions == b.thread_instructions && a.global_load_bytes == b.global_load_bytes &&
           a.global_store_bytes == b.global_store_bytes && a.shared_thread_loads == b.shared_thread_loads &&
           a.local_thread_stores == b.local_thread_stores;
}

static void try_kernel(u64 seed, RandomFlavour flavour) {
    static u32 expected[OUTPUT_WORDS];
    RandomKernel *kernel = random_kernel_create(seed, flavour);
    memset(expected, 0, sizeof expected);
    for (u32 block = 0; block < BLOCKS; block++)
        for (u32 thread = 0; thread < THREADS; thread++)
            random_kernel_evaluate(kernel, block, thread, input,
                                   &expected[(block * RANDOM_MAX_THREADS + thread) * RANDOM_OUTPUT_WORDS]);

    Counters plain = run_and_compare(kernel, seed, (DeviceOptions){.threads = 1, .plain = true}, expected);
    for (VectorLevel level = VECTOR_PORTABLE; level <= VECTOR_AVX512; level++) {
        if (!vector_level_available(level))
            continue;
        DeviceOptions options = {.vector_level = level, .threads = level, .seed = seed % 2 * seed};
        Counters fast = run_and_compare(kernel, seed, options, expected);
        if (!same_counts(fast, plain, flavour))
            fail_msg("seed %lu counts differently at level %s", seed, vector_level_name(level));
    }
    random_kernel_destroy(kernel);
}

static void try_kernels(RandomFlavour flavour) {
    const char *wanted = getenv("GPUSIM_RANDOM_KERNELS");
    u64 random = 1, count = wanted ? strtoull(wanted, NULL, 10) : DEFAULT_KERNELS;
    for (u32 i = 0; i < RANDOM_INPUT_WORDS; i++)
        input[i] = (u32)next_random(&random);
    for (u64 seed = 0; seed < count; seed++)
        try_kernel(seed * RANDOM_FLAVOURS + flavour, flavour);
}

TEST(branches_loops_and_calls) {
    try_kernels(RANDOM_PLAIN);
}

TEST(with_barriers_anywhere) {
    try_kernels(RANDOM_BARRIERS);
}

TEST(with_warp_syncs_anywhere) {
    try_kernels(RANDOM_WARP_SYNCS);
}

TEST(with_loops_that_look_like_polls) {
    try_kernels(RANDOM_POLLS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_loops_and_calls),
        cmocka_unit_test(with_barriers_anywhere),
        cmocka_unit_test(with_warp_syncs_anywhere),
        cmocka_unit_test(with_loops_that_look_like_polls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
