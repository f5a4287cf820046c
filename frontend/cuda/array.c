#include "frontend/cuda/array.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/complaint.h"

/* cudaChannelFormatKind */
enum {
    FORMAT_SIGNED,
    FORMAT_UNSIGNED,
    FORMAT_FLOAT,
    FORMAT_NONE,
    FORMAT_FIRST_UNSIGNED_NORMALIZED = 5,
    FORMAT_FIRST_SIGNED_NORMALIZED = 11,
    FORMAT_FIRST_COMPRESSED = 17,
    FORMAT_COUNT = 32
};

enum { LARGEST_WIDTH = 131072, LARGEST_HEIGHT = 65536, LARGEST_DEPTH = 32768, MOST_LAYERS = 2048 * CUBE_FACES };

bool format_is_normalized(const ChannelFormat *format) {
    return format->kind >= FORMAT_FIRST_UNSIGNED_NORMALIZED && format->kind < FORMAT_FIRST_COMPRESSED;
}

CudaError image_set_format(Image *image, const ChannelFormat *format) {
    if (format->kind < 0 || format->kind == FORMAT_NONE || format->kind >= FORMAT_COUNT)
        return cudaErrorInvalidChannelDescriptor;
    if (format->kind > FORMAT_NONE && !format_is_normalized(format))
        return complain_of_unsupported("compressed, planar or packed texel formats");
    int bits = format->bits[0];
    u32 channels = 0;
    while (channels < 4 && format->bits[channels] == bits)
        channels++;
    for (u32 i = channels; i < 4; i++)
        if (format->bits[i])
            return cudaErrorInvalidChannelDescriptor;
    if (channels == 3 || (bits != 16 && bits != 32 && (bits != 8 || format->kind == FORMAT_FLOAT)))
        return cudaErrorInvalidChannelDescriptor;
    bool is_signed = format->kind == FORMAT_SIGNED || format->kind >= FORMAT_FIRST_SIGNED_NORMALIZED;
    image->kind = format->kind == FORMAT_FLOAT ? CHANNEL_FLOAT : is_signed ? CHANNEL_SIGNED : CHANNEL_UNSIGNED;
    image->channels = channels;
    image->channel_bytes = (u32)bits / 8;
    return cudaSuccess;
}

u32 image_texel_bytes(const Image *image) {
    return image->channels * image->channel_bytes;
}

static bool is_valid_shape(Extent extent, u32 flags) {
    bool stacked = flags & (ARRAY_LAYERED | ARRAY_CUBEMAP);
    if (!extent.width || extent.width > LARGEST_WIDTH || extent.height > LARGEST_HEIGHT ||
        extent.depth > (stacked ? MOST_LAYERS : LARGEST_DEPTH))
        return false;
    if (flags & ARRAY_CUBEMAP)
        return extent.width == extent.height && extent.depth && extent.depth % CUBE_FACES == 0 &&
               (extent.depth == CUBE_FACES || (flags & ARRAY_LAYERED));
    return stacked ? extent.depth > 0 : extent.height || !extent.depth;
}

static Array *adopt(HandleKind kind, const Array *description) {
    Array *array = NEW(Array);
    *array = *description;
    array->handle = handle_create(kind, array);
    return array;
}

static void destroy(Array *array) {
    FOR_EACH(level, &array->levels)
        destroy(handle_object(HANDLE_ARRAY, *level));
    Allocation *texels = array->levels.count ? NULL : memory_find(driver.memory, array->image.levels[0].address);
    if (texels) {
        allocation_note_free(texels);
        allocation_destroy(texels);
    }
    handle_destroy(array->handle);
    VEC_FREE(&array->levels);
    free(array);
}

static CudaError allocate_level(Array description, Array **out) {
    Extent size = array_size(&description);
    Allocation *texels;
    CUDA_TRY(allocation_create(description.context, FROM_MALLOC_ARRAY, size.width * size.height * size.depth, &texels));
    description.image.level_count = 1;
    description.image.levels[0] = (MipLevel){texels->address, size.width};
    *out = adopt(HANDLE_ARRAY, &description);
    return cudaSuccess;
}

static u32 halved(u32 size) {
    return size > 1 ? size / 2 : size;
}

static CudaError allocate_levels(Array *mipmap, u32 most) {
    Array next = *mipmap;
    next.is_level = true;
    Image *image = &next.image;
    bool stacked = image->layered || image->cubemap;
    for (bool smallest = false; !smallest && mipmap->levels.count < most;) {
        Array *level;
        CUDA_TRY(allocate_level(next, &level));
        VEC_PUSH(&mipmap->levels, level->handle);
        mipmap->image.levels[mipmap->image.level_count++] = level->image.levels[0];
        smallest = image->width <= 1 && image->height <= 1 && (stacked || image->depth <= 1);
        image->width = halved(image->width);
        image->height = halved(image->height);
        image->depth = stacked ? image->depth : halved(image->depth);
    }
    return cudaSuccess;
}

CudaError array_create(Context *context, const ChannelFormat *format, Extent extent, u32 flags, u32 levels,
                       Array **out) {
    Array description = {.context = context,
                         .format = *format,
                         .flags = flags,
                         .image = {.width = (u32)extent.width,
                                   .height = (u32)extent.height,
                                   .depth = (u32)extent.depth,
                                   .layered = flags & ARRAY_LAYERED,
                                   .cubemap = flags & ARRAY_CUBEMAP}};
    CUDA_TRY(image_set_format(&description.image, format));
    if (flags & ~(u32)(ARRAY_LAYERED | ARRAY_SURFACE | ARRAY_CUBEMAP | ARRAY_GATHER))
        return complain_of_unsupported("sparse arrays, or arrays for graphics");
    if (!is_valid_shape(extent, flags))
        return cudaErrorInvalidValue;
    if (!levels)
        return allocate_level(description, out);
    *out = adopt(HANDLE_MIPMAP, &description);
    CudaError error = allocate_levels(*out, MIN(levels, MAX_MIP_LEVELS));
    if (error != cudaSuccess)
        destroy(*out);
    return error;
}

CudaError array_find(HandleKind kind, Handle handle, Array **out) {
    *out = handle_object(kind, handle);
    return *out ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

CudaError array_free(HandleKind kind, Handle handle) {
    Array *array;
    CUDA_TRY(array_find(kind, handle, &array));
    CUDA_TRY(context_wait(array->context, &array->context->all_work));
    CUDA_TRY(array_find(kind, handle, &array)); /* other threads ran meanwhile */
    if (array->is_level)
        return cudaErrorInvalidValue;
    destroy(array);
    return cudaSuccess;
}

void arrays_reset(const Context *context) {
    for (HandleKind kind = HANDLE_ARRAY; kind <= HANDLE_MIPMAP; kind++) {
        u32 position = 0;
        for (Array *array; (array = handle_next(kind, &position));)
            if (array->context == context && !array->is_level)
                destroy(array);
    }
}

Extent array_size(const Array *array) {
    const Image *image = &array->image;
    return (Extent){(u64)image->width * image_texel_bytes(image), MAX(image->height, 1), MAX(image->depth, 1)};
}

static bool fits(u64 offset, u64 length, u64 size) {
    return offset <= size && length <= size - offset;
}

CudaError array_region(const Array *array, Extent offset, Extent extent, Region *out) {
    Extent size = array_size(array);
    if (!fits(offset.width, extent.width, size.width) || !fits(offset.height, extent.height, size.height) ||
        !fits(offset.depth, extent.depth, size.depth))
        return complain_of_misuse(cudaErrorInvalidValue, FINDING_OUT_OF_BOUNDS, array->image.levels[0].address,
                                  "reaches past the edge of an array");
    *out = region_offset((Region){array->image.levels[0].address, size.width, size.width * size.height, PLACE_MAPPED},
                         offset);
    return cudaSuccess;
}
