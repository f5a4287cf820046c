#include "sim/grid_map.h"
#include "tests/support/testing.h"

static void small_grids_get_a_cell_for_each_block(void **state) {
    (void)state;
    GridMap map = grid_map_of((Dim3){19, 13, 2});
    assert_int_equal(dim3_volume(map.span), 1);
    assert_int_equal(grid_map_cell(&map, (Dim3){3, 2, 1}), 3 + 2 * 19 + 19 * 13);
    assert_int_equal(grid_map_of((Dim3){MAX_GRID_CELLS, 1, 1}).span.x, 1);
    assert_int_equal(grid_map_of((Dim3){MAX_GRID_CELLS + 1, 1, 1}).span.x, 2);
}

static void the_last_block_of_any_grid_is_in_the_last_cell(void **state) {
    (void)state;
    static const u32 sizes[] = {1, 2, 17, 128, 129, 4097, 65535};
    for (u32 i = 0; i < COUNT_OF(sizes) * COUNT_OF(sizes); i++) {
        for (u64 x = 1; x <= INT32_MAX; x = 2 * x + 1) {
            Dim3 grid = {(u32)x, sizes[i % COUNT_OF(sizes)], sizes[i / COUNT_OF(sizes)]};
            GridMap map = grid_map_of(grid);
            assert_in_range(dim3_volume(map.cells), 1, MAX_GRID_CELLS);
            assert_int_equal(grid_map_cell(&map, (Dim3){grid.x - 1, grid.y - 1, grid.z - 1}),
                             dim3_volume(map.cells) - 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_grids_get_a_cell_for_each_block),
        cmocka_unit_test(the_last_block_of_any_grid_is_in_the_last_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
