/* The tensor cores' D = A * B + C, with the H100's bits. */
#pragma once

#include "sim/isa/tensor/fragment.h"

typedef enum { BITS_NONE, BITS_AND, BITS_XOR } BitProduct;

typedef struct {
    u32 m, n, k; /* k counts the zeros of a sparse A */
    Format a, b, c, d;
    BitProduct bit_product; /* for single bits, whose a and b mean nothing */
    Rounding rounding;      /* of f64 */
    bool saturates;
    bool sparse;
    u32 selector; /* which lanes of each four hold a sparse A's indices */
    u32 fused_k;  /* how many products a float sum takes in one step */
} MatrixProduct;

u32 product_input_bits(const MatrixProduct *product);

/* Where each element of each lane goes, worked out once. The result is the modifiers for multiply_matrices. */
u64 plan_product(Arena *arena, const MatrixProduct *product);

/* src: the member mask, the registers of A, B and C, and a sparse A's indices. dst: those of D. */
void multiply_matrices(const WarpCall *call);

/* Four products of 8 by 4 and 4 by 8 halves side by side, Volta's shape, which the H100 computes with plain FMAs.
 * The operands are as above. */
enum { QUAD_A_BY_COLUMNS = 1, QUAD_B_BY_ROWS = 2 };
void multiply_quad_pairs(const WarpCall *call);
