/* Finding the texels behind a handle, and the arithmetic of the H100's texture unit on them. */
#pragma once

#include "sim/texture/instructions.h"
#include "sim/texture/texture.h"

/* The object that an instruction's lanes used last, and its levels in host memory. Start with only `call` set. */
typedef struct {
    const WarpCall *call;
    u32 lane;
    u64 handle;
    const Texture *texture;
    u8 *levels[MAX_MIP_LEVELS];
} Binding;

/* False, with a fault, unless the lane's handle is an object of this kind whose texels exist. */
bool bind_lane(Binding *binding, u32 lane, bool is_surface);

static inline u32 texel_bytes(const Image *image) {
    return image->channels * image->channel_bytes;
}

/* The start of a row, which must exist. */
static inline u8 *row_at(const Binding *binding, u32 level, Dim3 shape, u64 y, u64 slice) {
    return binding->levels[level] + (slice * shape.y + y) * binding->texture->image.levels[level].pitch;
}

enum { WEIGHT_BITS = 8, WHOLE_WEIGHT = 1 << WEIGHT_BITS, MAX_QUADS = 4 };

/* Four neighbours in one slice of one level, as stored, with x running fastest. */
typedef struct {
    u32 channels[4][4];
    u32 weights[4];
    u32 corners; /* a bit for each that takes part, also if its weight was rounded to 0 */
} Quad;

/* What the border's colour is stored as. */
u32 border_channel(const Texture *texture, u32 channel);

/* The result of reading one stored channel. */
u32 read_channel(const Texture *texture, u32 channel, u32 stored);

/* The result of blending one channel of quads whose weights add up to WHOLE_WEIGHT. */
u32 blend_channel(const Texture *texture, u32 channel, const Quad *quads, u32 quad_count);
