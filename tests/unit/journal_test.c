#include "frontend/path.h"
#include "frontend/session/report.h"
#include "tests/support/testing.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *folder;
    SessionOptions options;
    Journal *journal;
    JournalWriter writer;
    Report report;
} Fixture;

enum { KERNEL_ID = 7 };

static int open_journal(void **state) {
    static SourceLine lines[] = {{"lab.cu", 10}, {"lab.cu", 11}};
    GsError err;
    Fixture *fixture = *state = NEW(Fixture);
    fixture->options = session_default_options();
    assert_ok(folder_create_temporary(&fixture->folder, &err), &err);
    assert_ok(journal_create(fixture->folder, &fixture->options, &fixture->journal, &err), &err);
    assert_ok(journal_writer_open(fixture->options.journal, &fixture->writer, &err), &err);
    KernelRecord kernel = {KERNEL_ID, "k(int)", "_Z1ki", .lines = {.items = lines, .count = COUNT_OF(lines)}};
    journal_append(&fixture->writer, &(Record){RECORD_KERNEL, .kernel = kernel});
    return 0;
}

static int close_journal(void **state) {
    Fixture *fixture = *state;
    report_free(&fixture->report);
    journal_writer_close(&fixture->writer);
    journal_destroy(fixture->journal);
    folder_remove(fixture->folder);
    free(fixture->folder);
    free(fixture);
    return 0;
}

static Record launch_record(LineCount *line, BranchCount *branch) {
    return (Record){RECORD_LAUNCH, .launch = {KERNEL_ID, .grid = {2, 1, 1}, .blocks = 2, .total = line->counters,
                                              .lines = {line, 1, 1}, .branches = {branch, 1, 1}}};
}

static void append_launches(const Fixture *fixture, u32 count) {
    LineCount line = {1, {.warp_instructions = 3, .texture_requests = (u64)1 << 40}};
    BranchCount branch = {.line = 1, .ptx_line = 30, .reached = 2, .splits = 1, .warps = 1};
    Record record = launch_record(&line, &branch);
    for (u32 i = 0; i < count; i++)
        journal_append(&fixture->writer, &record);
}

TEST(processes_that_are_killed_join_one_report) {
    enum { PROCESSES = 4, LAUNCHES = 500 };
    Fixture *fixture = *state;
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            append_launches(fixture, LAUNCHES);
            raise(SIGKILL);
        }
    }
    while (wait(NULL) > 0)
        continue;
    report_read(&fixture->report, fixture->journal);
    assert_int_equal(fixture->report.errors.count, 0);
    const KernelReport *kernel = fixture->report.kernels.items[0].value;
    assert_int_equal(kernel->launches, PROCESSES * LAUNCHES);
    assert_int_equal(kernel->lines.items[1].counters.texture_requests, (u64)(PROCESSES * LAUNCHES) << 40);
    assert_int_equal(((BranchCount *)kernel->branches.items[0].value)->reached, 2 * PROCESSES * LAUNCHES);
}

TEST(lost_records_are_an_error_and_the_others_count) {
    Fixture *fixture = *state;
    append_launches(fixture, 3);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, usual.rlim_max});
    append_launches(fixture, 1);
    setrlimit(RLIMIT_FSIZE, &usual);
    report_read(&fixture->report, fixture->journal);
    assert_int_equal(fixture->report.launches, 3);
    assert_int_equal(fixture->report.errors.count, 1);
    assert_contains(fixture->report.errors.items[0].key, "incomplete");
}

TEST(findings_merge_by_place_and_are_bounded) {
    Fixture *fixture = *state;
    FindingPlace place = {.file = "lab.cu"};
    Record record = {RECORD_FINDING,
                     .finding.finding = {FINDING_TRAP, "trapped", .count = 2, .places = {&place, 1, 1}}};
    journal_append(&fixture->writer, &record);
    for (place.line = 0; place.line < MOST_REPORTED + 5; place.line++)
        journal_append(&fixture->writer, &record);
    report_read(&fixture->report, fixture->journal);
    assert_int_equal(fixture->report.findings.count, MOST_REPORTED);
    assert_int_equal(fixture->report.findings_left_out, 5);
    assert_int_equal(((FindingRecord *)fixture->report.findings.items[0].value)->finding.count, 4);
}

TEST(a_child_inherits_the_options) {
    Fixture *fixture = *state;
    SessionOptions options;
    GsError err;
    unsetenv(JOURNAL_VARIABLE);
    assert_int_equal(session_inherited_options(&options, &err), GS_BAD_INPUT);
    setenv(JOURNAL_VARIABLE, fixture->options.journal, 1);
    assert_ok(session_inherited_options(&options, &err), &err);
    assert_string_equal(options.journal, fixture->options.journal);
    assert_int_equal(options.device.gpu.sm_count, 132);
}

TEST(records_survive_encoding_and_damage_is_harmless) {
    u64 random = 1;
    for (int round = 0; round < 500; round++) {
        LineCount line = {.line = (u32)next_random(&random)};
#define X(name) line.counters.name = next_random(&random) % 3 ? 0 : next_random(&random) >> (round % 64);
        COUNTERS(X)
#undef X
        BranchCount branch = {.reached = next_random(&random)};
        Record record = launch_record(&line, &branch), decoded;
        u8 bytes[2048];
        size_t size = record_encode(&record, bytes, sizeof bytes);
        Arena arena = {0};
        assert_true(record_decode(bytes, size, &arena, &decoded));
        assert_memory_equal(&decoded.launch.lines.items[0].counters, &line.counters, sizeof line.counters);
        assert_int_equal(decoded.launch.branches.items[0].reached, branch.reached);
        assert_false(record_decode(bytes, next_random(&random) % size, &arena, &decoded));
        bytes[0] = (u8)(round % 10);
        bytes[next_random(&random) % size] = (u8)next_random(&random);
        record_decode(bytes, size, &arena, &decoded); /* either answer will do; the sanitizers watch it */
        arena_free(&arena);
    }
}

TEST(patterns_match_names_but_not_parameters) {
    const char *symbol = "_Z12matmul_tiledPKfi";
    assert_true(kernel_pattern_matches("", symbol));
    assert_true(kernel_pattern_matches("tiled", symbol));
    assert_true(kernel_pattern_matches("mat*_t[a-z]led", symbol));
    assert_true(kernel_pattern_matches(symbol, symbol));
    assert_true(kernel_pattern_matches("tiled(float", symbol));
    assert_false(kernel_pattern_matches("float", symbol));
}

#define WITH_JOURNAL(test) cmocka_unit_test_setup_teardown(test, open_journal, close_journal)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_JOURNAL(processes_that_are_killed_join_one_report),
        WITH_JOURNAL(lost_records_are_an_error_and_the_others_count),
        WITH_JOURNAL(findings_merge_by_place_and_are_bounded),
        WITH_JOURNAL(a_child_inherits_the_options),
        cmocka_unit_test(records_survive_encoding_and_damage_is_harmless),
        cmocka_unit_test(patterns_match_names_but_not_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
