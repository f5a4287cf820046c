#include "sim/texture/texture.h"

enum { MAX_TEXTURES = 1 << 20, MAX_EXTENT = 1 << 17, MAX_LINEAR_TEXELS = 1 << 28 };

typedef struct TextureTable {
    VEC(Texture *) slots; /* NULL where one was destroyed */
    u32 first_free;       /* no slot below it is free */
} TextureTable;

static bool is_1_2_or_4(u32 number) {
    return number == 1 || number == 2 || number == 4;
}

static GsStatus check_image(const Image *image, GsError *err) {
    if (!is_1_2_or_4(image->channels) || !is_1_2_or_4(image->channel_bytes) ||
        (image->kind == CHANNEL_FLOAT && image->channel_bytes == 1))
        return gs_fail(err, GS_BAD_INPUT, "texels can't have %u channels of %u bytes", image->channels,
                       image->channel_bytes);
    if (!image->width || image->width > (image->linear_memory ? MAX_LINEAR_TEXELS : MAX_EXTENT) ||
        image->height > MAX_EXTENT || image->depth > MAX_EXTENT)
        return gs_fail(err, GS_BAD_INPUT, "a texture can't be %u by %u by %u", image->width, image->height,
                       image->depth);
    if (image->cubemap && (image->width != image->height || !image->depth || image->depth % CUBE_FACES))
        return gs_fail(err, GS_BAD_INPUT, "a cubemap has six square faces for each layer");
    if (!image->level_count || image->level_count > MAX_MIP_LEVELS)
        return gs_fail(err, GS_BAD_INPUT, "a texture has 1 to %d levels", MAX_MIP_LEVELS);
    for (u32 level = 0; level < image->level_count; level++)
        if (image->levels[level].pitch > UINT32_MAX)
            return gs_fail(err, GS_BAD_INPUT, "a texture's rows can't lie more than 4 GiB apart");
    return GS_OK;
}

static GsStatus check_sampler(const Sampler *sampler, const Image *image, GsError *err) {
    for (u32 axis = 0; axis < COUNT_OF(sampler->address_modes); axis++)
        if (sampler->address_modes[axis] > ADDRESS_BORDER)
            return gs_fail(err, GS_BAD_INPUT, "there is no address mode %u", sampler->address_modes[axis]);
    bool integers = image->kind != CHANNEL_FLOAT;
    if (integers && sampler->reads_normalized && image->channel_bytes == 4)
        return gs_fail(err, GS_BAD_INPUT, "32-bit integers can't be read as normalized floats");
    if (integers && !sampler->reads_normalized && sampler->filters && !image->linear_memory)
        return gs_fail(err, GS_BAD_INPUT, "linear filtering needs texels that are read as floats");
    if (sampler->seamless && sampler->filters && image->cubemap)
        return gs_fail(err, GS_UNSUPPORTED, "seamless filtering of cubemaps is not supported");
    return GS_OK;
}

GsStatus texture_place(Device *device, const Texture *texture, u64 handle, GsError *err) {
    GS_TRY(check_image(&texture->image, err));
    if (!texture->is_surface)
        GS_TRY(check_sampler(&texture->sampler, &texture->image, err));
    if (handle - 1 >= MAX_TEXTURES || texture_find(device, handle))
        return gs_fail(err, GS_BAD_INPUT, "a texture's handle must be a free one from 1 to %d", MAX_TEXTURES);
    if (!device->textures)
        device->textures = NEW(TextureTable);
    while (device->textures->slots.count < handle)
        VEC_PUSH(&device->textures->slots, NULL);
    *(device->textures->slots.items[handle - 1] = NEW(Texture)) = *texture;
    return GS_OK;
}

GsStatus texture_create(Device *device, const Texture *texture, u64 *handle, GsError *err) {
    u32 lowest = device->textures ? device->textures->first_free + 1 : 1;
    while (texture_find(device, lowest))
        lowest++;
    if (lowest > MAX_TEXTURES)
        return gs_fail(err, GS_NO_MEMORY, "a device has %d texture and surface objects at most", MAX_TEXTURES);
    GS_TRY(texture_place(device, texture, lowest, err));
    *handle = device->textures->first_free = lowest;
    return GS_OK;
}

u64 texture_next(const Device *device, u64 handle) {
    while (device->textures && ++handle <= device->textures->slots.count)
        if (texture_find(device, handle))
            return handle;
    return 0;
}

const Texture *texture_find(const Device *device, u64 handle) {
    const TextureTable *table = device->textures;
    return table && handle - 1 < table->slots.count ? table->slots.items[handle - 1] : NULL;
}

bool texture_destroy(Device *device, u64 handle) {
    if (!texture_find(device, handle))
        return false;
    TextureTable *table = device->textures;
    free(table->slots.items[handle - 1]);
    table->slots.items[handle - 1] = NULL;
    table->first_free = MIN(table->first_free, (u32)handle - 1);
    return true;
}

void texture_table_destroy(TextureTable *table) {
    if (!table)
        return;
    FOR_EACH(slot, &table->slots)
        free(*slot);
    VEC_FREE(&table->slots);
    free(table);
}
