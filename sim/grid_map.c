#include "sim/grid_map.h"

/* A grid that is one line of blocks can be wrapped into rows, and so has no such limit. */
enum { MAX_CELLS_ALONG_AXIS = 128 };

static void halve(u32 *cells, u32 *span) {
    *cells -= *cells / 2;
    *span *= 2;
}

GridMap grid_map_of(Dim3 grid) {
    GridMap map = {grid, {1, 1, 1}};
    for (;;) {
        u32 longest = MAX(map.cells.x, MAX(map.cells.y, map.cells.z));
        u64 count = dim3_volume(map.cells);
        if (count <= MAX_GRID_CELLS && (longest <= MAX_CELLS_ALONG_AXIS || longest == count))
            return map;
        if (longest == map.cells.z)
            halve(&map.cells.z, &map.span.z);
        else if (longest == map.cells.y)
            halve(&map.cells.y, &map.span.y);
        else
            halve(&map.cells.x, &map.span.x);
    }
}

u32 grid_map_cell(const GridMap *map, Dim3 block) {
    return (block.z / map->span.z * map->cells.y + block.y / map->span.y) * map->cells.x + block.x / map->span.x;
}
