/* From coordinates to texels and weights, in the fixed point of the H100's texture unit. */
#include "sim/isa/clones.h"
#include "sim/isa/math/half.h"
#include "sim/texture/texels.h"

#include <string.h>

enum { IN_BORDER = -1 };

typedef struct {
    f64 coordinates[3];
    s32 indices[3], offsets[3];
    u32 slice;   /* the layer or face */
    bool volume; /* the third coordinate picks slices */
    bool by_index, filters, normalized;
    AddressMode modes[3];
} Request;

/* The two neighbours along one axis, and the second's weight. */
typedef struct {
    s64 texels[2];
    u32 weight;
} Span;

static s64 floor_mod(s64 value, s64 modulus) {
    s64 rest = value % modulus;
    return rest < 0 ? rest + modulus : rest;
}

static s64 addressed(s64 index, s64 size, AddressMode mode) {
    if (index >= 0 && index < size)
        return index;
    switch (mode) {
    case ADDRESS_WRAP: return floor_mod(index, size);
    case ADDRESS_MIRROR: return MIN(floor_mod(index, 2 * size), floor_mod(-1 - index, 2 * size));
    case ADDRESS_CLAMP: return index < 0 ? 0 : size - 1;
    default: return IN_BORDER;
    }
}

/* In texels. The limit is even, so it wraps and mirrors to 0, as any larger float does. */
ALWAYS_INLINE f64 position_on(const Request *request, u32 axis, u32 size) {
    const f64 limit = 0x1p25;
    f64 position = isnan(request->coordinates[axis]) ? 0 : MAX(MIN(request->coordinates[axis], limit), -limit);
    if (!request->normalized)
        return position;
    f64 scale = size > 8192 ? 0x1p22 : 0x1p21;
    return floor(position * scale) / scale * size;
}

ALWAYS_INLINE Span span_on(const Request *request, u32 axis, u32 size) {
    AddressMode mode = request->modes[axis];
    s64 first = request->indices[axis], offset = request->offsets[axis];
    u32 weight = 0;
    if (!request->by_index && request->filters) {
        s64 fixed = (s64)floor(position_on(request, axis, size) * WHOLE_WEIGHT + 0.5) - WHOLE_WEIGHT / 2;
        fixed += offset * WHOLE_WEIGHT;
        weight = (u32)fixed % WHOLE_WEIGHT;
        first = fixed >> WEIGHT_BITS;
        if (mode == ADDRESS_CLAMP && (first < 0 || first >= size - 1))
            weight = 0;
    } else {
        first = (request->by_index ? first : (s64)floor(position_on(request, axis, size))) + offset;
    }
    return (Span){{addressed(first, size, mode), addressed(first + 1, size, mode)}, weight};
}

ALWAYS_INLINE void fetch(const Binding *binding, const Request *request, u32 level, Dim3 shape, s64 x, s64 y, s64 slice,
                         u32 channels[4]) {
    const Image *image = &binding->texture->image;
    bool in_border = x == IN_BORDER || y == IN_BORDER || slice == IN_BORDER;
    const u8 *texel = in_border ? NULL : row_at(binding, level, shape, (u64)y, (u64)slice) + x * texel_bytes(image);
    if (texel && binding->call->device->observer)
        warp_call_note_texel(binding->call,
                             &(TexelPlace){image->levels[level].address, image->height ? image->levels[level].pitch : 0,
                                           (u64)slice * shape.y + (u64)y, (u64)x * texel_bytes(image)});
    for (u32 channel = 0; channel < image->channels; channel++) {
        u16 half = 0;
        if (!texel)
            channels[channel] = request->by_index ? 0 : border_channel(binding->texture, channel);
        else if (image->channel_bytes == 4)
            memcpy(&channels[channel], texel + 4 * channel, 4);
        else if (image->channel_bytes == 2)
            channels[channel] = *(u16 *)memcpy(&half, texel + 2 * channel, 2);
        else
            channels[channel] = texel[channel];
    }
}

/* `weight` times a fraction of WHOLE_WEIGHT. */
static u32 share(u32 weight, u32 fraction, bool tie_goes_up) {
    return (weight * fraction + WHOLE_WEIGHT / 2 - !tie_goes_up) >> WEIGHT_BITS;
}

/* Shares out `weight` along z, then x, then y, so that none is lost to rounding. Returns the number of quads. */
VECTOR_CLONES static u32 gather_level(const Binding *binding, const Request *request, u32 level, u32 weight, bool all,
                                      Quad *quads) {
    Dim3 shape = level_shape(&binding->texture->image, level);
    Span x = span_on(request, 0, shape.x), y = span_on(request, 1, shape.y);
    Span z = request->volume ? span_on(request, 2, shape.z) : (Span){{request->slice}, 0};
    u32 far = share(weight, z.weight, true), count = z.weight ? 2 : 1;
    for (u32 i = 0; i < count; i++) {
        u32 in_slice = i ? far : weight - far, right = share(in_slice, x.weight, true), left = in_slice - right;
        u32 lower_left = share(left, y.weight, false), lower_right = share(right, y.weight, true);
        memcpy(quads[i].weights, (u32[]){left - lower_left, right - lower_right, lower_left, lower_right},
               sizeof quads->weights);
        quads[i].corners = all ? 15 : (x.weight ? 3 : 1) * (y.weight ? 5 : 1);
        FOR_EACH_BIT(corner, quads[i].corners)
            fetch(binding, request, level, shape, x.texels[corner % 2], y.texels[corner / 2], z.texels[i],
                  quads[i].channels[corner]);
    }
    return count;
}

static f32 float_source(const Binding *binding, u32 index) {
    return as_f32(binding->call->src[index]->b32[binding->lane]);
}

/* However small a negative offset is, it lies below the centre. */
static f64 from_centre(f64 offset) {
    return floor((f32)offset * 0x1p32) * 0x1p-32 + 0.5;
}

/* Turns a direction into a face and a place on it. The third coordinate becomes how much lengths shrink. */
static void choose_face(Request *request) {
    f64 x = request->coordinates[0], y = request->coordinates[1], z = request->coordinates[2];
    u32 axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x) ? 1 : 0;
    f32 major = (f32)request->coordinates[axis], scale = 0.5F / fabsf(major), side = signbit(major) ? -1 : 1;
    request->slice += 2 * axis + (side < 0);
    request->coordinates[0] = from_centre((axis == 0 ? -side * z : axis == 1 ? x : side * x) * scale);
    request->coordinates[1] = from_centre((axis == 1 ? side * z : -y) * scale);
    request->coordinates[2] = scale;
}

static Request make_request(const Binding *binding, TextureUse use) {
    const Image *image = &binding->texture->image;
    const Sampler *sampler = &binding->texture->sampler;
    const Lanes *const *src = binding->call->src;
    Request request = {.volume = image->depth && !image->layered && !image->cubemap,
                       .by_index = use.by_index,
                       .filters = sampler->filters || use.gathers,
                       .normalized = sampler->normalized_coordinates || image->cubemap || image->level_count > 1};
    for (u32 axis = 0; axis < 3; axis++) {
        AddressMode mode = sampler->address_modes[axis];
        bool repeats = mode == ADDRESS_WRAP || mode == ADDRESS_MIRROR;
        if (repeats && !sampler->normalized_coordinates && !image->cubemap)
            mode = ADDRESS_CLAMP;
        request.modes[axis] = !use.by_index ? mode : use.level == LEVEL_GIVEN ? ADDRESS_CLAMP : ADDRESS_BORDER;
        request.coordinates[axis] = float_source(binding, TEXTURE_COORDINATES + axis);
        request.indices[axis] = (s32)src[TEXTURE_COORDINATES + axis]->b32[binding->lane];
        request.offsets[axis] = (s32)src[TEXTURE_OFFSETS + axis]->b32[binding->lane];
    }
    u32 faces = image->cubemap ? CUBE_FACES : 1, layers = image->layered ? MAX(image->depth / faces, 1) : 1;
    request.slice = MIN(src[TEXTURE_LAYER]->b32[binding->lane], layers - 1) * faces;
    if (image->cubemap)
        choose_face(&request);
    return request;
}

/* The hardware's estimate of a vector's length. */
static f32 rough_length(const f32 vector[3]) {
    f32 x = fabsf(vector[0]), y = fabsf(vector[1]), z = fabsf(vector[2]);
    f32 most = fmaxf(fmaxf(x, y), z), least = fminf(fminf(x, y), z);
    return most + (x + y + z - most - least) * 11 / 32 + least / 4;
}

/* From the longest of the two gradients and the two diagonals between them. */
static f32 level_from_gradients(const Binding *binding, const Request *request) {
    const Image *image = &binding->texture->image;
    f32 sizes[3] = {(f32)image->width, (f32)image->height, request->volume ? (f32)image->depth : 0}, vectors[4][3];
    for (u32 axis = 0; axis < 3; axis++) {
        f32 scale = image->cubemap ? sizes[0] * (f32)request->coordinates[2] : sizes[axis];
        f32 across = float_source(binding, TEXTURE_DETAIL + axis) * scale;
        f32 down = float_source(binding, TEXTURE_DETAIL + 3 + axis) * scale;
        vectors[0][axis] = across;
        vectors[1][axis] = down;
        vectors[2][axis] = (across + down) * 11 / 16;
        vectors[3][axis] = (across - down) * 11 / 16;
    }
    f32 longest = 0;
    for (u32 i = 0; i < COUNT_OF(vectors); i++)
        longest = fmaxf(longest, rough_length(vectors[i]));
    return log2f(longest);
}

static s32 fixed_level(f32 level) {
    return isnan(level) ? 0 : (s32)(fmaxf(fminf(level, 64), -64) * WHOLE_WEIGHT);
}

/* In 256ths. */
static u32 choose_level(const Binding *binding, const Request *request, TextureUse use) {
    const Sampler *sampler = &binding->texture->sampler;
    u32 last = binding->texture->image.level_count - 1;
    if (!last)
        return 0;
    if (use.by_index)
        return binding->call->src[TEXTURE_DETAIL]->b32[binding->lane] * WHOLE_WEIGHT;
    f32 asked = use.level == LEVEL_FROM_GRADIENTS ? level_from_gradients(binding, request)
                                                  : float_source(binding, TEXTURE_DETAIL);
    s32 level = fixed_level(asked) + (use.level == LEVEL_BASE ? 0 : fixed_level(sampler->level_bias));
    level = MAX(MIN(level, fixed_level(sampler->max_level)), fixed_level(sampler->min_level));
    u32 within = MIN((u32)MAX(level, 0), last * WHOLE_WEIGHT);
    return sampler->filters_levels ? within : (within + WHOLE_WEIGHT / 2) / WHOLE_WEIGHT * WHOLE_WEIGHT;
}

static void sample_lane(const Binding *binding, TextureUse use, u32 results[4]) {
    const Texture *texture = binding->texture;
    if (texture->image.linear_memory != (use.by_index && use.axes == 1 && !use.layered))
        return; /* only tex1Dfetch reads linear memory, and it reads nothing else */
    if (use.by_index && binding->call->src[TEXTURE_DETAIL]->b32[binding->lane] >= texture->image.level_count)
        return;
    Request request = make_request(binding, use);
    Quad quads[MAX_QUADS];
    if (use.gathers) {
        static const u32 CORNERS[] = {2, 3, 1, 0};
        gather_level(binding, &request, 0, WHOLE_WEIGHT, true, quads);
        for (u32 i = 0; i < 4 && use.channel < texture->image.channels; i++)
            results[i] = read_channel(texture, use.channel, quads[0].channels[CORNERS[i]][use.channel]);
        return;
    }
    u32 level = choose_level(binding, &request, use), coarser = level % WHOLE_WEIGHT;
    bool reads_floats = texture->image.kind == CHANNEL_FLOAT || texture->sampler.reads_normalized;
    if (!reads_floats)
        coarser = 0;
    u32 count = gather_level(binding, &request, level / WHOLE_WEIGHT, WHOLE_WEIGHT - coarser, false, quads);
    if (coarser)
        count += gather_level(binding, &request, level / WHOLE_WEIGHT + 1, coarser, false, quads + count);
    bool blends = coarser || (request.filters && !request.by_index);
    for (u32 channel = 0; channel < texture->image.channels; channel++)
        results[channel] = blends ? blend_channel(texture, channel, quads, count)
                                  : read_channel(texture, channel, quads[0].channels[0][channel]);
}

void sample_texture(const WarpCall *call) {
    TextureUse use = {.bits = call->modifiers};
    Binding binding = {.call = call};
    FOR_EACH_BIT(lane, call->active) {
        u32 results[4] = {0};
        if (!bind_lane(&binding, lane, false))
            return;
        sample_lane(&binding, use, results);
        for (u32 i = 0; i < 4 && use.result != RESULT_WORDS; i++)
            results[i] = f32_to_f16(as_f32(results[i]));
        for (u32 i = 0; i < call->dst_count; i++)
            call->dst[i].b32[lane] =
                use.result == RESULT_HALF_PAIRS ? pack_halves(results[2 * i], results[2 * i + 1]) : results[i];
    }
}

void query_texture(const WarpCall *call) {
    Binding binding = {.call = call};
    FOR_EACH_BIT(lane, call->active) {
        const Texture *texture = texture_find(call->device, call->src[TEXTURE_HANDLE]->b64[lane]);
        if (!bind_lane(&binding, lane, texture && texture->is_surface))
            return;
        const Image *image = &binding.texture->image;
        Dim3 shape = level_shape(image, MIN(call->src[1]->b32[lane], image->level_count - 1));
        u32 layers = image->layered ? image->depth / (image->cubemap ? CUBE_FACES : 1) : 0;
        call->dst[0].b32[lane] = (u32[]){shape.x, shape.y, shape.z, layers, image->level_count}[call->modifiers];
    }
}
