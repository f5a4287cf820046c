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
        f64 scale = 16 << 8 * image->channel_bytes; /* four bits more than a channel are kept */
        bits = (u32)lround(trunc(clamped * scale) / scale * largest_integer(image));
    }
    return bits & UINT32_MAX >> (32 - 8 * image->channel_bytes);
}

/* The last of several channels is alpha, which is linear. */
static bool is_srgb(const Texture *texture, u32 channel) {
    return texture->sampler.srgb && texture->image.kind == CHANNEL_UNSIGNED && texture->image.channel_bytes == 1 &&
           channel < MAX(texture->image.channels - 1, 1);
}

/* The power of two at or below a value's size, times 2^-bits. */
static f64 unit_below(f64 size, int bits) {
    return as_f64(f64_bits(size) >> 52 << 52) * as_f64((u64)(1023 - bits) << 52);
}

/* Cuts a finite value down to a multiple of a power of two. */
static f64 cut_to(f64 value, f64 unit) {
    f64 per_unit = as_f64(((u64)2046 << 52) - f64_bits(unit));
    return copysign((f64)(s64)(value * per_unit) * unit, value);
}

/* The hardware's table, in units of 2^-14. It is the sRGB curve to 8 significant bits, give or take one. */
static f32 srgb_to_linear(u32 stored) {
    static const u16 LINEAR[256] = {
        0,     5,     10,    15,    20,    25,    30,    35,    40,    45,    50,    55,    60,    66,    72,    78,
        85,    92,    99,    107,   115,   123,   131,   140,   150,   159,   169,   180,   190,   201,   213,   224,
        236,   250,   262,   276,   290,   304,   318,   332,   348,   364,   380,   396,   412,   430,   448,   466,
        484,   504,   524,   544,   564,   584,   604,   624,   648,   672,   692,   716,   740,   764,   788,   816,
        840,   864,   896,   920,   944,   976,   1000,  1032,  1064,  1088,  1120,  1152,  1184,  1216,  1248,  1280,
        1312,  1352,  1384,  1416,  1456,  1488,  1528,  1560,  1600,  1640,  1672,  1712,  1752,  1792,  1832,  1872,
        1920,  1952,  2000,  2048,  2080,  2128,  2176,  2224,  2272,  2320,  2368,  2416,  2464,  2512,  2560,  2608,
        2656,  2704,  2752,  2816,  2864,  2912,  2976,  3024,  3072,  3136,  3184,  3248,  3296,  3360,  3424,  3472,
        3536,  3600,  3664,  3712,  3776,  3840,  3904,  3968,  4032,  4096,  4160,  4224,  4288,  4352,  4416,  4512,
        4576,  4640,  4704,  4768,  4864,  4928,  4992,  5056,  5152,  5216,  5280,  5376,  5440,  5536,  5600,  5696,
        5760,  5824,  5920,  6016,  6080,  6176,  6240,  6336,  6400,  6496,  6592,  6688,  6752,  6848,  6944,  7008,
        7104,  7200,  7296,  7392,  7488,  7584,  7680,  7744,  7872,  7936,  8064,  8128,  8256,  8320,  8448,  8512,
        8640,  8768,  8832,  8960,  9024,  9152,  9280,  9344,  9472,  9600,  9664,  9792,  9920,  9984,  10112, 10240,
        10304, 10432, 10560, 10688, 10816, 10880, 11008, 11136, 11264, 11392, 11456, 11584, 11712, 11840, 11968, 12096,
        12224, 12352, 12480, 12608, 12736, 12864, 12992, 13120, 13248, 13376, 13504, 13632, 13760, 13888, 14016, 14144,
        14272, 14400, 14528, 14656, 14848, 14976, 15104, 15232, 15360, 15488, 15616, 15744, 16000, 16128, 16256, 16384};
    return (f32)LINEAR[stored] * 0x1p-14F;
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
    f64 sum = -0.0, least = single ? 0x1p-127 : 0x1p-14;
    for (const Quad *quad = quads; quad < quads + quad_count; quad++) {
        f64 values[4], largest = 0x1p-127;
        FOR_EACH_BIT(i, quad->corners) {
            values[i] = flush(float_channel(texture, quad->channels[i][channel]));
            if (!quad->weights[i] && isfinite(values[i]))
                values[i] *= 0;
            largest = MAX(largest, isfinite(values[i]) ? fabs(values[i]) : 0);
        }
        f64 unit = unit_below(largest, fraction_bits + GUARD_BITS);
        FOR_EACH_BIT(i, quad->corners)
            sum += isfinite(values[i]) ? cut_to(values[i], unit) * quad->weights[i] : values[i];
    }
    if (!isfinite(sum))
        return single || isinf(sum) ? canonical_bits((f32)sum) : f32_bits(f16_to_f32(NAN_16));
    sum /= WHOLE_WEIGHT;
    f64 unit = unit_below(MAX(fabs(sum), least), fraction_bits);
    return f32_bits(flush((f32)cut_to(sum + copysign(unit / 2, sum), unit)));
}

u32 blend_channel(const Texture *texture, u32 channel, const Quad *quads, u32 quad_count) {
    if (texture->image.kind == CHANNEL_FLOAT || is_srgb(texture, channel))
        return blend_floats(texture, channel, quads, quad_count);
    return blend_integers(&texture->image, channel, quads, quad_count);
}
