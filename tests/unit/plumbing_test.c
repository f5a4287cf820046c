#include "frontend/demangle.h"
#include "frontend/file.h"
#include "frontend/json.h"
#include "frontend/map.h"
#include "frontend/path.h"
#include "frontend/suggest.h"
#include "frontend/text.h"
#include "tests/support/testing.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    char *folder, *file;
} Place;

static int make_place(void **state) {
    GsError err;
    Place *place = *state = NEW(Place);
    assert_ok(folder_create_temporary(&place->folder, &err), &err);
    place->file = path_join(place->folder, "caf\xc3\xa9 au lait.json");
    return 0;
}

static int remove_place(void **state) {
    Place *place = *state;
    unlink(place->file);
    int left_over = rmdir(place->folder); /* fails if a temporary file stayed behind */
    free(place->file);
    free(place->folder);
    free(place);
    return left_over;
}

static void write_text(const char *path, const char *text) {
    GsError err;
    assert_ok(file_write_atomic(path, text, strlen(text), &err), &err);
}

static void assert_owned_text(char *text, const char *expected) {
    assert_string_equal(text, expected);
    free(text);
}

TEST(a_full_disk_leaves_the_old_file) {
    const Place *place = *state;
    write_text(place->file, "old");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    GsError err;
    GsStatus status = file_write_atomic(place->file, "much too long", 13, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, GS_SYSTEM);
    assert_contains(err.message, "au lait.json");
    FileBytes file;
    assert_ok(file_read(place->file, 100, &file, &err), &err);
    assert_owned_text(file.data, "old");
}

TEST(reading_refuses_large_files_and_folders) {
    const Place *place = *state;
    FileBytes file;
    GsError err;
    write_text(place->file, "12345");
    assert_int_equal(file_read(place->file, 4, &file, &err), GS_BAD_INPUT);
    assert_contains(err.message, "the limit is 4");
    assert_int_equal(file_read(place->folder, 1 << 20, &file, &err), GS_BAD_INPUT);
}

TEST(json_errors_have_their_place_despite_a_mark_and_crlf) {
    const Place *place = *state;
    json_t *root;
    GsError err;
    write_text(place->file, "\xef\xbb\xbf{\r\n \"a\": 1,\r\n \"b\": ?\r\n}");
    assert_int_equal(json_read(place->file, 100, &root, &err), GS_BAD_INPUT);
    assert_int_equal(err.line, 3);
    assert_int_equal(err.column, 7);
    assert_string_equal(err.text, " \"b\": ?");
}

TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 500 };
    static int targets[KEYS];
    void *expected[KEYS] = {0};
    Map map = {0};
    u32 count = 0;
    for (u64 random = 1, step = 0; step < 2000; step++) {
        u64 key = next_random(&random) % KEYS;
        assert_ptr_equal(map_get_bytes(&map, &key, sizeof key), expected[key]);
        if (!expected[key]) {
            map_slot_bytes(&map, &key, sizeof key);
            assert_memory_equal(map.items[count++].key, &key, sizeof key);
        }
        *map_slot_bytes(&map, &key, sizeof key) = expected[key] = &targets[step % KEYS];
    }
    assert_int_equal(map.count, count);
    map_free(&map);
}

TEST(suggestions_are_near_or_absent) {
    static const char *const names[] = {"grid", "block", "shared_bytes", NULL};
    assert_string_equal(nearest_name("gird", names), "grid");
    assert_string_equal(nearest_name("Blocks", names), "block");
    assert_string_equal(nearest_name("shared", names), "shared_bytes");
    assert_null(nearest_name("stream", names));
}

TEST(text_stays_text) {
    assert_string_equal(grouped(999).text, "999");
    assert_string_equal(grouped(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_owned_text(text_as_utf8("caf\xe9!\xc3"), "caf\xef\xbf\xbd!\xef\xbf\xbd");
    assert_owned_text(text_for_terminal("a\033[2J\tb", 7, 7), "a [2J b");
    assert_owned_text(text_for_terminal("\xc3\xa9\xc3\xa9ghijk", 9, 5), "\xc3\xa9\xc3\xa9...");
}

TEST(parameters_are_cut_from_the_end) {
    assert_int_equal(name_length_without_parameters("plain"), 5);
    assert_int_equal(name_length_without_parameters("(anonymous)::k<(bool)1>(void (*)(int))"), 23);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_full_disk_leaves_the_old_file, make_place, remove_place),
        cmocka_unit_test_setup_teardown(reading_refuses_large_files_and_folders, make_place, remove_place),
        cmocka_unit_test_setup_teardown(json_errors_have_their_place_despite_a_mark_and_crlf, make_place, remove_place),
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(suggestions_are_near_or_absent),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(parameters_are_cut_from_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
