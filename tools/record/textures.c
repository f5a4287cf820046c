#include "tools/record/textures.h"

#include <cupti.h>
#include <string.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

static const struct {
    CUarray_format format;
    ChannelKind kind;
    u32 bytes;
} FORMATS[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, CHANNEL_UNSIGNED, 1},
    {CU_AD_FORMAT_UNSIGNED_INT16, CHANNEL_UNSIGNED, 2},
    {CU_AD_FORMAT_UNSIGNED_INT32, CHANNEL_UNSIGNED, 4},
    {CU_AD_FORMAT_SIGNED_INT8, CHANNEL_SIGNED, 1},
    {CU_AD_FORMAT_SIGNED_INT16, CHANNEL_SIGNED, 2},
    {CU_AD_FORMAT_SIGNED_INT32, CHANNEL_SIGNED, 4},
    {CU_AD_FORMAT_HALF, CHANNEL_FLOAT, 2},
    {CU_AD_FORMAT_FLOAT, CHANNEL_FLOAT, 4},
};

static bool read_format(CUarray_format format, u32 channels, Image *image) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (FORMATS[i].format == format) {
            image->kind = FORMATS[i].kind;
            image->channel_bytes = FORMATS[i].bytes;
            image->channels = channels;
            return true;
        }
    }
    return false;
}

/* An array's allocation keeps, as its `observed`, the copy that fetches all of it into its bytes. */
static bool add_level(Textures *textures, CUarray array, Image *image) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    if (cuArray3DGetDescriptor(&shape, array) != CUDA_SUCCESS || !read_format(shape.Format, shape.NumChannels, image))
        return false;
    if (!image->level_count) {
        image->width = (u32)shape.Width;
        image->height = (u32)shape.Height;
        image->depth = (u32)shape.Depth;
        image->layered = shape.Flags & CUDA_ARRAY3D_LAYERED;
        image->cubemap = shape.Flags & CUDA_ARRAY3D_CUBEMAP;
    }
    u64 pitch = shape.Width * image->channels * image->channel_bytes;
    u64 rows = MAX(shape.Height, 1), slices = MAX(shape.Depth, 1);
    Allocation **allocation = (Allocation **)map_slot_bytes(&textures->arrays, &array, sizeof array);
    const CUDA_MEMCPY3D *known = *allocation ? (*allocation)->observed : NULL;
    GsError no_room;
    /* An array may have gone with its context or its mipmap, and another have its handle. */
    if (!known || known->WidthInBytes != pitch || known->Height != rows || known->Depth != slices) {
        if (memory_allocate(textures->table, pitch * rows * slices, MEMORY_ARRAY, allocation, &no_room) != GS_OK)
            return false;
        CUDA_MEMCPY3D fetch = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                               .srcArray = array,
                               .dstMemoryType = CU_MEMORYTYPE_HOST,
                               .dstHost = (*allocation)->bytes,
                               .dstPitch = pitch,
                               .dstHeight = rows,
                               .WidthInBytes = pitch,
                               .Height = rows,
                               .Depth = slices};
        (*allocation)->observed = arena_copy(&textures->arrays.keys, &fetch, 1, sizeof fetch);
    }
    image->levels[image->level_count++] = (MipLevel){(*allocation)->address, pitch};
    return true;
}

CUresult textures_read_array(const Allocation *array, u64 offset, void *to, u64 size) {
    CUresult result = offset ? CUDA_SUCCESS : cuMemcpy3D(array->observed);
    memcpy(to, array->bytes + offset, size);
    return result;
}

static bool describe_image(Textures *textures, const CUDA_RESOURCE_DESC *resource, Image *image) {
    CUarray level;
    switch (resource->resType) {
    case CU_RESOURCE_TYPE_ARRAY: return add_level(textures, resource->res.array.hArray, image);
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        while (image->level_count < MAX_MIP_LEVELS &&
               cuMipmappedArrayGetLevel(&level, resource->res.mipmap.hMipmappedArray, image->level_count) ==
                   CUDA_SUCCESS)
            if (!add_level(textures, level, image))
                return false;
        return true;
    case CU_RESOURCE_TYPE_LINEAR:
        *image = (Image){.linear_memory = true, .level_count = 1, .levels[0].address = resource->res.linear.devPtr};
        if (!read_format(resource->res.linear.format, resource->res.linear.numChannels, image))
            return false;
        image->width = (u32)(resource->res.linear.sizeInBytes / ((u64)image->channels * image->channel_bytes));
        image->levels[0].pitch = (u64)image->width * image->channels * image->channel_bytes;
        return true;
    default:
        *image = (Image){.width = (u32)resource->res.pitch2D.width,
                         .height = (u32)resource->res.pitch2D.height,
                         .level_count = 1,
                         .levels[0] = {resource->res.pitch2D.devPtr, resource->res.pitch2D.pitchInBytes}};
        return read_format(resource->res.pitch2D.format, resource->res.pitch2D.numChannels, image);
    }
}

static Sampler describe_sampler(const CUDA_TEXTURE_DESC *sampling, const Image *image) {
    Sampler sampler = {.filters = sampling->filterMode == CU_TR_FILTER_MODE_LINEAR,
                       .filters_levels = sampling->mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR,
                       .normalized_coordinates = sampling->flags & CU_TRSF_NORMALIZED_COORDINATES,
                       .reads_normalized = !(sampling->flags & CU_TRSF_READ_AS_INTEGER) &&
                                           image->kind != CHANNEL_FLOAT && image->channel_bytes < 4,
                       .srgb = sampling->flags & CU_TRSF_SRGB,
                       .seamless = sampling->flags & CU_TRSF_SEAMLESS_CUBEMAP,
                       .level_bias = sampling->mipmapLevelBias,
                       .min_level = sampling->minMipmapLevelClamp,
                       .max_level = sampling->maxMipmapLevelClamp,
                       .max_anisotropy = sampling->maxAnisotropy};
    memcpy(sampler.border, sampling->borderColor, sizeof sampler.border);
    for (size_t i = 0; i < COUNT_OF(sampler.address_modes); i++)
        sampler.address_modes[i] = (AddressMode)sampling->addressMode[i];
    return sampler;
}

static void set_undescribed(Textures *textures, u64 handle, bool undescribed) {
    void **slot = map_slot_bytes(&textures->undescribed, &handle, sizeof handle);
    textures->undescribed_count += undescribed - (*slot != NULL);
    *slot = undescribed ? textures : NULL;
}

/* `sampling` is NULL for a surface. */
static void add_object(Textures *textures, u64 handle, const CUDA_RESOURCE_DESC *resource,
                       const CUDA_TEXTURE_DESC *sampling, bool has_view) {
    Texture texture = {.is_surface = !sampling};
    bool described = !has_view && describe_image(textures, resource, &texture.image);
    if (sampling)
        texture.sampler = describe_sampler(sampling, &texture.image);
    GsError unsupported;
    texture_destroy(&textures->objects, handle);
    set_undescribed(textures, handle,
                    !described || texture_place(&textures->objects, &texture, handle, &unsupported) != GS_OK);
}

static void drop_array(Textures *textures, CUarray array) {
    void **allocation = map_slot_bytes(&textures->arrays, &array, sizeof array);
    if (*allocation)
        memory_free(textures->table, *allocation);
    *allocation = NULL;
}

void textures_follow(Textures *textures, CUpti_CallbackId id, const void *parameters) {
    const cuTexObjectCreate_params *texture = parameters;
    const cuSurfObjectCreate_params *surface = parameters;
    const cuTexObjectDestroy_params *destroyed = parameters;
    switch (id) {
    case CALL(cuTexObjectCreate):
        add_object(textures, *texture->pTexObject, texture->pResDesc, texture->pTexDesc, texture->pResViewDesc);
        break;
    case CALL(cuSurfObjectCreate): add_object(textures, *surface->pSurfObject, surface->pResDesc, NULL, false); break;
    case CALL(cuTexObjectDestroy):
    case CALL(cuSurfObjectDestroy):
        texture_destroy(&textures->objects, destroyed->texObject);
        set_undescribed(textures, destroyed->texObject, false);
        break;
    case CALL(cuArrayDestroy): drop_array(textures, ((const cuArrayDestroy_params *)parameters)->hArray); break;
    default: break;
    }
}
