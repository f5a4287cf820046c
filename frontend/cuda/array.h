/* CUDA arrays: texels that only copies, textures and surfaces reach. Each level is an allocation with packed rows. */
#pragma once

#include "frontend/cuda/context.h"
#include "frontend/cuda/transfer.h"
#include "sim/texture/texture.h"

/* Laid out as cudaChannelFormatDesc. */
typedef struct {
    int bits[4];
    int kind;
} ChannelFormat;

enum { ARRAY_LAYERED = 1, ARRAY_SURFACE = 2, ARRAY_CUBEMAP = 4, ARRAY_GATHER = 8 };

/* A plain array, a mipmapped one, or a level of that. */
typedef struct {
    Handle handle;
    Context *context;
    ChannelFormat format;
    u32 flags;
    Image image;
    bool is_level;
    Handles levels; /* of a mipmapped array */
} Array;

/* Sets the image's channels. */
CudaError image_set_format(Image *image, const ChannelFormat *format);
u32 image_texel_bytes(const Image *image);

/* Whether its integers are always read as floats. */
bool format_is_normalized(const ChannelFormat *format);

/* `extent` is in texels, with 0 for a dimension that is absent. With `levels` above 0 the array is mipmapped. */
CudaError array_create(Context *context, const ChannelFormat *format, Extent extent, u32 flags, u32 levels,
                       Array **out);
CudaError array_find(HandleKind kind, Handle handle, Array **out);

/* Waits for its GPU's work first. */
CudaError array_free(HandleKind kind, Handle handle);
void arrays_reset(const Context *context);

/* The array's size, with its width in bytes and no dimension under 1. */
Extent array_size(const Array *array);

/* The part at `offset`, which must hold `extent`. Widths are in bytes. */
CudaError array_region(const Array *array, Extent offset, Extent extent, Region *out);
