/* Runs the cases on standard input on a real GPU, and prints them again with its digests.
 * With a folder as its argument, it also saves the output of line N there as the file N. */
#include "tests/warp_cases/cases.h"

#include <cuda.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define CU_TRY(call)               \
    do {                           \
        CUresult tried = (call);   \
        if (tried != CUDA_SUCCESS) \
            return tried;          \
    } while (0)

typedef struct {
    CUdeviceptr in, out, texels;
} Buffers;

static CUarray_format format_of(const Image *image) {
    static const CUarray_format FORMATS[][3] = {
        {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32},
        {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32},
        {CU_AD_FORMAT_HALF, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT}};
    return FORMATS[image->kind][image->channel_bytes / 2];
}

static CUresult copy_level(const WarpCase *warp_case, u32 level, CUarray array, bool to_host) {
    const Image *image = &warp_case->texture.image;
    Dim3 shape = level_shape(image, level);
    u8 *host = warp_case->texels + image->levels[level].address;
    size_t pitch = image->levels[level].pitch;
    return cuMemcpy3D(&(CUDA_MEMCPY3D){.srcMemoryType = to_host ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST,
                                       .dstMemoryType = to_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY,
                                       .srcHost = host,
                                       .dstHost = host,
                                       .srcArray = array,
                                       .dstArray = array,
                                       .srcPitch = pitch,
                                       .dstPitch = pitch,
                                       .srcHeight = shape.y,
                                       .dstHeight = shape.y,
                                       .WidthInBytes = pitch,
                                       .Height = shape.y,
                                       .Depth = shape.z});
}

static CUresult make_array(const WarpCase *warp_case, CUDA_RESOURCE_DESC *resource) {
    const Image *image = &warp_case->texture.image;
    CUDA_ARRAY3D_DESCRIPTOR shape = {image->width, image->height, image->depth, format_of(image), image->channels, 0};
    shape.Flags = (image->layered ? CUDA_ARRAY3D_LAYERED : 0) | (image->cubemap ? CUDA_ARRAY3D_CUBEMAP : 0) |
                  (warp_case->texture.is_surface ? CUDA_ARRAY3D_SURFACE_LDST : 0);
    if (image->level_count == 1) {
        resource->resType = CU_RESOURCE_TYPE_ARRAY;
        CU_TRY(cuArray3DCreate(&resource->res.array.hArray, &shape));
        return copy_level(warp_case, 0, resource->res.array.hArray, false);
    }
    resource->resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
    CU_TRY(cuMipmappedArrayCreate(&resource->res.mipmap.hMipmappedArray, &shape, image->level_count));
    for (u32 level = 0; level < image->level_count; level++) {
        CUarray array = NULL;
        CU_TRY(cuMipmappedArrayGetLevel(&array, resource->res.mipmap.hMipmappedArray, level));
        CU_TRY(copy_level(warp_case, level, array, false));
    }
    return CUDA_SUCCESS;
}

static CUresult make_resource(const WarpCase *warp_case, CUdeviceptr texels, CUDA_RESOURCE_DESC *resource) {
    const Image *image = &warp_case->texture.image;
    if (image->linear_memory)
        *resource =
            (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_LINEAR,
                                 .res.linear = {texels, format_of(image), image->channels, warp_case->texel_bytes}};
    else if (warp_case->pitched)
        *resource = (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_PITCH2D,
                                         .res.pitch2D = {texels, format_of(image), image->channels, image->width,
                                                         image->height, image->levels[0].pitch}};
    else
        return make_array(warp_case, resource);
    return cuMemcpyHtoD(texels, warp_case->texels, warp_case->texel_bytes);
}

static CUresult make_object(const Texture *texture, const CUDA_RESOURCE_DESC *resource, CUtexObject *handle) {
    if (texture->is_surface)
        return cuSurfObjectCreate(handle, resource);
    const Sampler *sampler = &texture->sampler;
    CUDA_TEXTURE_DESC described = {.filterMode = (CUfilter_mode)sampler->filters,
                                   .mipmapFilterMode = (CUfilter_mode)sampler->filters_levels,
                                   .mipmapLevelBias = sampler->level_bias,
                                   .minMipmapLevelClamp = sampler->min_level,
                                   .maxMipmapLevelClamp = sampler->max_level};
    described.flags = (sampler->normalized_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                      (sampler->reads_normalized ? 0 : CU_TRSF_READ_AS_INTEGER) | (sampler->srgb ? CU_TRSF_SRGB : 0);
    for (u32 axis = 0; axis < 3; axis++)
        described.addressMode[axis] = (CUaddress_mode)sampler->address_modes[axis];
    memcpy(described.borderColor, sampler->border, sizeof sampler->border);
    return cuTexObjectCreate(handle, resource, &described, NULL);
}

/* Modules and arrays are small, and stay until the process ends. */
static CUresult run_case(WarpCase *warp_case, Buffers buffers) {
    CUmodule module = NULL;
    CUfunction kernel = NULL;
    CUtexObject handle = 0;
    CUDA_RESOURCE_DESC resource = {0};
    CU_TRY(cuModuleLoadData(&module, warp_case->ptx));
    CU_TRY(cuModuleGetFunction(&kernel, module, "test"));
    if (warp_case->has_texture) {
        CU_TRY(make_resource(warp_case, buffers.texels, &resource));
        CU_TRY(make_object(&warp_case->texture, &resource, &handle));
    }
    CU_TRY(cuMemcpyHtoD(buffers.in, warp_case->input, sizeof warp_case->input));
    CU_TRY(cuMemsetD8(buffers.out, 0, sizeof warp_case->output));
    void *params[] = {&buffers.in, &buffers.out, &handle};
    CU_TRY(cuLaunchKernel(kernel, CASE_WARPS, 1, 1, WARP_SIZE, 1, 1, 0, NULL, params, NULL));
    CU_TRY(cuMemcpyDtoH(warp_case->output, buffers.out, sizeof warp_case->output));
    return warp_case->texture.is_surface ? copy_level(warp_case, 0, resource.res.array.hArray, true) : CUDA_SUCCESS;
}

static CUresult open_gpu(Buffers *buffers) {
    enum { BUFFER_BYTES = 1 << 20 };
    CUcontext context = NULL;
    CU_TRY(cuInit(0));
    CU_TRY(cuDevicePrimaryCtxRetain(&context, 0));
    CU_TRY(cuCtxSetCurrent(context));
    CU_TRY(cuMemAlloc(&buffers->in, BUFFER_BYTES));
    CU_TRY(cuMemAlloc(&buffers->out, BUFFER_BYTES));
    return cuMemAlloc(&buffers->texels, BUFFER_BYTES);
}

static bool save(const char *folder, u32 number, const WarpCase *warp_case) {
    char *path = must_format("%s/%u", folder, number);
    FILE *file = fopen(path, "wb");
    bool saved = file && fwrite(warp_case->output, sizeof warp_case->output, 1, file) == 1 &&
                 (!warp_case->texels || fwrite(warp_case->texels, warp_case->texel_bytes, 1, file) == 1);
    saved = file && fclose(file) == 0 && saved;
    if (!saved)
        perror(path);
    free(path);
    return saved;
}

static bool succeeded(CUresult result, u32 number) {
    const char *name = "an unknown error";
    if (result == CUDA_SUCCESS)
        return true;
    cuGetErrorName(result, &name);
    fprintf(stderr, "line %u: %s\n", number, name);
    return false;
}

int main(int argc, char **argv) {
    Buffers buffers = {0};
    if (!succeeded(open_gpu(&buffers), 0))
        return EXIT_FAILURE;
    bool all_ran = true;
    char *line = NULL;
    size_t capacity = 0;
    for (u32 number = 1; getline(&line, &capacity, stdin) > 0; number++) {
        WarpCase *warp_case = case_parse(line);
        if (!warp_case) {
            fputs(line, stdout);
            continue;
        }
        bool ran = succeeded(run_case(warp_case, buffers), number) && (argc < 2 || save(argv[1], number, warp_case));
        printf("%016" PRIx64 "%s", ran ? case_digest(warp_case) : 0, warp_case->text);
        all_ran &= ran;
        case_free(warp_case);
    }
    free(line);
    return all_ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
