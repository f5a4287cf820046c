/* Arrays, and texture and surface objects. */
#include "frontend/cuda/array.h"
#include "frontend/cuda/capture.h"
#include "frontend/cudart/entry.h"
#include "frontend/cudart/properties.h"

#include <string.h>

/* What an object was made from, for the program to read back. */
typedef struct {
    CudaResourceDesc resource;
    CudaTextureDesc sampling;
    CudaResourceViewDesc view;
} Description;

static VEC(Description) descriptions; /* by the object's handle */

static ChannelFormat format_of(const CudaChannelFormatDesc *format) {
    return (ChannelFormat){{format->x, format->y, format->z, format->w}, format->f};
}

EXPORT CudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (CudaChannelFormatDesc){x, y, z, w, kind};
}

static CudaError create_array(Handle *handle, const CudaChannelFormatDesc *channels, CudaExtent extent, u32 flags,
                              u32 levels) {
    if (!handle || !channels)
        return cudaErrorInvalidValue;
    CUDA_TRY(capture_forbid_unsafe_call());
    ChannelFormat format = format_of(channels);
    Array *array;
    CUDA_TRY(array_create(context_current(), &format, (Extent){extent.width, extent.height, extent.depth}, flags,
                          levels, &array));
    *handle = array->handle;
    return cudaSuccess;
}

API cudaMallocArray(Handle *handle, const CudaChannelFormatDesc *format, size_t width, size_t height, u32 flags) {
    ENTER();
    return result(create_array(handle, format, (CudaExtent){width, height, 0}, flags, 0));
}

API cudaMalloc3DArray(Handle *handle, const CudaChannelFormatDesc *format, CudaExtent extent, u32 flags) {
    ENTER();
    return result(create_array(handle, format, extent, flags, 0));
}

API cudaMallocMipmappedArray(Handle *handle, const CudaChannelFormatDesc *format, CudaExtent extent, u32 levels,
                             u32 flags) {
    ENTER();
    return result(create_array(handle, format, extent, flags, MAX(levels, 1)));
}

API cudaFreeArray(Handle handle) {
    ENTER();
    return result(handle ? array_free(HANDLE_ARRAY, handle) : cudaSuccess);
}

API cudaFreeMipmappedArray(Handle handle) {
    ENTER();
    return result(handle ? array_free(HANDLE_MIPMAP, handle) : cudaSuccess);
}

API cudaGetMipmappedArrayLevel(Handle *out, Handle handle, u32 level) {
    ENTER();
    Array *mipmap;
    CHECK(array_find(HANDLE_MIPMAP, handle, &mipmap));
    REQUIRE(out && level < mipmap->levels.count);
    *out = mipmap->levels.items[level];
    return cudaSuccess;
}

API cudaArrayGetInfo(CudaChannelFormatDesc *format, CudaExtent *extent, u32 *flags, Handle handle) {
    ENTER();
    Array *array;
    CHECK(array_find(HANDLE_ARRAY, handle, &array));
    const int *bits = array->format.bits;
    STORE_IF_WANTED(format, cudaCreateChannelDesc(bits[0], bits[1], bits[2], bits[3], array->format.kind));
    STORE_IF_WANTED(extent, ((CudaExtent){array->image.width, array->image.height, array->image.depth}));
    STORE_IF_WANTED(flags, array->flags);
    return cudaSuccess;
}

API cudaGetChannelDesc(CudaChannelFormatDesc *format, Handle handle) {
    REQUIRE(format);
    return cudaArrayGetInfo(format, NULL, NULL, handle);
}

static CudaError describe_memory(const CudaResourceDesc *resource, Image *image) {
    const __typeof__(resource->res.pitch2D) *rows = &resource->res.pitch2D;
    u64 address = (uintptr_t)rows->devPtr;
    if (!memory_find(driver.memory, address) || address % TEXTURE_ALIGNMENT)
        return cudaErrorInvalidValue;
    image->level_count = 1;
    if (resource->resType == RESOURCE_LINEAR) {
        u64 texels = resource->res.linear.sizeInBytes / image_texel_bytes(image);
        image->linear_memory = true;
        image->width = (u32)texels;
        image->levels[0] = (MipLevel){address, resource->res.linear.sizeInBytes};
        return texels <= LARGEST_LINEAR_TEXTURE ? cudaSuccess : cudaErrorInvalidValue;
    }
    image->width = (u32)rows->width;
    image->height = (u32)rows->height;
    image->levels[0] = (MipLevel){address, rows->pitchInBytes};
    bool fits = rows->width <= UINT32_MAX && rows->height <= UINT32_MAX &&
                rows->width * image_texel_bytes(image) <= rows->pitchInBytes;
    return fits && rows->pitchInBytes % TEXTURE_PITCH_ALIGNMENT == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

static CudaError describe_image(const CudaResourceDesc *resource, Image *image, ChannelFormat *format) {
    if (resource->resType == RESOURCE_LINEAR || resource->resType == RESOURCE_PITCHED) {
        *format = format_of(&resource->res.linear.desc);
        CUDA_TRY(image_set_format(image, format));
        return describe_memory(resource, image);
    }
    if (resource->resType != RESOURCE_ARRAY && resource->resType != RESOURCE_MIPMAP)
        return cudaErrorInvalidValue;
    Array *array;
    CUDA_TRY(
        array_find(resource->resType == RESOURCE_ARRAY ? HANDLE_ARRAY : HANDLE_MIPMAP, resource->res.array, &array));
    *image = array->image;
    *format = array->format;
    return cudaSuccess;
}

/* A view may read texels as another plain format of their size. Its formats count channels 1, 2, 4 within each type. */
static CudaError apply_view(const CudaResourceViewDesc *view, Image *image) {
    static const struct {
        ChannelKind kind;
        u32 bytes;
    } types[] = {{CHANNEL_UNSIGNED, 1}, {CHANNEL_SIGNED, 1}, {CHANNEL_UNSIGNED, 2}, {CHANNEL_SIGNED, 2},
                 {CHANNEL_UNSIGNED, 4}, {CHANNEL_SIGNED, 4}, {CHANNEL_FLOAT, 2},    {CHANNEL_FLOAT, 4}};
    if (view->format > 3 * COUNT_OF(types))
        return complain_of_unsupported("compressed texel formats");
    if (view->firstMipmapLevel || view->firstLayer)
        return complain_of_unsupported("resource views that leave out the first levels or layers");
    image->level_count = MIN(image->level_count, (u64)view->lastMipmapLevel + 1);
    if (!view->format)
        return cudaSuccess;
    u32 texel_bytes = image_texel_bytes(image);
    image->kind = types[(view->format - 1) / 3].kind;
    image->channel_bytes = types[(view->format - 1) / 3].bytes;
    image->channels = 1U << (view->format - 1) % 3;
    return image_texel_bytes(image) == texel_bytes ? cudaSuccess : cudaErrorInvalidValue;
}

static CudaError describe_sampler(const CudaTextureDesc *sampling, const ChannelFormat *format, Texture *texture) {
    Sampler *sampler = &texture->sampler;
    *sampler = (Sampler){.filters = sampling->filterMode,
                         .filters_levels = sampling->mipmapFilterMode,
                         .normalized_coordinates = sampling->normalizedCoords,
                         .reads_normalized = sampling->readMode || format_is_normalized(format),
                         .srgb = sampling->sRGB,
                         .seamless = sampling->seamlessCubemap,
                         .level_bias = sampling->mipmapLevelBias,
                         .min_level = sampling->minMipmapLevelClamp,
                         .max_level = sampling->maxMipmapLevelClamp,
                         .max_anisotropy = sampling->maxAnisotropy};
    memcpy(sampler->border, sampling->borderColor, sizeof sampler->border);
    for (u32 i = 0; i < COUNT_OF(sampler->address_modes); i++) {
        if (sampling->addressMode[i] > ADDRESS_BORDER)
            return cudaErrorInvalidValue;
        sampler->address_modes[i] = sampling->addressMode[i];
    }
    bool holds_floats = texture->image.kind == CHANNEL_FLOAT;
    if (sampler->reads_normalized && (holds_floats || texture->image.channel_bytes == 4))
        return cudaErrorInvalidNormSetting;
    return sampler->filters && !holds_floats && !sampler->reads_normalized ? cudaErrorInvalidFilterSetting
                                                                           : cudaSuccess;
}

static CudaError create_object(const Texture *texture, const Description *description, u64 *handle) {
    GsError err;
    GsStatus status = texture_create(driver.device, texture, handle, &err);
    if (status != GS_OK)
        return status == GS_BAD_INPUT ? cudaErrorInvalidValue : complain_of_error(cudaErrorNotSupported, &err);
    while (descriptions.count <= *handle)
        VEC_PUSH(&descriptions, (Description){0});
    descriptions.items[*handle] = *description;
    return cudaSuccess;
}

API cudaCreateTextureObject(u64 *handle, const CudaResourceDesc *resource, const CudaTextureDesc *sampling,
                            const CudaResourceViewDesc *view) {
    ENTER();
    REQUIRE(handle && resource && sampling);
    Texture texture = {0};
    ChannelFormat format;
    CHECK(describe_image(resource, &texture.image, &format));
    if (view)
        CHECK(apply_view(view, &texture.image));
    CHECK(describe_sampler(sampling, &format, &texture));
    Description description = {*resource, *sampling, view ? *view : (CudaResourceViewDesc){0}};
    return result(create_object(&texture, &description, handle));
}

API cudaCreateSurfaceObject(u64 *handle, const CudaResourceDesc *resource) {
    ENTER();
    REQUIRE(handle && resource && resource->resType == RESOURCE_ARRAY);
    Texture surface = {.is_surface = true};
    ChannelFormat format;
    CHECK(describe_image(resource, &surface.image, &format));
    return result(create_object(&surface, &(Description){.resource = *resource}, handle));
}

API cudaDestroyTextureObject(u64 handle) {
    ENTER();
    REQUIRE(!handle || texture_destroy(driver.device, handle));
    return cudaSuccess;
}

API cudaDestroySurfaceObject(u64 handle) {
    return cudaDestroyTextureObject(handle);
}

#define DESCRIPTION_GETTER(name, type, field)               \
    API name(type *out, u64 handle) {                       \
        ENTER();                                            \
        REQUIRE(out &&texture_find(driver.device, handle)); \
        *out = descriptions.items[handle].field;            \
        return cudaSuccess;                                 \
    }

DESCRIPTION_GETTER(cudaGetTextureObjectResourceDesc, CudaResourceDesc, resource)
DESCRIPTION_GETTER(cudaGetSurfaceObjectResourceDesc, CudaResourceDesc, resource)
DESCRIPTION_GETTER(cudaGetTextureObjectTextureDesc, CudaTextureDesc, sampling)
DESCRIPTION_GETTER(cudaGetTextureObjectResourceViewDesc, CudaResourceViewDesc, view)
