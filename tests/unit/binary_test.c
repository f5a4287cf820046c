#include "frontend/binary/device_code.h"
#include "frontend/file.h"
#include "tests/support/testing.h"

#include <string.h>

#define DATA SOURCE_DIR "/tests/data/binary/"

enum { REGISTERS = 8 }; /* as ptxas -v reports */

static FileBytes load(const char *path) {
    FileBytes file;
    GsError err;
    assert_ok(file_read(path, 1 << 20, &file, &err), &err);
    return file;
}

static void expect_code(const void *image, size_t size, u32 capability, const char *target, u32 registers) {
    DeviceCode code;
    GsError err;
    assert_ok(device_code_read(image, size, capability, &code, &err), &err);
    assert_contains(VEC_LAST(&code.units).text, target);
    assert_contains(VEC_LAST(&code.units).text, ".entry twice(");
    assert_int_equal(device_code_resources(&code, "twice").registers, registers);
    assert_int_equal(device_code_resources(&code, "thrice").registers, 0);
    device_code_free(&code);
}

static void expect_refusal(const void *image, size_t size, u32 capability, const char *message) {
    DeviceCode code;
    GsError err;
    assert_int_equal(device_code_read(image, size, capability, &code, &err), GS_UNSUPPORTED);
    assert_contains(err.message, message);
}

TEST(the_newest_ptx_that_suits_the_gpu_is_chosen) {
    FileBytes file = load(DATA "zstd.fatbin");
    expect_code(file.data, file.size, 90, ".target sm_90", REGISTERS);
    expect_code(file.data, file.size, 86, ".target sm_80", 0);
    expect_code(file.data, IMAGE_IN_MEMORY, 120, ".target sm_90", 0);
    expect_refusal(file.data, file.size, 75, "rebuild it with -arch=sm_75");
    free(file.data);
}

TEST(ptx_for_one_architecture_suits_no_other) {
    FileBytes file = load(DATA "lz4.fatbin");
    expect_code(file.data, file.size, 90, ".target sm_90a", 0);
    expect_refusal(file.data, file.size, 100, "it holds compute_90a");
    free(file.data);
}

TEST(a_cubin_with_line_information_keeps_its_ptx) {
    FileBytes file = load(DATA "lines.cubin");
    expect_code(file.data, file.size, 90, ".target sm_90\n", REGISTERS);
    expect_code(file.data, IMAGE_IN_MEMORY, 90, ".target sm_90\n", REGISTERS);
    free(file.data);
}

TEST(linked_objects_without_ptx_are_passed_over) {
    FileBytes usable = load(DATA "zstd.fatbin"), other = load(DATA "lz4.fatbin");
    const void *objects[] = {usable.data, other.data, NULL};
    struct {
        u32 magic, version;
        const void *fatbin, *objects;
    } wrapper = {0x466243b1, 2, usable.data, objects};
    expect_code(&wrapper, IMAGE_IN_MEMORY, 80, ".target sm_80", 0);
    expect_refusal(&wrapper, IMAGE_IN_MEMORY, 75, "no PTX for compute capability 7.5");
    free(usable.data);
    free(other.data);
}

/* On an exact copy, so that a sanitizer sees a read past its end. */
static GsStatus read_damaged(FileBytes file, size_t size, u32 changes, u64 *seed) {
    u8 *copy = memcpy(must_calloc(size, 1), file.data, size);
    for (u32 i = 0; i < changes; i++)
        copy[next_random(seed) % size] = (u8)next_random(seed);
    DeviceCode code;
    GsError err = {0};
    GsStatus status = device_code_read(copy, size, 90, &code, &err);
    assert_true(status == GS_OK ? code.units.count > 0 : err.message[0] != '\0');
    device_code_free(&code);
    free(copy);
    return status;
}

TEST(damaged_images_are_refused_or_read_safely) {
    const char *paths[] = {DATA "zstd.fatbin", DATA "lz4.fatbin", DATA "lines.cubin"};
    u64 seed = 1;
    for (u32 i = 0; i < COUNT_OF(paths); i++) {
        FileBytes file = load(paths[i]);
        for (size_t size = 1; size < file.size / 2; size++)
            assert_int_not_equal(read_damaged(file, size, 0, &seed), GS_OK);
        for (u32 round = 0; round < 2000; round++)
            read_damaged(file, file.size, 1 + round % 8, &seed);
        free(file.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_newest_ptx_that_suits_the_gpu_is_chosen),
                                       cmocka_unit_test(ptx_for_one_architecture_suits_no_other),
                                       cmocka_unit_test(a_cubin_with_line_information_keeps_its_ptx),
                                       cmocka_unit_test(linked_objects_without_ptx_are_passed_over),
                                       cmocka_unit_test(damaged_images_are_refused_or_read_safely)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
