#include "sim/texture/texels.h"

#include "sim/isa/lane/real.h"
#include "sim/isa/math/half.h"

#include <inttypes.h>

static bool find_levels(Binding *binding) {
    const Image *image = &binding->texture->image;
    for (u32 level = 0; level < image->level_count; level++) {
        Dim3 shape = level_shape(image, level);
        u64 size = 0;
        bool overflows = __builtin_mul_overflow((u64)shape.y * shape.z - 1, image->levels[level].pitch, &size) ||
                         __builtin_add_overflow(size, (u64)shape.x * texel_bytes(image), &size);
        binding->levels[level] = memory_bytes(binding->call->device->memory, image->levels[level].address, size);
        if (overflows || !binding->levels[level])
            return false;
    }
    return true;
}

bool bind_lane(Binding *binding, u32 lane, bool is_surface) {
    const WarpCall *call = binding->call;
    const char *kind = is_surface ? "surface" : "texture";
    u64 handle = call->src[TEXTURE_HANDLE]->b64[lane];
    binding->lane = lane;
    if (binding->texture && handle == binding->handle)
        return true;
    binding->handle = handle;
    binding->texture = texture_find(call->device, handle);
    if (!binding->texture || binding->texture->is_surface != is_surface)
        warp_call_fault(call, lane, FINDING_INVALID_OPERAND,
                        "0x%" PRIx64 " is no %s object: it was never created, or has been destroyed", handle, kind);
    else if (!find_levels(binding))
        warp_call_fault(call, lane, FINDING_USE_AFTER_FREE,
                        "the memory behind %s object %" PRIu64 " has been freed, or is too small", kind, handle);
    else
        return true;
    return false;
}

static s32 largest_integer(const Image *image) {
    return (1 << (8 * image->channel_bytes - (image->kind == CHANNEL_SIGNED))) - 1;
}

static s32 stored_integer(const Image *image, u32 stored) {
    u32 sign = image->kind == CHANNEL_SIGNED ? 1U << (8 * image->channel_bytes - 1) : 0;
    return (s32)((stored ^ sign) - sign);
}

u32 border_channel(const Texture *texture, u32 channel) {
    const Image *image = &texture->image;
    f32 value = texture->sampler.border[channel];
    u32 bits = f32_bits(value);
    if (image->kind == CHANNEL_FLOAT && image->channel_bytes == 2)
        return (u32)real_to_bits(real_from_bits(bits, FORMAT_f32), FORMAT_f16, ROUND_TO_ZERO);
    if (image->kind != CHANNEL_FLOAT && texture->sampler.reads_normalized) {
        f32 clamped = fminf(fmaxf(value, image->kind == CHANNEL_SIGNED ? -1 : 0), 1);
        bits = (u32)lrintf(clamped * (f32)largest_integer(image));
    }
    return bits & UINT32_MAX >> (32 - 8 * image->channel_bytes);
}

static bool is_srgb(const Texture *texture, u32 channel) {
    return texture->sampler.srgb && texture->image.kind == CHANNEL_UNSIGNED && texture->image.channel_bytes == 1 &&
           channel < 3;
}

static f64 round_half_away(f64 value, int fraction_bits, int least_exponent) {
    if (value == 0 || !isfinite(value))
        return value;
    f64 unit = ldexp(1, MAX(ilogb(value), least_exponent) - fraction_bits);
    return round(value / unit) * unit;
}

/* The H100's table has 8 significant bits. */
static f32 srgb_to_linear(u32 stored) {
    f64 value = stored / 255.0;
    return (f32)round_half_away(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4), 7, -7);
}

static f32 float_channel(const Texture *texture, u32 stored) {
    const Image *image = &texture->image;
    return image->kind != CHANNEL_FLOAT ? srgb_to_linear(stored)
           : image->channel_bytes == 2  ? f16_to_f32(stored)
                                        : as_f32(stored);
}

static u32 fraction_of(s32 value, s32 largest) {
    return f32_bits((f32)MAX(value, -largest) / (f32)largest);
}

u32 read_channel(const Texture *texture, u32 channel, u32 stored) {
    const Image *image = &texture->image;
    if (image->kind == CHANNEL_FLOAT || is_srgb(texture, channel))
        return image->channel_bytes == 4 ? stored : f32_bits(float_channel(texture, stored));
    s32 value = stored_integer(image, stored);
    return texture->sampler.reads_normalized ? fraction_of(value, largest_integer(image)) : (u32)value;
}

/* Integers are blended exactly, and the sum is rounded to 16 bits. */
static u32 blend_integers(const Image *image, u32 channel, const Quad *quads, u32 quad_count) {
    s32 sum = 0;
    for (const Quad *quad = quads; quad < quads + quad_count; quad++)
        for (u32 i = 0; i < 4; i++)
            sum += stored_integer(image, quad->channels[i][channel]) * (s32)quad->weights[i];
    bool is_signed = image->kind == CHANNEL_SIGNED;
    if (image->channel_bytes == 2)
        sum = (sum + WHOLE_WEIGHT / 2) >> WEIGHT_BITS;
    else
        sum += is_signed ? (sum + (sum >> 12) * 16 + 64) >> 7 : (sum + WHOLE_WEIGHT / 2) >> WEIGHT_BITS;
    return fraction_of(sum, is_signed ? INT16_MAX : UINT16_MAX);
}

/* The floats of a quad are cut off four bits below the last of the largest, and a tie in the sum rounds outward. */
static u32 blend_floats(const Texture *texture, u32 channel, const Quad *quads, u32 quad_count) {
    enum { GUARD_BITS = 4 };
    bool single = texture->image.channel_bytes == 4;
    int fraction_bits = single ? 23 : 10;
    f64 sum = 0;
    for (const Quad *quad = quads; quad < quads + quad_count; quad++) {
        f64 values[4], largest = 0;
        for (u32 i = 0; i < 4; i++) {
            values[i] = quad->weights[i] ? float_channel(texture, quad->channels[i][channel]) : 0;
            largest = MAX(largest, fabs(values[i]));
        }
        f64 unit = as_f64(f64_bits(largest) >> 52 << 52) / (1 << (fraction_bits + GUARD_BITS));
        for (u32 i = 0; i < 4; i++)
            sum += (unit > 0 && isfinite(unit) ? trunc(values[i] / unit) * unit : values[i]) * quad->weights[i];
    }
    return canonical_bits((f32)round_half_away(sum / WHOLE_WEIGHT, fraction_bits, single ? -126 : -14));
}

u32 blend_channel(const Texture *texture, u32 channel, const Quad *quads, u32 quad_count) {
    if (texture->image.kind == CHANNEL_FLOAT || is_srgb(texture, channel))
        return blend_floats(texture, channel, quads, quad_count);
    return blend_integers(&texture->image, channel, quads, quad_count);
}
