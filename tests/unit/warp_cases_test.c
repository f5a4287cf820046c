/* Every case of tests/warp_cases must give the bytes that an H100 gave. */
#include "frontend/file.h"
#include "tests/support/rig.h"
#include "tests/warp_cases/cases.h"

#include <string.h>

static u64 create_texture(Rig *rig, const WarpCase *warp_case, u64 texels) {
    Texture texture = warp_case->texture;
    u64 handle = 0;
    for (u32 level = 0; level < texture.image.level_count; level++)
        texture.image.levels[level].address += texels;
    assert_ok(texture_create(rig->device, &texture, &handle, &rig->err), &rig->err);
    return handle;
}

static bool gives_its_digest(WarpCase *warp_case) {
    Rig *rig = rig_open(NULL);
    u64 in = rig_buffer(rig, warp_case->input, sizeof warp_case->input);
    u64 out = rig_buffer(rig, NULL, sizeof warp_case->output);
    u64 texels = warp_case->has_texture ? rig_buffer(rig, warp_case->texels, warp_case->texel_bytes) : 0;
    u64 args[] = {in, out, texels ? create_texture(rig, warp_case, texels) : 0};
    rig_load(rig, warp_case->ptx);
    assert_clean(rig_launch(rig, NULL, (Dim3){CASE_WARPS, 1, 1}, (Dim3){WARP_SIZE, 1, 1}, args));
    memcpy(warp_case->output, rig_bytes(rig, out), sizeof warp_case->output);
    if (texels)
        memcpy(warp_case->texels, rig_bytes(rig, texels), warp_case->texel_bytes);
    rig_close(rig);
    return case_digest(warp_case) == warp_case->digest;
}

static void check_cases(const char *path) {
    FileBytes file;
    GsError err;
    assert_ok(file_read_text(path, 1 << 20, &file, &err), &err);
    u32 cases = 0, wrong = 0;
    for (char *rest = file.data, *line; (line = strsep(&rest, "\n"));) {
        WarpCase *warp_case = case_parse(line);
        if (!warp_case)
            continue;
        cases++;
        if (!gives_its_digest(warp_case)) {
            print_error("differs from the H100:%s\n", warp_case->text);
            wrong++;
        }
        case_free(warp_case);
    }
    free(file.data);
    assert_int_not_equal(cases, 0);
    assert_int_equal(wrong, 0);
}

TEST(exchanges_between_lanes_match_the_h100) {
    check_cases(SOURCE_DIR "/tests/warp_cases/lanes.txt");
}

TEST(mma_matches_the_h100) {
    check_cases(SOURCE_DIR "/tests/warp_cases/mma.txt");
}

TEST(wmma_matches_the_h100) {
    check_cases(SOURCE_DIR "/tests/warp_cases/wmma.txt");
}

TEST(textures_and_surfaces_match_the_h100) {
    check_cases(SOURCE_DIR "/tests/warp_cases/textures.txt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exchanges_between_lanes_match_the_h100),
        cmocka_unit_test(mma_matches_the_h100),
        cmocka_unit_test(wmma_matches_the_h100),
        cmocka_unit_test(textures_and_surfaces_match_the_h100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
