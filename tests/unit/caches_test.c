/* The memory system's models, with no kernel. */
#include "frontend/session/gpus.h"
#include "sim/profile/hierarchy.h"
#include "tests/support/testing.h"

#include <string.h>

typedef struct {
    Gpu gpu;
    Hierarchy *hierarchy;
    Counters counters;
    f64 now;
} Bench;

static int open_bench(void **state) {
    Bench *bench = *state = NEW(Bench);
    assert_true(gpu_find_built_in("h100", &bench->gpu));
    bench->gpu.l2_bytes = 1 << 20;
    bench->gpu.l2_far_latency = bench->gpu.dram_refresh_cycles = 0;
    bench->hierarchy = hierarchy_create(&bench->gpu);
    hierarchy_reset(bench->hierarchy, (u32)bench->gpu.sm_count, 0);
    return 0;
}

static int close_bench(void **state) {
    hierarchy_destroy(((Bench *)*state)->hierarchy);
    free(*state);
    return 0;
}

/* Returns its latency. */
static u64 load(Bench *bench, u32 sm, u32 line, u8 sectors) {
    Transfer transfer = {sm, bench->now, bench->now, .counters = &bench->counters};
    return (u64)(hierarchy_load(bench->hierarchy, &transfer, (LineUse){line, sectors, 0, false}, false) - bench->now);
}

/* To the line's first sector. */
static void store(Bench *bench, u32 line, u32 bytes) {
    Transfer transfer = {0, bench->now, bench->now, .counters = &bench->counters};
    hierarchy_store(bench->hierarchy, &transfer, (LineUse){line, 1, 0, bytes != UINT32_MAX}, &(ByteMask){{bytes}},
                    false);
}

TEST(a_set_replaces_its_least_recently_used_line) {
    Cache cache = {0};
    u64 random = 1;
    for (u32 round = 0; round < 3; round++) {
        cache_reset(&cache, (u64)CACHE_WAYS * LINE_BYTES);
        u32 recent[CACHE_WAYS + 1] = {0}; /* the latest first */
        for (u32 i = 0; i < 2000; i++) {
            u32 number = 1 + next_random(&random) % (2 * CACHE_WAYS), age = 0;
            while (age < CACHE_WAYS && recent[age] != number)
                age++;
            assert_int_equal(cache_find(&cache, number) != NULL, age < CACHE_WAYS);
            memmove(recent + 1, recent, age * sizeof *recent);
            recent[0] = number;
            CacheLine evicted;
            cache_use(&cache, number, &evicted);
            assert_int_equal(evicted.number, age < CACHE_WAYS ? 0 : recent[CACHE_WAYS]);
        }
    }
    cache_free(&cache);
}

TEST(a_cache_holds_a_range_of_its_size) {
    enum { LINES = 100 * CACHE_WAYS };
    Cache cache = {0};
    CacheLine evicted;
    cache_reset(&cache, (u64)LINES * LINE_BYTES);
    for (u32 line = 0; line < LINES; line++)
        cache_use(&cache, line, &evicted);
    for (u32 line = 0; line < LINES; line++)
        assert_non_null(cache_find(&cache, line));
    cache_free(&cache);
}

TEST(a_server_works_off_its_backlog) {
    Server server = {0};
    assert_int_equal(server_take(&server, 100, 30), 0);
    assert_int_equal(server_take(&server, 110, 5), 20);
    assert_int_equal(server_wait(&server, 105), 25);
    assert_int_equal(server_wait(&server, 200), 0);
}

static void each_level_answers_in_its_own_time(void **state) {
    Bench *bench = *state;
    assert_in_range(load(bench, 0, 7, 1), bench->gpu.dram_latency, bench->gpu.dram_latency + 5);
    assert_int_equal(bench->counters.l2_read_sectors, 1);
    assert_int_equal(bench->counters.dram_read_sectors, 2);
    assert_true(load(bench, 0, 7, 1) >= bench->gpu.dram_latency); /* a hit on a sector that is still on its way */
    bench->now = 5000;
    assert_int_equal(load(bench, 0, 7, 1), bench->gpu.l1_latency);
    assert_in_range(load(bench, 0, 7, 2), bench->gpu.l2_latency, bench->gpu.l2_latency + 5);
    assert_int_equal(bench->counters.l1_hit_sectors, 2);
    assert_int_equal(bench->counters.dram_read_sectors, 2);
    hierarchy_invalidate(bench->hierarchy, 0);
    load(bench, 0, 7, 3);
    assert_int_equal(bench->counters.l2_read_sectors, 4);
}

static void a_clusters_reads_of_one_line_merge(void **state) {
    Bench *bench = *state;
    for (u32 sm = 0; sm < 2 * bench->gpu.merged_reads * bench->gpu.sm_clusters; sm++)
        load(bench, sm, 7, 1);
    assert_int_equal(bench->counters.l2_read_sectors, 2 * bench->gpu.sm_clusters);
}

static void stores_merge_while_the_buffer_holds_their_lines(void **state) {
    Bench *bench = *state;
    u32 lines = (u32)bench->gpu.store_buffer_lines;
    for (u32 i = 0; i < 2 * lines; i++)
        store(bench, 1 + i % lines, 0xf);
    assert_int_equal(bench->counters.l2_write_sectors, lines);
    bench->now = 5000;
    for (u32 i = 0; i < 2 * (lines + 1); i++)
        store(bench, 1 + i % (lines + 1), 0xf);
    assert_int_equal(bench->counters.l2_write_sectors, lines + 2 * (lines + 1));
}

static void only_a_partly_written_sector_is_read_for_its_write_back(void **state) {
    Bench *bench = *state;
    u32 lines = (u32)(bench->gpu.l2_bytes / LINE_BYTES);
    store(bench, 1, 0x0000ffff);
    store(bench, 1, 0xffff0000);
    store(bench, 2, 0x0000ffff);
    assert_int_equal(bench->counters.dram_write_sectors, 0);
    for (u32 line = 0; line < lines; line++)
        store(bench, 3 + line, UINT32_MAX);
    assert_int_equal(bench->counters.dram_read_sectors, 1);
    assert_int_equal(bench->counters.dram_write_sectors, 2 + lines - lines * bench->gpu.l2_dirty_percent / 100);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_replaces_its_least_recently_used_line),
        cmocka_unit_test(a_cache_holds_a_range_of_its_size),
        cmocka_unit_test(a_server_works_off_its_backlog),
        ON_BENCH(each_level_answers_in_its_own_time),
        ON_BENCH(a_clusters_reads_of_one_line_merge),
        ON_BENCH(stores_merge_while_the_buffer_holds_their_lines),
        ON_BENCH(only_a_partly_written_sector_is_read_for_its_write_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
