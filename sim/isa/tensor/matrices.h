/* The operands of one matrix product, gathered from a warp's registers, and the arithmetic on them. */
#pragma once

#include "sim/isa/tensor/multiply.h"

/* A product is computed in tiles of 16 rows, the length of the loops that vectorise. */
enum { TILE_ROWS = 16, MAX_TILES = 2, MAX_COLUMNS = 32, MAX_DEPTH = 128 };

/* Raw bits, an element to a word; 32 single bits count as one element. */
typedef struct {
    _Alignas(64) u32 a[MAX_TILES][MAX_DEPTH][TILE_ROWS];
    u32 b[MAX_COLUMNS * MAX_DEPTH];           /* column by column, `depth` each */
    u32 c[MAX_TILES][MAX_COLUMNS][TILE_ROWS]; /* becomes D */
    u16 absent[MAX_DEPTH];                    /* the rows in which a sparse A has no element */
    u32 depth;
} Matrices;

void accumulate_floats(const MatrixProduct *product, Matrices *matrices, u32 tile);
void accumulate_integers(const MatrixProduct *product, Matrices *matrices, u32 tile);
