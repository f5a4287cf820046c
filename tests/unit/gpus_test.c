#include "frontend/file.h"
#include "frontend/path.h"
#include "frontend/session/gpus.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

static GsStatus load_text(const char *text, Gpu *gpu, GsError *err) {
    char *folder;
    assert_ok(folder_create_temporary(&folder, err), err);
    char *path = path_join(folder, "gpu.json");
    assert_ok(file_write_atomic(path, text, strlen(text), err), err);
    GpuDescription description = {0};
    GsStatus status = description_load(path, &description, err);
    *gpu = description.gpu;
    folder_remove(folder);
    free(folder);
    free(path);
    return status;
}

TEST(built_in_gpus_have_two_names) {
    Gpu by_file, by_driver;
    assert_true(gpu_find_built_in("H200", &by_file));
    assert_true(gpu_find_built_in("NVIDIA H200", &by_driver));
    assert_int_equal(by_file.memory_bytes, by_driver.memory_bytes);
    assert_true(by_file.memory_bytes > (u64)128 << 30);
    assert_int_equal(by_file.sm_count, 132);
    assert_false(gpu_find_built_in("h100.json", &by_file));
}

TEST(a_description_changes_its_base) {
    Gpu gpu;
    GsError err;
    assert_ok(load_text("{\"base\": \"h100\", \"name\": \"Small\", \"sm_count\": 2}", &gpu, &err), &err);
    assert_string_equal(gpu.name, "Small");
    assert_int_equal(gpu.sm_count, 2);
    assert_int_equal(gpu.threads_per_sm, 2048);
}

TEST(wrong_descriptions_are_refused_by_key) {
#define BASED(more) "{\"base\": \"h100\", \"name\": \"x\", " more "}"
    static const char *const cases[][2] = {
        {BASED("\"sm_cuont\": 2"), "unknown key 'sm_cuont'; did you mean 'sm_count'?"},
        {BASED("\"sm_count\": 0"), "'sm_count' must be a whole number from 1"},
        {BASED("\"l2_bytes\": \"50 MB\""), "'l2_bytes' must be a whole number"},
        {BASED("\"compute_minor\": -1"), "'compute_minor' must be a whole number"},
        {BASED("\"threads_per_sm\": 512"), "'threads_per_block' must not exceed 'threads_per_sm'"},
        {BASED("\"shared_bytes_per_sm\": 232448"), "plus 'shared_bytes_reserved_per_block'"},
        {"{\"base\": \"g80\", \"name\": \"x\"}", "unknown GPU 'g80'"},
        {"{\"base\": \"h100\"}", "'name' must be"},
        {"{\"name\": \"x\"}", "'compute_major' is missing"},
        {"[]", "is a JSON object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Gpu gpu;
        GsError err;
        assert_int_equal(load_text(cases[i][0], &gpu, &err), GS_BAD_INPUT);
        assert_contains(err.message, cases[i][1]);
        assert_contains(err.file, "gpu.json");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_gpus_have_two_names),
        cmocka_unit_test(a_description_changes_its_base),
        cmocka_unit_test(wrong_descriptions_are_refused_by_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
