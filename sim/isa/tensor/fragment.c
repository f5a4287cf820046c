#include "sim/isa/tensor/fragment.h"

#include <string.h>

Fragment fragment_of_a(u32 m, u32 k, u32 bits) {
    return (Fragment){(u16)m, (u16)k, (u16)bits, (u16)MAX(32 / bits, 1), m > 8, false};
}

/* The tensor cores multiply a wide B by swapping it with A, which transposes C. */
Fragment fragment_of_b(u32 n, u32 k, u32 bits) {
    return (Fragment){(u16)n, (u16)k, (u16)bits, (u16)MAX(32 / bits, 1), n == 32, true};
}

Fragment fragment_of_c(u32 m, u32 n, u32 bits) {
    return (Fragment){(u16)MAX(m, n), (u16)MIN(m, n), (u16)bits, 2, MAX(m, n) > 8, n > m};
}

FragmentPlace fragment_place(Fragment fragment, u32 lane, u32 element) {
    u32 span = 4U * fragment.run, spans = fragment.length / span, across = fragment.across_first ? 2 : 1;
    u32 run = element / fragment.run;
    return (FragmentPlace){.line = lane / 4 + 8 * (run % across + run / across / spans * across),
                           .along = lane % 4 * fragment.run + element % fragment.run + run / across % spans * span};
}

/* One register of fragments is the matrix row by row. */
static void transpose(u32 words[WARP_SIZE]) {
    u16 from[8][8], to[8][8];
    memcpy(from, words, sizeof from);
    for (u32 row = 0; row < 8; row++)
#pragma GCC unroll 8
        for (u32 column = 0; column < 8; column++)
            to[column][row] = from[row][column];
    memcpy(words, to, sizeof to);
}

void rows_to_fragments(const WarpCall *call) {
    const u32 *words[4] = {call->src[1]->b32, call->src[2]->b32, call->src[3]->b32, call->src[4]->b32};
    for (u32 matrix = 0; matrix < call->dst_count; matrix++) {
        u32 *restrict out = call->dst[matrix].b32;
#pragma GCC unroll 32
        for (u32 lane = 0; lane < WARP_SIZE; lane++)
            out[lane] = words[lane % 4][8 * matrix + lane / 4];
        if (call->modifiers)
            transpose(out);
    }
}

void fragments_to_rows(const WarpCall *call) {
    for (u32 matrix = 0; matrix + 1 < call->src_count; matrix++) {
        u32 words[WARP_SIZE];
        memcpy(words, call->src[1 + matrix]->b32, sizeof words);
        if (call->modifiers)
            transpose(words);
        for (u32 lane = 0; lane < WARP_SIZE; lane++)
            call->dst[lane % 4].b32[8 * matrix + lane / 4] = words[lane];
    }
}

void transpose_fragment(const WarpCall *call) {
    memcpy(call->dst[0].b32, call->src[1]->b32, sizeof call->dst[0].b32);
    transpose(call->dst[0].b32);
}
