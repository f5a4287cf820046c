/* The instructions on textures and surfaces. Their modifiers are the bits of a TextureUse. */
#pragma once

#include "sim/isa/warp_call.h"

/* Their sources. The detail is a level, or two gradients of three. */
enum {
    TEXTURE_HANDLE,
    TEXTURE_LAYER,
    TEXTURE_COORDINATES,
    TEXTURE_OFFSETS = TEXTURE_COORDINATES + 3,
    TEXTURE_DETAIL = TEXTURE_OFFSETS + 3,
    TEXTURE_SOURCES = TEXTURE_DETAIL + 6,
    SURFACE_VALUES = TEXTURE_OFFSETS,
};

enum { LEVEL_BASE, LEVEL_GIVEN, LEVEL_FROM_GRADIENTS };
enum { RESULT_WORDS, RESULT_HALVES, RESULT_HALF_PAIRS };
enum { OUTSIDE_TRAPS, OUTSIDE_CLAMPS, OUTSIDE_IS_ZERO };
enum { SURFACE_ADD, SURFACE_MIN, SURFACE_MAX, SURFACE_AND, SURFACE_OR };

typedef union {
    u64 bits;
    struct {
        u64 axes : 2, layered : 1, cubemap : 1;
        u64 by_index : 1; /* the coordinates are integers; a surface's first counts bytes */
        u64 level : 2, result : 2;
        u64 gathers : 1, channel : 2; /* one channel of each of the four texels that filtering would blend */
        u64 outside : 2, element_bytes : 4, elements : 3, reduction : 3, is_signed : 1;
    };
} TextureUse;

void sample_texture(const WarpCall *call);

/* src: the handle and a level. The modifiers are one of these. */
enum { QUERY_WIDTH, QUERY_HEIGHT, QUERY_DEPTH, QUERY_LAYERS, QUERY_LEVELS };
void query_texture(const WarpCall *call);

void load_surface(const WarpCall *call);
void store_surface(const WarpCall *call);
void reduce_surface(const WarpCall *call); /* needs TRAIT_ORDERED */
