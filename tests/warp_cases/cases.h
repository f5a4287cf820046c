/* Kernels for the instructions that involve a whole warp or a texture, each with a digest of what a real GPU computed.
 * The .txt files of this folder hold one case a line; docs/ptx.md explains them. */
#pragma once

#include "sim/texture/texture.h"

enum { CASE_WARPS = 32, CASE_INPUT_WORDS = 32, CASE_OUTPUT_WORDS = 16, CASE_THREADS = CASE_WARPS * WARP_SIZE };

typedef struct {
    u64 digest;
    const char *text; /* the line after the digest */
    char *ptx;        /* kernel `test`(in, out, texture), for CASE_WARPS blocks of one warp */
    u32 input[CASE_THREADS * CASE_INPUT_WORDS];
    u32 output[CASE_THREADS * CASE_OUTPUT_WORDS];
    bool has_texture, pitched;
    Texture texture; /* its levels' addresses are offsets into `texels` */
    u8 *texels;
    size_t texel_bytes;
} WarpCase;

/* NULL for a comment or an empty line. The line must outlive the case. */
WarpCase *case_parse(const char *line);
void case_free(WarpCase *warp_case);

/* Of the output and the texels, once a run has filled them in. */
u64 case_digest(const WarpCase *warp_case);
