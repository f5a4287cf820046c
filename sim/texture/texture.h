/* Texture and surface objects: handles that stand for texels in device memory and a way to sample them.
 * The table must not change while run_advance is executing. */
#pragma once

#include "sim/device.h"

typedef enum { CHANNEL_UNSIGNED, CHANNEL_SIGNED, CHANNEL_FLOAT } ChannelKind;

enum { MAX_MIP_LEVELS = 18, CUBE_FACES = 6 };

/* Rows lie `pitch` bytes apart, and each slice, layer or face follows the last row of the one before. */
typedef struct {
    u64 address, pitch;
} MipLevel;

/* Level n has the sizes of level 0 halved n times and no less than 1, except for the number of layers. */
typedef struct {
    ChannelKind kind;
    u32 channels;      /* 1, 2 or 4 */
    u32 channel_bytes; /* 1, 2 or 4 */
    u32 width, height; /* height is 0 for one dimension */
    u32 depth;         /* slices, layers, or six faces for each layer of a cubemap; 0 if there are none */
    bool layered, cubemap;
    bool linear_memory; /* fetched by index, and zero past its ends whatever the sampler says */
    u32 level_count;
    MipLevel levels[MAX_MIP_LEVELS];
} Image;

/* A level's width, its rows, and its slices, layers or faces; each at least 1. */
static inline Dim3 level_shape(const Image *image, u32 level) {
    u32 slices = image->layered || image->cubemap ? image->depth : image->depth >> level;
    return (Dim3){MAX(image->width >> level, 1), MAX(image->height >> level, 1), MAX(slices, 1)};
}

/* In the order of CUDA's cudaTextureAddressMode. */
typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

/* As in cudaTextureDesc. */
typedef struct {
    AddressMode address_modes[3];
    bool filters, filters_levels; /* linear as against point */
    bool normalized_coordinates;
    bool reads_normalized; /* integers become floats from 0 or -1 to 1 */
    bool srgb, seamless;
    f32 border[4];
    f32 level_bias, min_level, max_level;
    u32 max_anisotropy;
} Sampler;

typedef struct {
    Image image;
    Sampler sampler;
    bool is_surface;
} Texture;

/* Copies the description and returns its handle: the lowest free one, from 1. GS_BAD_INPUT for a description that
 * CUDA calls invalid, and GS_UNSUPPORTED for one that gpusim can't sample. The texels are looked up at each use, so
 * a kernel that uses freed ones gets a finding. */
GsStatus texture_create(Device *device, const Texture *texture, u64 *handle, GsError *err);

/* The same under a given handle, as a replay needs. */
GsStatus texture_place(Device *device, const Texture *texture, u64 handle, GsError *err);

/* The lowest live handle above `handle`, or 0. */
u64 texture_next(const Device *device, u64 handle);

/* False if the handle stands for nothing. */
bool texture_destroy(Device *device, u64 handle);

/* NULL if the handle stands for nothing. */
const Texture *texture_find(const Device *device, u64 handle);

/* Accepts NULL. */
void texture_table_destroy(struct TextureTable *table);
