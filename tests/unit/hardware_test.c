#include "frontend/hardware/instrument.h"
#include "frontend/hardware/metrics.h"
#include "frontend/hardware/nsight_csv.h"
#include "tests/support/rig.h"

#include <string.h>

#define SECTORS "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"

TEST(probes_count_what_the_engine_counts) {
    char *ptx = kernel_around("/* @%p0 bra nowhere; */", "rem.u32 %r1, %t, 5;\n"
                                                         "again: setp.eq.u32 %p1, %r1, 0; @%p1 bra done;\n"
                                                         "sub.u32 %r1, %r1, 1; // @%p1 bra done;\n"
                                                         "bra again;\n"
                                                         "done: setp.lt.u32 %p2, %t, 40;\n"
                                                         "@!%p2\tbra.uni out;\n"
                                                         "st.global.u32 [%out], 1;\n"
                                                         "out:");
    Indices lines = {0};
    char *probed = instrument_branches(ptx, strlen(ptx), &lines);
    Rig *rig = rig_open(NULL);
    rig_load(rig, probed);
    u64 arguments[] = {0, rig_buffer(rig, NULL, 4)};
    const LaunchResult *result = rig_launch(rig, NULL, (Dim3){1, 1, 1}, (Dim3){96, 1, 1}, arguments);
    assert_clean(result);
    const u64 *counts = rig_bytes(rig, ptx_find_variable(rig->module, BRANCH_COUNTS_SYMBOL)->address);
    assert_int_equal(lines.count, 2);
    assert_memory_equal(counts, ((u64[]){15, 12, 3, 1}), 4 * sizeof(u64));
    assert_int_equal(result->branch_count, 2);
    for (size_t i = 0; i < lines.count; i++) {
        assert_int_equal(result->branches[i].ptx_line, lines.items[i]);
        assert_int_equal(result->branches[i].reached, counts[2 * i]);
        assert_int_equal(result->branches[i].splits, counts[2 * i + 1]);
    }
    rig_close(rig);
    VEC_FREE(&lines);
    free(probed);
    free(ptx);
}

static void assert_sectors(const char *csv, json_int_t expected) {
    json_t *launches;
    GsError err;
    assert_ok(nsight_csv_parse("ncu.csv", csv, &launches, &err), &err);
    assert_int_equal(json_array_size(launches), 1);
    const json_t *launch = json_array_get(launches, 0);
    assert_string_equal(json_string_value(json_object_get(launch, "kernel")), "k(int, \"x\")");
    assert_int_equal(
        json_integer_value(json_array_get(json_object_get(json_object_get(launch, "counters"), SECTORS), 0)), expected);
    json_decref(launches);
}

#define KERNEL "\"k(int, \"\"x\"\")\""

TEST(both_of_nsight_computes_pages_are_read) {
    assert_sectors("==PROF== Connected\n1,2,3\n\"ID\",\"Kernel Name\",\"" SECTORS "\"\r\n\"\",\"\",\"sector\"\r\n"
                   "\"0\"," KERNEL ",\"1,234,567\"\r\n==PROF== Disconnected\n",
                   1234567);
    assert_sectors("\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"
                   "\"0\"," KERNEL ",\"Duration\",\"us\",\"2.5\"\n"
                   "\"0\"," KERNEL ",\"" SECTORS "\",\"sector\",\"4096.00\"",
                   4096);
    assert_sectors("ID;Kernel Name;" SECTORS "\n;;\n0;" KERNEL ";12.345,00\n", 12345);
}

TEST(a_bad_table_is_refused_at_its_line) {
    static const char *const cases[][2] = {
        {"ID,Kernel Name," SECTORS "\n,,Msector\n0,k,1.2\n", "--print-units base"},
        {"ID,Kernel Name," SECTORS "\n,,sector\n0,k,1.2E+07\n", "no whole number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *launches;
        GsError err;
        assert_int_equal(nsight_csv_parse("ncu.csv", cases[i][0], &launches, &err), GS_BAD_INPUT);
        assert_contains(err.message, cases[i][1]);
        assert_int_equal(err.line, 3);
    }
}

TEST(a_tolerance_applies_beyond_the_repeats) {
    const Metric metric = {"sum", {"a", "b"}, .tolerance = 0.1, .slack = 1};
    json_t *counters = json_pack("{s:[i,i,i], s:[i,i,i]}", "a", 190, 90, 140, "b", 10, 10, 10);
    Spread spread;
    assert_true(metric_spread(&metric, counters, &spread));
    assert_true(spread.lowest == 100 && spread.median == 150 && spread.highest == 200);
    assert_true(metric_agrees(&metric, 89, spread) && metric_agrees(&metric, 221, spread));
    assert_false(metric_agrees(&metric, 88, spread) || metric_agrees(&metric, 222, spread));
    json_object_del(counters, "b");
    assert_false(metric_spread(&metric, counters, &spread));
    json_decref(counters);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_count_what_the_engine_counts),
        cmocka_unit_test(both_of_nsight_computes_pages_are_read),
        cmocka_unit_test(a_bad_table_is_refused_at_its_line),
        cmocka_unit_test(a_tolerance_applies_beyond_the_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
