/* How the H100 spreads a matrix over the registers of a warp. */
#pragma once

#include "sim/isa/lane/modifiers.h"
#include "sim/isa/warp_call.h"

/* Four lanes in a row share a line of the matrix, each with `run` adjacent elements of it, and the warp covers
 * eight lines. A lane's further elements repeat that pattern along the lines and across them. */
typedef struct {
    u16 lines, length;
    u16 bits, run;
    bool across_first; /* the second run lies eight lines further, not further along */
    bool lines_are_columns;
} Fragment;

typedef struct {
    u32 line, along;
} FragmentPlace;

/* For D (m by n) = A (m by k) times B (k by n) plus C, with elements of `bits`. */
Fragment fragment_of_a(u32 m, u32 k, u32 bits);
Fragment fragment_of_b(u32 n, u32 k, u32 bits);
Fragment fragment_of_c(u32 m, u32 n, u32 bits);

static inline u32 elements_per_register(Fragment fragment) {
    return fragment.bits < 32 ? 32U / fragment.bits : 1;
}

static inline u32 fragment_registers(Fragment fragment) {
    return (u32)fragment.lines * fragment.length / WARP_SIZE / elements_per_register(fragment);
}

FragmentPlace fragment_place(Fragment fragment, u32 lane, u32 element);

/* Moves of 8 by 8 matrices of 16-bit elements. src[0] is the member mask. A matrix is either one register of
 * fragments, or rows of four registers in eight lanes, matrix i's from lane 8i. The modifiers say to transpose. */
void rows_to_fragments(const WarpCall *call);
void fragments_to_rows(const WarpCall *call);
void transpose_fragment(const WarpCall *call);
