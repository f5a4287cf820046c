/* A grid of any size, divided into a bounded number of cells for a picture. */
#pragma once

#include "sim/base/types.h"

enum { MAX_GRID_CELLS = 4096 };

typedef struct {
    Dim3 cells;
    Dim3 span; /* the blocks of a cell; the last along an axis may have fewer */
} GridMap;

GridMap grid_map_of(Dim3 grid);

/* Cells are numbered like blocks, x fastest. */
u32 grid_map_cell(const GridMap *map, Dim3 block);
